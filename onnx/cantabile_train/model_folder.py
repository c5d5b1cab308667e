"""The stored form of a model: int8 weights, held once, which every graph and any later training read."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from .network import Network, Shape
from .vocabulary import TARGET_FILES, Vocabulary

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
        if name == "tokens.weight":
            values = values[: network.shape.source_vocabulary]
        if name in LEXICON_TYPES:
            stored[name] = values[: network.shape.lexicon_rows].to(LEXICON_TYPES[name])
        elif values.dim() == 2:
            scale = values.abs().amax(1).clamp(min=1e-8) / 127
            rounded = (values / scale[:, None]).round().to(torch.int8)
            stored[name] = rounded.T if is_linear(network, name) else rounded
            stored[f"{name}_scale"] = scale
        else:
            stored[name] = values
    return {name: values.contiguous().clone() for name, values in stored.items()}


def write_manifest(folder: Path, name: str, shape: Shape, positions: int, graphs: dict[str, dict[str, str]]) -> None:
    sizes = {**asdict(shape), "source_positions": positions}
    kind = {key: sizes.pop(key) for key in ("task", "context")}
    files = {"weights": WEIGHTS, "tokenizer": "tokenizer.json", "targets": TARGET_FILES[shape.task], **graphs}
    manifest = {"format_version": FORMAT_VERSION, "name": name, **kind, "shape": sizes, "files": files}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


@torch.no_grad()
def read(folder: Path) -> tuple[Network, Vocabulary]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format_version"] != FORMAT_VERSION:
        raise ValueError(f"{folder} has format version {manifest['format_version']}, and this reads {FORMAT_VERSION}")
    stored = load_file(folder / WEIGHTS)
    if "pointer.priors" not in stored:
        raise ValueError(f"{folder} holds an imported model, which cannot be trained here")
    sizes = {name: size for name, size in manifest["shape"].items() if not name.endswith("_positions")}
    network = Network(Shape(**sizes, task=manifest["task"], context=manifest.get("context", "none")))
    for name, destination in network.state_dict().items():
        values = stored[name]
        if values.dtype == torch.int8:
            values = (values.T if is_linear(network, name) else values) * stored[f"{name}_scale"][:, None]
        destination[: len(values)] = values
    # The source embeddings of Han characters are not stored, so infilling restarts from the decoder's.
    english, han = torch.tensor_split(network.tokens.weight, [network.shape.source_vocabulary])
    han.copy_(network.characters.weight[: len(han)] * english.std() / network.characters.weight.std())
    return network, Vocabulary.read(folder, manifest["task"])
