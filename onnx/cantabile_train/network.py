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


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query, self.key, self.value, self.output = (nn.Linear(shape.width, shape.width) for _ in range(4))

    def forward(self, rows: Tensor, layout: Layout, seen: Tensor, seen_layout: Layout, causal: bool = False) -> Tensor:
        def by_head(values: Tensor, arrangement: Layout) -> Tensor:
            return arrangement.pad(values.view(len(values), self.heads, -1)).transpose(1, 2)

        mixed = functional.scaled_dot_product_attention(
            by_head(self.query(rows), layout),
            by_head(self.key(seen), seen_layout),
            by_head(self.value(seen), seen_layout),
            attn_mask=None if causal else seen_layout.filled[:, None, None],
            is_causal=causal,
        )
        result: Tensor = self.output(layout.pack(mixed.transpose(1, 2).flatten(2)))
        return result


class EncoderLayer(nn.Module):
    """Post-norm with GELU, as its pretrained weights expect."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = Attention(shape)
        self.widen = nn.Linear(shape.width, shape.feed_forward)
        self.narrow = nn.Linear(shape.feed_forward, shape.width)
        self.attention_norm, self.feed_norm = (nn.LayerNorm(shape.width, NORM_EPSILON) for _ in range(2))
        self.dropout = nn.Dropout(0.0)

    def forward(self, rows: Tensor, layout: Layout) -> Tensor:
        rows = self.attention_norm(rows + self.dropout(self.attention(rows, layout, rows, layout)))
        result: Tensor = self.feed_norm(rows + self.dropout(self.narrow(functional.gelu(self.widen(rows)))))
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
        self.dropout = nn.Dropout(0.0)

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

    def forward(self, logits: Tensor, rows: Tensor, memory: Tensor, batch: Batch) -> Tensor:
        queries, keys = batch.targets_by_source.pad(self.query(rows)), batch.sources.pad(self.key(memory))
        words = batch.targets_by_source.pack(queries @ keys.mT) / POINTER_WIDTH**0.5
        line = batch.targets_by_source.cells // batch.targets_by_source.grid.shape[1]
        # Padding repeats the first row, a tag, whose priors are zero.
        tokens = batch.sources.pad(batch.source + self.context_rows * (batch.turns > 0))[line]
        followers = self.followers[tokens]
        continuing, opening = self.gates(rows).T[..., None, None]
        gates = continuing * (followers == batch.previous[:, None, None]) + opening * (followers == NEW_WORD)
        boosts = (words[..., None] + gates).clamp(max=LARGEST_BOOST).exp() * self.priors[tokens]
        factors = torch.ones_like(logits).scatter_add_(1, self.characters[tokens].flatten(1), boosts.flatten(1).float())
        return logits + factors.log()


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

    def decode(self, memory: Tensor, batch: Batch) -> Tensor:
        rows = functional.embedding(batch.previous, self.characters.weight)
        rows = rows + self.positions(batch.positions.clamp(max=FURTHEST_POSITION))
        if self.shape.task == "song":
            rows = rows + self.remaining(batch.remaining.clamp(max=FURTHEST_POSITION))
            rows = rows + self.until_rest(batch.until_rest)
        rows = rows * self.shape.width**0.5
        for layer in self.decoder:
            rows = layer(rows, memory, batch)
        rows = self.final_norm(rows)
        logits: Tensor = self.pointer(self.characters(rows).float(), rows, memory, batch)
        return logits

    def forward(self, batch: Batch) -> Tensor:
        """Logits for each target token, given the ones written before it."""
        return self.decode(self.encode(batch), batch)
