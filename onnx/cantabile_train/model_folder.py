"""The stored form of a model: int8 weights, held once, which every graph and any later training read."""

import json
from dataclasses import fields
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from .network import Network, Shape

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
LEXICON_TYPES = {"pointer.characters": torch.int16, "pointer.followers": torch.int16, "pointer.priors": torch.float16}


def is_linear(network: Network, weight_name: str) -> bool:
    return isinstance(network.get_submodule(weight_name.removesuffix(".weight")), nn.Linear)


def stored_weights(network: Network) -> dict[str, Tensor]:
    """Each matrix becomes int8 with a scale for each row, and a linear layer's is turned to [inputs, outputs]."""
    stored = {}
    for name, values in network.state_dict().items():
        if name == "tokens.weight" or name in LEXICON_TYPES:
            values = values[: network.shape.source_vocabulary]
        if name in LEXICON_TYPES:
            stored[name] = values.to(LEXICON_TYPES[name])
        elif values.dim() == 2:
            scale = values.abs().amax(1).clamp(min=1e-8) / 127
            rounded = (values / scale[:, None]).round().to(torch.int8)
            stored[name] = rounded.T if is_linear(network, name) else rounded
            stored[f"{name}_scale"] = scale
        else:
            stored[name] = values
    return {name: values.contiguous().clone() for name, values in stored.items()}


@torch.no_grad()
def read_network(folder: Path) -> Network:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format_version"] != FORMAT_VERSION:
        raise ValueError(f"{folder} has format version {manifest['format_version']}, and this reads {FORMAT_VERSION}")
    network = Network(Shape(**{field.name: manifest["shape"][field.name] for field in fields(Shape)}))
    stored = load_file(folder / WEIGHTS)
    for name, destination in network.state_dict().items():
        values = stored[name]
        if values.dtype == torch.int8:
            values = (values.T if is_linear(network, name) else values) * stored[f"{name}_scale"][:, None]
        destination[: len(values)] = values
    # The source embeddings of Han characters are not stored, so infilling restarts from the decoder's.
    english, han = torch.tensor_split(network.tokens.weight, [network.shape.source_vocabulary])
    han.copy_(network.characters.weight * english.std() / network.characters.weight.std())
    return network
