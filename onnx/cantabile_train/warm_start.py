"""A new network that starts from multilingual MiniLM, which already places translations near each other."""

import json
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import normalize

from .lexicon import Glosses
from .network import Network, Shape
from .recipe import Recipe
from .vocabulary import Speller, Vocabulary

PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYER_PARTS = {
    "attention.query": "attention.self.query",
    "attention.key": "attention.self.key",
    "attention.value": "attention.self.value",
    "attention.output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "feed_norm": "output.LayerNorm",
}


class Pretrained:
    def __init__(self) -> None:
        self.config = json.loads(Path(hf_hub_download(PRETRAINED, "config.json")).read_bytes())
        self.weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        vocabulary = json.loads(Path(hf_hub_download(PRETRAINED, "tokenizer.json")).read_bytes())["model"]["vocab"]
        self.ids = {piece: index for index, (piece, _) in enumerate(vocabulary)}
        pieces = [(piece, score) for piece, score in vocabulary if score < 0]
        self.speller = Speller.of(pieces)
        self.latin_pieces = [(piece, score) for piece, score in pieces if piece.lstrip("▁").isascii()]
        self.embeddings = self.weights["embeddings.word_embeddings.weight"]

    def embed(self, texts: list[str]) -> Tensor:
        """The mean of each text's pieces. A control token starts from MiniLM's own."""
        texts = [text.rstrip("⇧⁀").replace(" ", ",") for text in texts]
        spellings = (
            ["<s>"] if text[0] == "<" else [text] if text in self.ids else parts
            for text, parts in zip(texts, self.speller.spell(texts), strict=True)
        )
        return torch.stack([self.embeddings[[self.ids[part] for part in parts]].mean(0) for parts in spellings])


def token_embeddings(pretrained: Pretrained, vocabulary: Vocabulary, glosses: Glosses) -> Tensor:
    """A word that MiniLM would spell in pieces starts between those pieces and its own translations."""
    rows = pretrained.embed(vocabulary.pieces)
    usual_length = rows[[piece in pretrained.ids for piece in vocabulary.pieces]].norm(dim=1).mean()
    for token, piece in enumerate(vocabulary.pieces):
        if piece not in pretrained.ids and piece[0] != "<" and glosses.get(token):
            words, shares = zip(*glosses[token], strict=True)
            translations = normalize(pretrained.embed([vocabulary.text_of(word) for word in words]), dim=1)
            row = 0.6 * normalize(rows[token], dim=0) + torch.tensor(shares) @ translations
            rows[token] = usual_length * normalize(row, dim=0)
    return rows


@torch.no_grad()
def warm_start(pretrained: Pretrained, recipe: Recipe, vocabulary: Vocabulary, glosses: Glosses) -> Network:
    config, weights = pretrained.config, pretrained.weights
    width = config["hidden_size"]
    sizes = width, config["num_attention_heads"], config["intermediate_size"]
    vocabularies = len(vocabulary.pieces), len(vocabulary.targets)
    shape = Shape(recipe.encoder_layers, recipe.decoder_layers, *sizes, *vocabularies, recipe.task, recipe.context)
    network = Network(shape)

    targets = pretrained.embed(vocabulary.targets)
    tokens = token_embeddings(pretrained, vocabulary, glosses)
    network.tokens.weight.copy_(torch.cat([tokens, targets[: shape.infill_rows]]))
    network.source_positions.weight.copy_(
        weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
    )
    for kind in ("weight", "bias"):
        network.get_parameter(f"source_norm.{kind}").copy_(weights[f"embeddings.LayerNorm.{kind}"])
        for layer in range(recipe.encoder_layers):
            for ours, theirs in LAYER_PARTS.items():
                pretrained_part = weights[f"encoder.layer.{layer}.{theirs}.{kind}"]
                network.get_parameter(f"encoder.{layer}.{ours}.{kind}").copy_(pretrained_part)

    # The noise tells apart the tokens that MiniLM does not know.
    centred = normalize(targets - targets.mean(0), dim=1) + 0.2 * width**-0.5 * torch.randn_like(targets)
    network.characters.weight.copy_(0.7 * centred)
    # Targets are in order of frequency, so Zipf's law is a good first guess.
    network.characters.bias.copy_(-torch.arange(10, len(targets) + 10).log())
    for name, spread in {"positions": 0.4, "remaining": 0.4, "until_rest": 0.1, "turns": 0.3}.items():
        if hasattr(network, name):
            nn.init.normal_(getattr(network, name).weight, std=spread * width**-0.5)
    if recipe.task == "dialogue":
        network.turns.weight[0] = 0
        nn.init.eye_(network.projection.weight)
        nn.init.zeros_(network.projection.bias)
    network.pointer.gates.weight.zero_()
    network.pointer.gates.bias.copy_(torch.tensor([5.0, 3.0]))
    return network
