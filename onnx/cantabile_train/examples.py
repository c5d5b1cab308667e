"""Pairs as token ids, and the endless mix of them that training draws on."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Target:
    """All in the order of writing."""

    tokens: list[int]
    word_starts: list[int]
    clause_starts: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Example:
    source: list[int]
    """The domain tag, then the text."""
    targets: list[Target]
    context: list[list[int]] = field(default_factory=list)
    """Earlier turns, the nearest first. Each begins with the token that marks a turn."""


Vary = Callable[[Example, random.Random], Example]


class Mixer:
    """Goes through each source in shuffled passes. `drawn` is all that a resumed run needs."""

    def __init__(self, sources: dict[str, list[Example]], vary: Vary, drawn: dict[str, int]) -> None:
        self.sources, self.vary, self.drawn = sources, vary, drawn
        self.passes: dict[str, tuple[int, list[Example]]] = {}

    def draw(self, mix: dict[str, float], count: int, chance: random.Random) -> list[Example]:
        names = chance.choices(list(mix), list(mix.values()), k=count)
        return [self.vary(self.next_of(name), chance) for name in names]

    def next_of(self, name: str) -> Example:
        examples = self.sources[name]
        number, index = divmod(self.drawn.get(name, 0), len(examples))
        if name not in self.passes or self.passes[name][0] != number:
            self.passes[name] = number, random.Random(number).sample(examples, len(examples))
        self.drawn[name] = self.drawn.get(name, 0) + 1
        return self.passes[name][1][index]
