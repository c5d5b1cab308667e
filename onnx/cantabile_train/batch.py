"""Examples as tensors. Tokens are packed end to end, and padded only for attention."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

import torch

from .examples import Example, Target
from .vocabulary import START

FURTHEST_REST = 8
NO_REST = 0
REST_AT_CLAUSE = 0.6
REST_AT_WORD = 0.07


@dataclass(frozen=True)
class Layout:
    """Moves between packed rows and a padded grid of groups."""

    grid: torch.Tensor
    """[groups, longest]: the row in each cell. Padding repeats row 0."""
    cells: torch.Tensor
    """[rows]: where each row lies in the flattened grid."""
    filled: torch.Tensor

    @staticmethod
    def of(sizes: list[int], device: str, longest: int | None = None) -> "Layout":
        filled = torch.arange(longest or max(sizes), device=device) < torch.tensor(sizes, device=device)[:, None]
        grid = (filled.flatten().cumsum(0) - 1).view_as(filled) * filled
        return Layout(grid, filled.flatten().nonzero()[:, 0], filled)

    def pad(self, rows: torch.Tensor) -> torch.Tensor:
        return rows.index_select(0, self.grid.flatten()).view(*self.grid.shape, *rows.shape[1:])

    def pack(self, padded: torch.Tensor) -> torch.Tensor:
        return padded.flatten(0, 1).index_select(0, self.cells)


@dataclass(frozen=True)
class Batch:
    source: torch.Tensor
    source_positions: torch.Tensor
    turns: torch.Tensor
    """How many turns back each source token was said: 0 for the text to translate."""
    sources: Layout
    apart: Layout
    """The same rows, with each text and each context as a group of its own."""
    previous: torch.Tensor
    positions: torch.Tensor
    remaining: torch.Tensor
    until_rest: torch.Tensor
    expected: torch.Tensor
    targets: Layout
    targets_by_source: Layout
    """All renderings of one source share its encoding, as the beams of one line do in the service."""


def steps_until_rest(length: int, rests: set[int]) -> list[int]:
    """For each step: 1 if a rest comes when its token is written, 2 if when the next one is, and so on."""
    nearest = (min((rest for rest in rests if rest > step), default=None) for step in range(length))
    return [NO_REST if rest is None else min(rest - step, FURTHEST_REST) for step, rest in enumerate(nearest)]


def imagined_rests(target: Target, chance: random.Random) -> set[int]:
    """No pair has a melody, so rests are placed where the text itself could take one."""
    return {
        start
        for start in target.word_starts
        if chance.random() < (REST_AT_CLAUSE if start in target.clause_starts else REST_AT_WORD)
    }


def make_batch(examples: list[Example], device: str, chance: random.Random | None = None) -> Batch:
    targets = [target for example in examples for target in example.targets]
    lines = [target.tokens for target in targets]
    rests = [imagined_rests(target, chance) if chance else set() for target in targets]
    turns = [[example.source, *example.context] for example in examples]
    sizes = [sum(map(len, parts)) for parts in turns]
    texts = [len(example.source) for example in examples]

    def packed(rows: Iterable[Iterable[int]]) -> torch.Tensor:
        return torch.tensor([value for row in rows for value in row], device=device)

    return Batch(
        source=packed(turn for parts in turns for turn in parts),
        source_positions=packed(map(range, sizes)),
        turns=packed([distance] * len(turn) for parts in turns for distance, turn in enumerate(parts)),
        sources=Layout.of(sizes, device),
        apart=Layout.of([n for text, size in zip(texts, sizes, strict=True) for n in (text, size - text) if n], device),
        previous=packed([START, *line[:-1]] for line in lines),
        positions=packed(range(len(line)) for line in lines),
        remaining=packed(range(len(line), 0, -1) for line in lines),
        until_rest=packed(steps_until_rest(len(line), at) for line, at in zip(lines, rests, strict=True)),
        expected=packed(lines),
        targets=Layout.of([len(line) for line in lines], device),
        targets_by_source=Layout.of([sum(len(t.tokens) for t in example.targets) for example in examples], device),
    )
