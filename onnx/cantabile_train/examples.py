"""Pairs as token ids, and the endless mix of them that training draws on."""

import random
from dataclasses import dataclass
from itertools import accumulate

import numpy
import rjieba

from .corpus import Pair
from .vocabulary import MASK, TAGS, Vocabulary

INFILL_SHARE = 0.3
INFILL_SPAN = 3.5


@dataclass(frozen=True)
class Target:
    characters: list[int]
    word_starts: list[int]
    clause_starts: list[int]


@dataclass(frozen=True)
class Example:
    source: list[int]
    """The domain tag, then the text."""
    targets: list[Target]


def make_target(text: str, vocabulary: Vocabulary) -> Target | None:
    clauses = text.split()
    try:
        characters = [vocabulary.character_ids[character] for character in "".join(clauses)]
    except KeyError:
        return None
    words = [word for clause in clauses for word in rjieba.cut(clause, False)]
    return Target(characters, list(accumulate(map(len, words[:-1]))), list(accumulate(map(len, clauses[:-1]))))


def make_examples(pairs: list[Pair], tag: str, vocabulary: Vocabulary) -> list[Example]:
    examples = []
    for pair, source in zip(pairs, vocabulary.encode([pair.english for pair in pairs]), strict=True):
        targets = [target for text in pair.renderings if (target := make_target(text, vocabulary))]
        if targets and (source or tag == "infill"):
            examples.append(Example([TAGS.index(tag), *source], targets))
    return examples


def with_gaps(example: Example, first_character: int, chance: random.Random) -> Example:
    """BART's text infilling: the source is the verse itself, with one mask for each span taken out."""
    source = [first_character + character for character in example.targets[0].characters]
    spans = numpy.random.default_rng(chance.getrandbits(32))
    to_hide = round(len(source) * INFILL_SHARE)
    while to_hide > 0:
        span = min(int(spans.poisson(INFILL_SPAN)), to_hide)
        start = chance.randrange(len(source) - span + 1)
        source[start : start + span] = [MASK]
        to_hide -= span
    return Example([*example.source, *source], example.targets)


class Mixer:
    """Goes through each source in shuffled passes. `drawn` is all that a resumed run needs."""

    def __init__(self, sources: dict[str, list[Example]], first_character: int, drawn: dict[str, int]) -> None:
        self.sources = sources
        self.first_character = first_character
        self.drawn = drawn
        self.passes: dict[str, tuple[int, list[Example]]] = {}

    def draw(self, mix: dict[str, float], count: int, chance: random.Random) -> list[Example]:
        return [self.next_of(name, chance) for name in chance.choices(list(mix), list(mix.values()), k=count)]

    def next_of(self, name: str, chance: random.Random) -> Example:
        examples = self.sources[name]
        number, index = divmod(self.drawn.get(name, 0), len(examples))
        if name not in self.passes or self.passes[name][0] != number:
            self.passes[name] = number, random.Random(number).sample(examples, len(examples))
        self.drawn[name] = self.drawn.get(name, 0) + 1
        example = self.passes[name][1][index]
        return with_gaps(example, self.first_character, chance) if TAGS[example.source[0]] == "infill" else example
