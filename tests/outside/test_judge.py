"""The service's quality and its own scores, checked by an outside judge on the validation sets."""

import importlib.util
import json

import pytest

from cantabile_train import service
from cantabile_train.song.evaluate import measure, read_measuring_set

SHARED = service.REPOSITORY.parent / "shared"
pytestmark = pytest.mark.skipif(not (SHARED / "tools/judge.py").exists(), reason="the judge is not beside the checkout")


@pytest.fixture(scope="module")
def judge():
    spec = importlib.util.spec_from_file_location("judge", SHARED / "tools/judge.py")
    judge = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(judge)
    return judge


@pytest.fixture(scope="module")
def figures(address, judge):
    """For each preset, the figures by the service's scores, and by the judge's on the same text."""
    lines, references = read_measuring_set(SHARED / "data/gagast", "valid")
    melodies = [line["melody"] for line in judge.read_songs(SHARED / "data/gagast", "valid")[0]]
    ours = {preset: measure(address, lines, references, {"preset": preset}) for preset in ("plain", "balanced")}
    return {name: (own, judge.score_songs(melodies, own.translations, references)) for name, own in ours.items()}


def test_the_scores_agree_with_the_judges(figures):
    for own, judged in figures.values():
        assert own.wrong_length == judged["wrong_length"] == 0
        assert own.inter == pytest.approx(judged["inter"], abs=0.02)
        assert own.inter_in_words == pytest.approx(judged["inter_in_words"], abs=0.03)
        assert own.intra == pytest.approx(judged["intra"], abs=0.015)
        assert own.missed_rests == pytest.approx(judged["missed_rests"], abs=0.03)


def test_the_default_fits_better_than_plain_and_both_keep_their_meaning(figures):
    plain, balanced = figures["plain"][1], figures["balanced"][1]
    assert plain["bleu"] >= 12, json.dumps(plain)
    assert balanced["bleu"] >= 0.75 * plain["bleu"]
    assert balanced["inter_in_words"] >= plain["inter_in_words"] + 0.15
    assert balanced["missed_rests"] <= 0.1


def test_dialogue_keeps_its_meaning_and_restores_pronouns(address, judge):
    judged, _ = judge.judge_dialogue(f"http://{address}", SHARED / "data", "valid", {})
    assert judged["bleu"] >= 14
    assert judged["pronoun_recall"] >= 0.5
