"""Examples as tensors. Tokens are packed end to end, and padded only for attention."""

import random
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
    sources: Layout
    previous: torch.Tensor
    positions: torch.Tensor
    remaining: torch.Tensor
    until_rest: torch.Tensor
    expected: torch.Tensor
    targets: Layout
    targets_by_source: Layout
    """All renderings of one source share its encoding, as the beams of one line do in the service."""


def steps_until_rest(length: int, rests: set[int]) -> list[int]:
    """For each step from the right: 1 if its character is the first after a rest, 2 if the next one is, and so on."""
    nearest = (max((rest for rest in rests if rest <= at), default=None) for at in reversed(range(length)))
    return [NO_REST if rest is None else min(length - step - rest, FURTHEST_REST) for step, rest in enumerate(nearest)]


def imagined_rests(target: Target, chance: random.Random) -> set[int]:
    """No pair has a melody, so rests are placed where the text itself could take one."""
    return {
        start
        for start in target.word_starts
        if chance.random() < (REST_AT_CLAUSE if start in target.clause_starts else REST_AT_WORD)
    }


def make_batch(examples: list[Example], device: str, chance: random.Random | None = None) -> Batch:
    targets = [target for example in examples for target in example.targets]
    # The last character comes first, so that a rhyme is chosen before the words that lead to it.
    backwards = [target.characters[::-1] for target in targets]
    rests = [imagined_rests(target, chance) if chance else set() for target in targets]

    def packed(rows: list[list[int]]) -> torch.Tensor:
        return torch.tensor([value for row in rows for value in row], device=device)

    return Batch(
        source=packed([example.source for example in examples]),
        source_positions=packed([list(range(len(example.source))) for example in examples]),
        sources=Layout.of([len(example.source) for example in examples], device),
        previous=packed([[START, *line[:-1]] for line in backwards]),
        positions=packed([list(range(len(line))) for line in backwards]),
        remaining=packed([list(range(len(line), 0, -1)) for line in backwards]),
        until_rest=packed([steps_until_rest(len(line), at) for line, at in zip(backwards, rests, strict=True)]),
        expected=packed(backwards),
        targets=Layout.of([len(line) for line in backwards], device),
        targets_by_source=Layout.of([sum(len(t.characters) for t in example.targets) for example in examples], device),
    )
