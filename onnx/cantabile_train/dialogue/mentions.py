"""PROSE's losses (Wang et al. 2023, equation 6), beside that of translation."""

import random
from itertools import accumulate

import rjieba
import torch
from torch import Tensor
from torch.nn.functional import softplus

from ..batch import Batch, Layout
from ..network import Network
from ..vocabulary import Vocabulary

MIXUP_ALPHA = 0.1
MASKED_MENTIONS = 0.8
MASKED_OTHERS = 0.25


def find_mentions(tokens: list[int], vocabulary: Vocabulary) -> list[bool]:
    """Which tokens begin inside a noun or a pronoun, by jieba's tagger."""
    pieces = [piece if piece[0] != "<" else "。" for piece in map(vocabulary.pieces.__getitem__, tokens)]
    inside = [kind[0] in "nr" for word, kind in rjieba.tag("".join(pieces)) for _ in word]
    return [inside[start] for start in accumulate(map(len, pieces[:-1]), initial=0)]


def loss(network: Network, batch: Batch, vocabulary: Vocabulary, losses: list[str]) -> tuple[Tensor, Tensor]:
    memory = network.encode(batch)
    translation = network.decode(memory, batch).loss(batch.expected)
    total, tokens, device = translation, len(batch.expected), memory.device

    rows = batch.turns.nonzero()[:, 0]
    lines = batch.sources.cells[rows] // batch.sources.grid.shape[1]
    _, context_of, sizes = torch.unique_consecutive(lines, return_inverse=True, return_counts=True)
    contexts, source = Layout.of(sizes.tolist(), str(device)), batch.source[rows]
    is_mention = torch.tensor(find_mentions(source.tolist(), vocabulary), device=device)

    def encoded_without(kind: Tensor, share: float) -> Tensor:
        hidden = kind & (torch.rand(len(rows), device=device) < share) & (source != vocabulary.ids["<turn>"])
        masked = source.masked_fill(hidden, vocabulary.ids["<mask>"])
        states = network.read(masked, batch.source_positions[rows], batch.turns[rows], contexts)
        projected: Tensor = network.projection(states)
        return projected.to(memory.dtype)

    def pooled(states: Tensor) -> Tensor:
        return torch.div(states.new_zeros(len(sizes), states.shape[1]).index_add(0, context_of, states), sizes[:, None])

    mention, positive = memory[rows], encoded_without(~is_mention, MASKED_OTHERS)
    if "contrastive" in losses:
        negative = encoded_without(is_mention, MASKED_MENTIONS)
        # Scaled as attention scales its dot products, which would otherwise be in the hundreds.
        lead = (pooled(mention) * (pooled(positive) - pooled(negative))).sum(1) / memory.shape[1] ** 0.5
        total = total + softplus(-lead).sum()
    if "orthogonality" in losses:
        matrix = network.projection.weight
        total = total + tokens * (matrix.T @ matrix - torch.eye(len(matrix), device=device)).square().mean(0).sum()
    if "mixup" in losses:
        shares = torch.tensor([random.betavariate(MIXUP_ALPHA + 1, MIXUP_ALPHA) for _ in sizes], device=device)
        mixed = memory.index_copy(0, rows, positive.lerp(mention, shares[context_of, None].to(memory.dtype)))
        total = total + network.decode(mixed, batch).loss(batch.expected)
    return translation, total
