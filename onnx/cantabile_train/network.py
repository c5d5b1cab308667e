"""Both models in PyTorch. graphs.py builds the same computation for ONNX Runtime."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import FURTHEST_REST, Batch, Layout
from .lexicon import NEW_WORD, SLOTS, Lexicon

SOURCE_POSITIONS = 512
# Positions and remaining counts past this share one embedding.
FURTHEST_POSITION = 32
FURTHEST_TURN = 4
POINTER_WIDTH = 64
LARGEST_BOOST = 15.0
NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Shape:
    encoder_layers: int
    decoder_layers: int
    width: int
    heads: int
    feed_forward: int
    source_vocabulary: int
    target_vocabulary: int
    task: str = "song"
    context: str = "none"
    """How earlier turns are read: "concatenated" with the text, or apart from it by PROSE's "mention" encoder."""

    @property
    def lexicon_rows(self) -> int:
        """Dialogue has a second row for each token, which is read where the token is in an earlier turn."""
        return self.source_vocabulary * (1 if self.task == "song" else 2)

    @property
    def infill_rows(self) -> int:
        """Source embeddings past the vocabulary, for the Han characters that only infilling reads."""
        return self.target_vocabulary if self.task == "song" else 0


@dataclass(frozen=True)
class Forecast:
    """For each target token, the decoder's logits, and the few tokens whose odds the pointer multiplies."""

    logits: Tensor
    boosted: Tensor
    boosts: Tensor

    def log_probabilities(self) -> Tensor:
        factors = torch.ones_like(self.logits).scatter_add_(1, self.boosted, self.boosts)
        return (self.logits + factors.log()).log_softmax(1)

    def loss(self, expected: Tensor) -> Tensor:
        """The summed cross-entropy, worked out on the boosted tokens alone to spare passes over the vocabulary."""
        plain = self.logits.log_softmax(1).gather(1, torch.cat([expected[:, None], self.boosted], 1)).float()
        own = (self.boosts * (self.boosted == expected[:, None])).sum(1)
        total = (self.boosts * plain[:, 1:].exp()).sum(1)
        return (total.log1p() - own.log1p() - plain[:, 0]).sum()


class Dropout(nn.Dropout):
    """Draws one random byte for each value, which on a CPU is several times faster than nn.Dropout."""

    def forward(self, rows: Tensor) -> Tensor:
        if not (self.training and self.p):
            return rows
        words = torch.empty(rows.numel() // 8, dtype=torch.int64, device=rows.device).random_(-(2**63), None)
        dropped = round(self.p * 256)
        return rows * (words.view(torch.uint8).view_as(rows) >= dropped).to(rows.dtype).mul_(256 / (256 - dropped))


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query, self.key, self.value, self.output = (nn.Linear(shape.width, shape.width) for _ in range(4))

    def forward(self, rows: Tensor, layout: Layout, seen: Tensor, seen_layout: Layout, causal: bool = False) -> Tensor:
        def by_head(values: Tensor, arrangement: Layout) -> Tensor:
            return arrangement.pad(values.view(len(values), self.heads, -1)).transpose(1, 2)

        # PyTorch's fused attention is five times slower than this on short lines in bfloat16.
        queries = by_head(self.query(rows) * (rows.shape[1] // self.heads) ** -0.5, layout)
        scores = queries @ by_head(self.key(seen), seen_layout).mT
        visible = (
            torch.ones_like(scores[0, 0], dtype=torch.bool).tril() if causal else seen_layout.filled[:, None, None]
        )
        scores = scores + torch.where(visible, 0, -torch.inf).to(scores.dtype)
        mixed = scores.softmax(-1) @ by_head(self.value(seen), seen_layout)
        result: Tensor = self.output(layout.pack(mixed.transpose(1, 2).flatten(2)))
        return result


class EncoderLayer(nn.Module):
    """Post-norm, as its pretrained weights expect. They had GELU, but soon adapt to ReLU, which is free in int8."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = Attention(shape)
        self.widen = nn.Linear(shape.width, shape.feed_forward)
        self.narrow = nn.Linear(shape.feed_forward, shape.width)
        self.attention_norm, self.feed_norm = (nn.LayerNorm(shape.width, NORM_EPSILON) for _ in range(2))
        self.dropout = Dropout(0.0)

    def forward(self, rows: Tensor, layout: Layout) -> Tensor:
        rows = self.attention_norm(rows + self.dropout(self.attention(rows, layout, rows, layout)))
        result: Tensor = self.feed_norm(rows + self.dropout(self.narrow(self.widen(rows).relu_())))
        return result


class DecoderLayer(nn.Module):
    """Pre-norm with ReLU: stable at a high learning rate, and kind to int8."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention, self.cross = Attention(shape), Attention(shape)
        self.widen = nn.Linear(shape.width, shape.feed_forward)
        self.narrow = nn.Linear(shape.feed_forward, shape.width)
        self.attention_norm, self.cross_norm, self.feed_norm = (
            nn.LayerNorm(shape.width, NORM_EPSILON) for _ in range(3)
        )
        self.dropout = Dropout(0.0)

    def forward(self, rows: Tensor, memory: Tensor, batch: Batch) -> Tensor:
        normed = self.attention_norm(rows)
        rows = rows + self.dropout(self.attention(normed, batch.targets, normed, batch.targets, causal=True))
        rows = rows + self.dropout(self.cross(self.cross_norm(rows), batch.targets_by_source, memory, batch.sources))
        result: Tensor = rows + self.dropout(self.narrow(self.widen(self.feed_norm(rows)).relu_()))
        return result


class Pointer(nn.Module):
    """Boosts the lexicon's tokens for the source words that the decoder is looking at."""

    characters: Tensor
    followers: Tensor
    priors: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(shape.width, POINTER_WIDTH), nn.Linear(shape.width, POINTER_WIDTH)
        # One gate for a token that continues the word just written, one for a token that opens a new word.
        self.gates = nn.Linear(shape.width, 2)
        self.context_rows = shape.source_vocabulary
        size = (shape.lexicon_rows + shape.infill_rows, SLOTS)
        self.register_buffer("characters", torch.zeros(size, dtype=torch.long))
        self.register_buffer("followers", torch.zeros(size, dtype=torch.long))
        self.register_buffer("priors", torch.zeros(size))

    def use(self, lexicon: Lexicon) -> None:
        self.characters.copy_(lexicon.characters)
        self.followers.copy_(lexicon.followers)
        self.priors.copy_(lexicon.priors)

    def forward(self, logits: Tensor, rows: Tensor, memory: Tensor, batch: Batch) -> Forecast:
        queries, keys = batch.targets_by_source.pad(self.query(rows)), batch.sources.pad(self.key(memory))
        words = batch.targets_by_source.pack(queries @ keys.mT) / POINTER_WIDTH**0.5
        line = batch.targets_by_source.cells // batch.targets_by_source.grid.shape[1]
        # Padding repeats the first row, a tag, whose priors are zero.
        tokens = batch.sources.pad(batch.source + self.context_rows * (batch.turns > 0))[line]
        followers = self.followers[tokens]
        continuing, opening = self.gates(rows).T[..., None, None]
        gates = continuing * (followers == batch.previous[:, None, None]) + opening * (followers == NEW_WORD)
        boosts = (words[..., None] + gates).float().clamp(max=LARGEST_BOOST).exp() * self.priors[tokens]
        return Forecast(logits, self.characters[tokens].flatten(1), boosts.flatten(1))


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.tokens = nn.Embedding(shape.source_vocabulary + shape.infill_rows, shape.width, sparse=True)
        self.source_positions = nn.Embedding(SOURCE_POSITIONS, shape.width)
        self.source_norm, self.final_norm = (nn.LayerNorm(shape.width, NORM_EPSILON) for _ in range(2))
        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        # The output layer. Its weights are also the decoder's input embeddings.
        self.characters = nn.Linear(shape.width, shape.target_vocabulary)
        self.positions = nn.Embedding(FURTHEST_POSITION + 1, shape.width)
        if shape.task == "song":
            self.remaining = nn.Embedding(FURTHEST_POSITION + 1, shape.width)
            self.until_rest = nn.Embedding(FURTHEST_REST + 1, shape.width)
        else:
            self.turns = nn.Embedding(FURTHEST_TURN + 1, shape.width)
            self.projection = nn.Linear(shape.width, shape.width)
        self.decoder = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.pointer = Pointer(shape)

    def set_dropout(self, share: float) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = share

    def read(self, source: Tensor, positions: Tensor, turns: Tensor, layout: Layout) -> Tensor:
        rows = self.tokens(source) + self.source_positions(positions)
        if self.shape.task == "dialogue":
            rows = rows + self.turns(turns.clamp(max=FURTHEST_TURN))
        states: Tensor = self.source_norm(rows)
        for layer in self.encoder:
            states = layer(states, layout)
        return states

    def encode(self, batch: Batch) -> Tensor:
        if self.shape.context != "mention":
            return self.read(batch.source, batch.source_positions, batch.turns, batch.sources)
        states = self.read(batch.source, batch.source_positions, batch.turns, batch.apart)
        return torch.where(batch.turns[:, None] > 0, self.projection(states), states)

    def decode(self, memory: Tensor, batch: Batch) -> Forecast:
        rows = functional.embedding(batch.previous, self.characters.weight)
        rows = rows + self.positions(batch.positions.clamp(max=FURTHEST_POSITION))
        if self.shape.task == "song":
            rows = rows + self.remaining(batch.remaining.clamp(max=FURTHEST_POSITION))
            rows = rows + self.until_rest(batch.until_rest)
        rows = rows * self.shape.width**0.5
        for layer in self.decoder:
            rows = layer(rows, memory, batch)
        rows = self.final_norm(rows)
        forecast: Forecast = self.pointer(self.characters(rows), rows, memory, batch)
        return forecast

    def forward(self, batch: Batch) -> Forecast:
        """Each target token's forecast, given the ones written before it."""
        return self.decode(self.encode(batch), batch)
