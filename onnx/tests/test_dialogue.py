import random
from dataclasses import replace

import pytest
import torch

from cantabile_train import model_folder
from cantabile_train.batch import make_batch
from cantabile_train.dialogue import mentions
from cantabile_train.dialogue.corpus import Turn, as_turns, marked, read_sources, without_speakers, without_subjects
from cantabile_train.dialogue.english import Writer
from cantabile_train.dialogue.evaluate import TAG, read_contrasts
from cantabile_train.dialogue.task import make_examples
from cantabile_train.recipe import Recipe
from cantabile_train.task import HOME, Folders

SCENE = [("我妹妹买了一只猫", "My sister bought a cat."), ("<她>喜欢<它>吗", "Does she like it?")]


@pytest.fixture
def model():
    network, vocabulary = model_folder.read(HOME / "models/dialogue")
    network.shape = replace(network.shape, context="mention")
    return network, vocabulary


def test_a_literal_becomes_the_same_mark_on_both_sides():
    assert marked("Amy在３:３０到", "At 3:30, Amy comes.") == ("\ue004在\ue000到", "At \ue000, \ue004 comes.")
    assert marked("3个", "Three.") is None


def test_a_subject_is_dropped_only_where_the_last_turn_gives_it_away():
    turns = [Turn("她走了", "She left.", (before,)) for before in ["她很累", "她说他很累"] * 20]
    spoken = {(turn.context[0], turn.chinese) for turn in without_subjects(turns, random.Random(0))}
    assert spoken == {("她很累", "走了"), ("她很累", "她走了"), ("她说他很累", "她走了")}


@pytest.mark.parametrize(
    ("before", "chinese", "expected"),
    [
        ("走吧", "我们先回家了", {"我们先回家了", "先回家了"}),
        ("他走了", "我先回家了", {"我先回家了"}),
        ("走吧", "我妈让我早点回家", {"我妈让我早点回家"}),
        ("走吧", "你好", {"你好"}),
    ],
)
def test_a_speaker_is_dropped_only_as_a_subject_with_no_rival(before, chinese, expected):
    turns = without_speakers(iter([Turn(chinese, "", (before,))] * 60), random.Random(0))
    assert {turn.chinese for turn in turns} == expected


def test_held_back_contrasts_are_not_trained_on():
    recipe = Recipe.read(HOME / "recipes/dialogue.toml")
    recipe = replace(recipe, sources={name: recipe.sources[name] for name in ("dialogue", "contrasts")})
    trained = {(turn.chinese, turn.context[:1]) for turns in read_sources(recipe, Folders()).values() for turn in turns}
    held = {(marked(TAG.sub("", t.tagged))[0], (marked(t.context[-1])[0],)) for t in read_contrasts(Folders.dialogue)}
    assert len(held) > 550
    assert held.isdisjoint(trained)


def test_english_keeps_its_capitals_only_where_they_belong_to_the_word(model):
    _, vocabulary = model
    written = Writer(vocabulary.targets).target('Well, Tom\'s "here". I know.').tokens
    assert vocabulary.text_of(written) == '▁well,▁Tom\'s▁"⁀▁here".⇧▁I▁know.⇧</s>'


def test_the_mention_encoder_reads_the_context_apart_from_the_text(model):
    network, vocabulary = model
    example = make_examples(list(as_turns(SCENE)), "talk", vocabulary)[1]
    seeing, blind = (network.encode(make_batch([each], "cpu")) for each in (example, replace(example, context=[])))
    torch.testing.assert_close(seeing[: len(blind)], blind, atol=1e-4, rtol=1e-4)


def test_nouns_and_pronouns_are_the_mentions(model):
    _, vocabulary = model
    (tokens,) = vocabulary.encode(["她喜欢新衣服"])
    found = mentions.find_mentions(tokens, vocabulary)
    assert [vocabulary.pieces[token] for token, is_one in zip(tokens, found, strict=True) if is_one] == ["她", "衣服"]


@pytest.mark.parametrize("name", ["contrastive", "orthogonality", "mixup"])
def test_a_step_against_each_loss_lowers_it(model, name):
    network, vocabulary = model
    batch = make_batch(make_examples(list(as_turns(SCENE)), "talk", vocabulary), "cpu")
    network.projection.weight.data *= 0.9

    def alone():
        torch.manual_seed(0)
        random.seed(0)
        translation, whole = mentions.loss(network, batch, vocabulary, [name])
        return whole - translation

    before = alone()
    (slope,) = torch.autograd.grad(before, network.projection.weight)
    network.projection.weight.data -= 0.02 * slope / slope.norm()
    assert 0 < alone() < before
