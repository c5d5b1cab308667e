"""Counts which target words translate each source token.

Counting learns in seconds what gradient descent would take hours over. The decoder reads the result as a boost for
the tokens of likely words, which is how a small model keeps rare words.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy
import torch
from numpy.typing import NDArray

from .examples import Example
from .vocabulary import UNKNOWN

Word = tuple[int, ...]
Glosses = dict[int, list[tuple[Word, float]]]

SLOTS = 12
NEW_WORD = -1
ITERATIONS = 5
# Taken off every count, so that the model does not learn to trust a gloss that only its own sentence supports.
DISCOUNT = 0.45
UNALIGNED = 0.002


@dataclass(frozen=True)
class Lexicon:
    """For each source token, SLOTS target tokens: what each is written after in its word, and its probability."""

    characters: torch.Tensor
    followers: torch.Tensor
    priors: torch.Tensor


def spans(sizes: NDArray[numpy.int64]) -> NDArray[numpy.int64]:
    return numpy.cumsum(sizes) - sizes


def count_glosses(sources: list[tuple[list[Example], float]]) -> Glosses:
    """IBM Model 1 in both directions, trained to agree on each link."""
    word_ids: dict[Word, int] = {}
    tokens: list[int] = []
    targets: list[int] = []
    shapes, weights = [], []
    for examples, weight in sources:
        for example in examples if weight else []:
            for target in example.targets:
                cuts = pairwise([0, *target.word_starts, len(target.tokens)])
                words = [word_ids.setdefault(tuple(target.tokens[a:b]), len(word_ids)) for a, b in cuts]
                tokens += example.source[1:]
                targets += words
                shapes.append((len(example.source) - 1, len(words)))
                weights.append(weight / len(example.targets))

    heights, widths = numpy.array(shapes).T
    sentence = numpy.repeat(numpy.arange(len(shapes)), heights * widths)
    row, column = numpy.divmod(numpy.arange(len(sentence)) - spans(heights * widths)[sentence], widths[sentence])
    row += spans(heights)[sentence]
    column += spans(widths)[sentence]
    keys = numpy.array(tokens)[row] * len(word_ids) + numpy.array(targets)[column]
    kinds, link = numpy.unique(keys, return_inverse=True)
    token, word = numpy.divmod(kinds, len(word_ids))
    link_weight = numpy.array(weights)[sentence]

    counts: NDArray[Any] = numpy.bincount(link, link_weight / numpy.maximum(heights, widths)[sentence])
    for _ in range(ITERATIONS):
        forward = (counts / numpy.bincount(token, counts)[token])[link]
        backward = (counts / numpy.bincount(word, counts)[word])[link]
        forward /= (numpy.bincount(column, forward) + UNALIGNED)[column]
        backward /= (numpy.bincount(row, backward) + UNALIGNED)[row]
        counts = numpy.bincount(link, numpy.sqrt(forward * backward) * link_weight) + 1e-12

    counts = numpy.maximum(counts - DISCOUNT, 0)
    shares = counts / (numpy.bincount(token, counts)[token] + 0.3)
    spelled = list(word_ids)
    glosses: Glosses = defaultdict(list)
    for kind in numpy.flatnonzero(shares > 0.004):
        glosses[int(token[kind])].append((spelled[word[kind]], float(shares[kind])))
    return glosses


def make_lexicon(glosses: Glosses, tokens: int, characters: int) -> Lexicon:
    """Rows past `tokens` are the characters of infilling sources, each of which glosses itself."""
    table = numpy.tile([UNKNOWN, NEW_WORD, 0.0], (tokens + characters, SLOTS, 1))
    for token in range(tokens):
        slots: dict[tuple[int, int], float] = defaultdict(float)
        for word, share in glosses.get(token, []):
            for slot in zip(word, [NEW_WORD, *word], strict=False):
                slots[slot] += share
        for index, slot in enumerate(sorted(slots, key=slots.__getitem__, reverse=True)[:SLOTS]):
            table[token, index] = (*slot, slots[slot])
    table[tokens:, 0, 0] = numpy.arange(characters)
    table[tokens:, 0, 2] = 1.0
    columns = torch.from_numpy(table)
    return Lexicon(columns[..., 0].long(), columns[..., 1].long(), columns[..., 2].half().float())
