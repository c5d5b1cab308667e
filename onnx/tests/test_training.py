import json
import random
import subprocess
import sys

import pytest
import torch

from cantabile_train.batch import steps_until_rest
from cantabile_train.examples import Example, Target
from cantabile_train.lexicon import count_glosses
from cantabile_train.network import Dropout, Forecast
from cantabile_train.recipe import Recipe
from cantabile_train.song.corpus import read_folder, read_sources
from cantabile_train.song.task import MASK, make_examples, with_gaps
from cantabile_train.task import HOME, Folders
from cantabile_train.vocabulary import Vocabulary

PAIRS = "The moon is mine|月亮是我的|我的月亮\nThe river is wide|河流很宽\n\nMy river, my moon|我的河流 我的月亮\n"


def command(*arguments):
    subprocess.run([sys.executable, "-m", "cantabile_train", *map(str, arguments)], check=True)


@pytest.fixture
def lyrics(tmp_path):
    (tmp_path / "lyrics").mkdir()
    (tmp_path / "lyrics/mine.txt").write_text(PAIRS, encoding="utf-8")
    return tmp_path / "lyrics"


def test_a_user_can_tune_the_shipped_model_resume_and_export(lyrics, tmp_path):
    recipe, run = tmp_path / "recipe.toml", ["--run", tmp_path / "run", "--lyrics", lyrics]
    tuning = (HOME / "recipes/tune.toml").read_text("utf-8").replace("pairs_per_step = 64", "pairs_per_step = 4")
    for steps in (2, 5):
        recipe.write_text(tuning.replace("steps = 10\n", "steps = 1\n").replace("steps = 90", f"steps = {steps}"))
        command("train", *run, "--recipe", recipe, "--start-from", HOME / "models/song", "--device", "cpu")
    first, second = map(json.loads, (tmp_path / "run/log.jsonl").read_text().splitlines())
    assert (first["step"], second["step"]) == (3, 6)
    assert second["loss"] < first["loss"]
    command("export", *run, "--output", tmp_path / "model", "--name", "mine")
    assert json.loads((tmp_path / "model/manifest.json").read_bytes())["name"] == "mine"


def test_measured_lines_are_not_trained_on(lyrics, tmp_path):
    (tmp_path / "measured").write_text("THE MOON is mine!\n")
    pairs = read_sources(
        Recipe.read(HOME / "recipes/tune.toml"), Folders(lyrics=lyrics, exclude=[tmp_path / "measured"])
    )["lyrics"]
    assert [pair.english for pair in pairs] == ["The river is wide", "My river, my moon"]


def test_held_back_songs_are_not_trained_on():
    trained = read_sources(Recipe.read(HOME / "recipes/tune.toml"), Folders())["lyrics"]
    kept_apart = {pair.english for pair in read_folder(HOME / "data/lyrics", held=True) if pair.english.count(" ") >= 3}
    assert len(kept_apart) > 300
    assert kept_apart.isdisjoint(pair.english for pair in trained)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_pairs_saved_by_windows_read_the_same(lyrics, encoding):
    recipe = Recipe.read(HOME / "recipes/tune.toml")
    clean = read_sources(recipe, Folders(lyrics=lyrics))
    (lyrics / "mine.txt").write_text(PAIRS, encoding=encoding, newline="\r\n")
    if encoding == "utf-16":
        with pytest.raises(ValueError, match=r"mine\.txt is not UTF-8"):
            read_sources(recipe, Folders(lyrics=lyrics))
    else:
        assert read_sources(recipe, Folders(lyrics=lyrics)) == clean


def test_the_lexicon_finds_the_word_that_keeps_company_with_a_token(lyrics):
    vocabulary = Vocabulary.read(HOME / "models/song", "song")
    pairs = read_sources(Recipe.read(HOME / "recipes/tune.toml"), Folders(lyrics=lyrics))["lyrics"]
    glosses = count_glosses([(make_examples(pairs, "lyrics", vocabulary), 5.0)])
    word, _ = max(glosses[vocabulary.encode(["river"])[0][0]], key=lambda gloss: gloss[1])
    assert vocabulary.text_of(word) == "河流"


def test_the_sparse_loss_is_the_cross_entropy_of_the_boosted_distribution():
    torch.manual_seed(0)
    forecast = Forecast(torch.randn(50, 9), torch.randint(9, (50, 6)), torch.randn(50, 6).exp())
    expected = torch.randint(9, (50,))
    whole = torch.nn.functional.nll_loss(forecast.log_probabilities(), expected, reduction="sum")
    torch.testing.assert_close(forecast.loss(expected), whole)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    rows = Dropout(0.25)(torch.ones(200, 384))
    assert (rows == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert rows.mean() == pytest.approx(1, abs=0.01)


def test_steps_count_down_to_each_rest():
    assert steps_until_rest(6, {1, 4}) == [1, 3, 2, 1, 0, 0]


def test_infilling_hides_spans_and_keeps_the_order_of_the_rest():
    for seed in range(50):
        source = with_gaps(Example([3], [Target(list(range(20))[::-1], [])]), 100, random.Random(seed)).source[1:]
        kept = [token for token in source if token != MASK]
        assert kept == sorted(kept)
        assert MASK in source
        assert 14 <= len(kept) < 20
