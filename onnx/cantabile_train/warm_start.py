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
from .vocabulary import SPECIAL, Vocabulary, tokenizer_json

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
        self.pieces = [(piece, score) for piece, score in vocabulary if piece.lstrip("▁").isascii() and score < 0]
        self.embeddings = self.weights["embeddings.word_embeddings.weight"]

    def embed(self, piece: str, parts: list[str]) -> Tensor:
        known = [piece] if piece in self.ids else parts
        return self.embeddings[[self.ids.get(part, self.ids["<unk>"]) for part in known]].mean(0)


def token_embeddings(pretrained: Pretrained, vocabulary: Vocabulary, glosses: Glosses) -> Tensor:
    """A word that MiniLM would spell in pieces starts between those pieces and its own translations."""
    speller = Vocabulary(tokenizer_json(pretrained.pieces), [])
    spellings = speller.encode([piece.lstrip("▁") for piece in vocabulary.pieces])
    known = [pretrained.ids[piece] for piece in vocabulary.pieces if piece in pretrained.ids]
    usual_length = pretrained.embeddings[known].norm(dim=1).mean()
    rows = []
    for token, (piece, spelling) in enumerate(zip(vocabulary.pieces, spellings, strict=True)):
        row = pretrained.embed(piece, ["<s>"] if piece in SPECIAL else [speller.pieces[part] for part in spelling])
        if piece not in pretrained.ids and piece not in SPECIAL:
            row = 0.6 * normalize(row, dim=0)
            for word, share in glosses.get(token, []):
                characters = [vocabulary.characters[character] for character in word]
                row += share * normalize(pretrained.embed("".join(characters), characters), dim=0)
            row = usual_length * normalize(row, dim=0)
        rows.append(row)
    return torch.stack(rows)


@torch.no_grad()
def warm_start(pretrained: Pretrained, recipe: Recipe, vocabulary: Vocabulary, glosses: Glosses) -> Network:
    config, weights = pretrained.config, pretrained.weights
    width = config["hidden_size"]
    sizes = width, config["num_attention_heads"], config["intermediate_size"]
    vocabularies = len(vocabulary.pieces), len(vocabulary.characters)
    network = Network(Shape(recipe.encoder_layers, recipe.decoder_layers, *sizes, *vocabularies))

    characters = torch.stack([pretrained.embed(character, ["<unk>"]) for character in vocabulary.characters])
    network.tokens.weight.copy_(torch.cat([token_embeddings(pretrained, vocabulary, glosses), characters]))
    network.source_positions.weight.copy_(
        weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
    )
    for kind in ("weight", "bias"):
        network.get_parameter(f"source_norm.{kind}").copy_(weights[f"embeddings.LayerNorm.{kind}"])
        for layer in range(recipe.encoder_layers):
            for ours, theirs in LAYER_PARTS.items():
                pretrained_part = weights[f"encoder.layer.{layer}.{theirs}.{kind}"]
                network.get_parameter(f"encoder.{layer}.{ours}.{kind}").copy_(pretrained_part)

    # The noise tells apart the rare characters that MiniLM does not know.
    centred = normalize(characters - characters.mean(0), dim=1) + 0.2 * width**-0.5 * torch.randn_like(characters)
    network.characters.weight.copy_(0.7 * centred)
    # Characters are in order of frequency, so Zipf's law is a good first guess.
    network.characters.bias.copy_(-torch.arange(10, len(characters) + 10).log())
    for table, spread in ((network.positions, 0.4), (network.remaining, 0.4), (network.until_rest, 0.1)):
        nn.init.normal_(table.weight, std=spread * width**-0.5)
    network.pointer.gates.weight.zero_()
    network.pointer.gates.bias.copy_(torch.tensor([5.0, 3.0]))
    return network
