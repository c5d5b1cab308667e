"""The dialogue model's vocabulary and examples."""

import math
import random
from dataclasses import replace
from functools import cached_property

import rjieba
from pypinyin import lazy_pinyin
from torch import Tensor

from ..batch import Batch
from ..corpus import HAN_RUN
from ..examples import Example
from ..lexicon import Glosses
from ..network import Network
from ..task import Task
from ..vocabulary import Pieces, Vocabulary, replacing, tagged_json, tally
from . import mentions
from .corpus import NAME_MARKS, NUMBER_MARKS, Turn, read_scenes, read_sources
from .english import Writer, choose_targets
from .pronouns import count_antecedents

# How much a turn counts when the vocabulary is chosen.
TAG_WEIGHTS = {"talk": 8.0, "prose": 1.0, "lyrics": 0.5, "words": 0.1}
SPECIAL = [*(f"<{tag}>" for tag in TAG_WEIGHTS), "<unk>", "<mask>", "<turn>"]
SIGNS = f' ?!:"…{NUMBER_MARKS}{NAME_MARKS}'
# Subtitles mark a pause with a space and leave out full stops, so all text is brought to that form.
TIDYING = [
    (r"\.{2,}|。{2,}", "…"),
    ("[“”「」『』《》]", '"'),
    (f"[^\u3400-\u9fff〇{SIGNS}]+", " "),
    (" +", " "),
    *((f" ?[{sign}]+ ?", sign) for sign in "?!…:"),
    ("^ | $", ""),
]
# The chance of seeing no earlier turn, one, two, and so on.
WINDOWS = [20, 22, 30, 22, 3, 1, 1, 0.5, 0.5]
MEASURED_WINDOW = 3
# A character may be part of a name, and is then written in pinyin.
NAME_PRIOR = 0.02


def make_examples(turns: list[Turn], tag: str, vocabulary: Vocabulary) -> list[Example]:
    writer, mark = Writer(vocabulary.targets), vocabulary.ids["<turn>"]
    texts = list({text: None for turn in turns for text in (turn.chinese, *turn.context)})
    ids = dict(zip(texts, vocabulary.encode(texts), strict=True))
    as_context = {text: [mark, *tokens] for text, tokens in ids.items()}
    return [
        Example([vocabulary.ids[f"<{tag}>"], *ids[turn.chinese]], [target], [as_context[text] for text in turn.context])
        for turn in turns
        if ids[turn.chinese] and (target := writer.target(turn.english))
    ]


class DialogueTask(Task):
    @cached_property
    def turns(self) -> dict[str, list[Turn]]:
        return read_sources(self.recipe, self.folders)

    def choose_vocabulary(self, pretrained: Pieces) -> Vocabulary:
        recipe = self.recipe
        weighted = [(turn, TAG_WEIGHTS[recipe.sources[name].tag]) for name in self.turns for turn in self.turns[name]]
        runs = ((run, weight) for turn, weight in weighted for run in HAN_RUN.findall(turn.chinese))
        counts = tally((word, weight) for run, weight in runs for word in rjieba.cut(run, False))
        # jieba's dictionary lacks most foreign names.
        spoken = "\n".join(turn.chinese for name in ("dialogue", "everyday") for turn in self.turns.get(name, []))
        for turn in self.turns.get("dictionary", []):
            if turn.english.istitle() and turn.english.isalpha() and turn.chinese not in counts:
                counts[turn.chinese] = 0.1 + TAG_WEIGHTS["talk"] * spoken.count(turn.chinese)
        words = [word for word in tally(counts.items()) if len(word) > 1][: recipe.chinese_words]
        characters = list(tally((c, count) for word, count in counts.items() for c in word))
        characters = [c for c in characters if c.encode("gb2312", "ignore")][: recipe.chinese_characters]
        total = sum(counts.values())
        pieces = [(piece, math.log((counts.get(piece, 0) + 1) / total)) for piece in [*SIGNS, *words, *characters]]
        tokenizer = tagged_json(pieces, SPECIAL, [{"type": "NFKC"}, *replacing(TIDYING)])
        syllables = sorted({syllable for c in characters[:1500] for syllable in lazy_pinyin(c)})
        names = [form for syllable in syllables for form in (f"▁{syllable.title()}", syllable)]
        english = ((turn.english, weight) for turn, weight in weighted)
        targets = choose_targets(english, pretrained, recipe.english_words, recipe.english_pieces, names)
        return Vocabulary("dialogue", tokenizer, targets)

    def sources(self, vocabulary: Vocabulary) -> dict[str, list[Example]]:
        return {name: make_examples(self.turns[name], self.recipe.sources[name].tag, vocabulary) for name in self.turns}

    def seeing(self, example: Example, window: int) -> Example:
        return replace(example, context=example.context[: 0 if self.recipe.context == "none" else window])

    def held_back(self, vocabulary: Vocabulary) -> list[Example]:
        examples = make_examples(read_scenes(self.folders.dialogue, held=True), "talk", vocabulary)
        return [self.seeing(example, MEASURED_WINDOW) for example in examples]

    def sample(self, vocabulary: Vocabulary, count: int) -> list[Example]:
        turns, chance = read_scenes(self.folders.dialogue, held=False), random.Random(0)
        examples = make_examples(chance.sample(turns, min(len(turns), count)), "talk", vocabulary)
        return [self.vary(vocabulary, example, chance) for example in examples]

    def vary(self, vocabulary: Vocabulary, example: Example, chance: random.Random) -> Example:
        return self.seeing(example, chance.choices(range(len(WINDOWS)), WINDOWS)[0])

    def further_glosses(self, vocabulary: Vocabulary, examples: list[Example]) -> Glosses:
        writer, antecedents = Writer(vocabulary.targets), count_antecedents(examples, vocabulary)
        glosses = {len(vocabulary.pieces) + token: pronouns for token, pronouns in antecedents.items()}
        for token, piece in enumerate(vocabulary.pieces):
            if len(piece) == 1 and HAN_RUN.match(piece):
                (syllable,) = lazy_pinyin(piece)
                forms = (writer.spell(form) for form in (f"▁{syllable.title()}", syllable))
                glosses[token] = [(tuple(form), NAME_PRIOR) for form in forms if form]
        return glosses

    def loss(self, network: Network, batch: Batch, vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
        if self.recipe.losses and batch.turns.any():
            return mentions.loss(network, batch, vocabulary, self.recipe.losses)
        return super().loss(network, batch, vocabulary)
