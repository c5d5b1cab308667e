"""Runs exported graphs as the service does, to compare them with PyTorch."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy
import onnxruntime
import torch

from .batch import NO_REST, make_batch
from .builder import Precision
from .examples import Example
from .network import Network
from .vocabulary import START


@dataclass(frozen=True)
class Agreement:
    divergence: float
    """Mean Kullback-Leibler divergence from PyTorch's next-token distribution, in nats."""
    same_choice: float
    loss: float
    exported_loss: float


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def exported_probabilities(folder: Path, precision: Precision, examples: list[Example]) -> torch.Tensor:
    """Each target token's distribution, in the order of a batch. Targets leave the step as they end."""
    encoder, decoder = (open_session(folder / f"{part}.{precision}.onnx") for part in ("encoder", "decoder"))
    sources = [list(chain(example.source, *example.context)) for example in examples]
    sources = [source + [-1] * (max(map(len, sources)) - len(source)) for source in sources]
    feed = dict(zip([o.name for o in encoder.get_outputs()], encoder.run(None, {"tokens": sources}), strict=True))
    for past in (past for past in decoder.get_inputs() if past.name.startswith("past.")):
        feed[past.name] = numpy.zeros((1, 0, past.shape[2]), feed["memory.mask"].dtype)

    targets = [(line, [START, *t.tokens]) for line, example in enumerate(examples) for t in example.targets]
    results: list[list[numpy.ndarray]] = [[] for _ in targets]
    row_of = dict.fromkeys(range(len(targets)), 0)
    for step in range(max(len(text) for _, text in targets) - 1):
        active = [index for index, (_, text) in enumerate(targets) if step < len(text) - 1]
        feed |= {
            "tokens": [[targets[index][1][step], -1] for index in active],
            "parents": [row_of[index] for index in active],
            "lines": [targets[index][0] for index in active],
            "position": [step] * len(active),
            "remaining": [len(targets[index][1]) - 1 - step for index in active],
            "until_rest": [NO_REST] * len(active),
        }
        taken = {wanted.name: feed[wanted.name] for wanted in decoder.get_inputs()}
        outputs = dict(zip([o.name for o in decoder.get_outputs()], decoder.run(None, taken), strict=True))
        for index, row in zip(active, outputs.pop("probabilities"), strict=True):
            results[index].append(row)
        feed |= {name.replace("present", "past"): value for name, value in outputs.items()}
        row_of = {index: row for row, index in enumerate(active)}
    return torch.from_numpy(numpy.stack([row for rows in results for row in rows]))


@torch.no_grad()
def compare(network: Network, folder: Path, precision: Precision, examples: list[Example]) -> Agreement:
    batch = make_batch(examples, "cpu")
    ours = network.eval()(batch).log_probabilities()
    exported = exported_probabilities(folder, precision, examples).clamp(min=1e-30).log()
    return Agreement(
        divergence=(ours.exp() * (ours - exported)).sum(1).mean().item(),
        same_choice=(ours.argmax(1) == exported.argmax(1)).float().mean().item(),
        loss=torch.nn.functional.nll_loss(ours, batch.expected).item(),
        exported_loss=torch.nn.functional.nll_loss(exported, batch.expected).item(),
    )
