"""Writes a model folder that the service can load."""

import random
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn

from .batch import make_batch
from .builder import Precision, Ranges, save_graphs
from .examples import Example
from .graphs import decoder_graph, encoder_graph
from .model_folder import WEIGHTS, stored_weights, write_manifest
from .network import SOURCE_POSITIONS, Network
from .vocabulary import Vocabulary

DEVICES: dict[str, Precision] = {"cpu": "int8", "cuda": "float16"}
CLIPPING = (1.0, 0.85, 0.7, 0.6, 0.5, 0.4, 0.3)


def best_range(values: Tensor) -> tuple[float, float]:
    """The range whose 256 levels lose least: clipping a rare outlier can buy finer steps for the rest."""

    def error(bounds: tuple[float, float]) -> float:
        step = (bounds[1] - bounds[0]) / 255
        return ((values.clamp(*bounds) / step).round() * step - values).square().sum().item()

    low, high = min(values.min().item(), 0.0), max(values.max().item(), 1e-3)
    largest = max(-low, high)
    return min(((max(low, -largest * share), min(high, largest * share)) for share in CLIPPING), key=error)


@torch.no_grad()
def calibrate(network: Network, examples: list[Example]) -> Ranges:
    ranges: Ranges = {}

    def measure(name: str, _module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        ranges[name] = best_range(inputs[0])

    linears = [(name, module) for name, module in network.named_modules() if isinstance(module, nn.Linear)]
    hooks = [module.register_forward_pre_hook(partial(measure, name)) for name, module in linears]
    network.eval()(make_batch(examples, "cpu", random.Random(0)))
    for hook in hooks:
        hook.remove()
    return ranges


def write_graphs(
    network: Network, vocabulary: Vocabulary, folder: Path, precision: Precision, ranges: Ranges
) -> dict[str, str]:
    encoder = partial(encoder_graph, turn_mark=vocabulary.ids.get("<turn>"))
    return save_graphs(folder, network.shape, precision, ranges, encoder, decoder_graph)


def export(network: Network, vocabulary: Vocabulary, calibration: list[Example], name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    ranges = calibrate(network, calibration)
    vocabulary.write(folder)
    (folder / WEIGHTS).write_bytes(save(stored_weights(network)))
    graphs = {device: write_graphs(network, vocabulary, folder, kind, ranges) for device, kind in DEVICES.items()}
    write_manifest(folder, name, network.shape, SOURCE_POSITIONS, graphs)
