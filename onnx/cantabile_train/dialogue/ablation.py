"""PROSE's Table 6: from one checkpoint, each way of reading context trains for the same steps on the same turns."""

import copy
import json
from dataclasses import replace
from pathlib import Path

import torch

from .. import service
from ..checkpoint import FILE, Checkpoint
from ..export import export
from ..prepare import prepare
from ..task import Task
from ..train import Trainer
from .evaluate import HEADER, measure, read_contrasts, read_measuring_set
from .task import DialogueTask

VARIANTS = {
    "no context": ("none", []),
    "concatenated context": ("concatenated", []),
    "mention encoder, all four losses": ("mention", ["contrastive", "orthogonality", "mixup"]),
    "without mixup": ("mention", ["contrastive", "orthogonality"]),
    "without contrast or orthogonality": ("mention", ["mixup"]),
    "without orthogonality": ("mention", ["contrastive", "mixup"]),
}
CALIBRATION = 100


def ablate(task: Task, run: Path, data: Path, split: str, binary: Path, device: str, threads: int) -> None:
    if not (run / FILE).exists():
        raise ValueError(f"{run} holds no run to start from")
    base, sources = prepare(task, run, None, device)
    turns, contrasts = read_measuring_set(data, split), read_contrasts(task.folders.dialogue)
    print(f"| model | core-seconds | held-back loss {HEADER}\n{'|---' * 9}|")
    for number, (name, (context, losses)) in enumerate(VARIANTS.items()):
        folder = run / f"ablation-{number}"
        variant = DialogueTask(replace(task.recipe, context=context, losses=losses), task.folders)
        if not (folder / "model").exists():
            network = copy.deepcopy(base.network)
            network.shape = replace(network.shape, context=context)
            torch.manual_seed(0)
            (folder / "log.jsonl").unlink(missing_ok=True)
            checkpoint = Checkpoint(network, base.vocabulary, drawn=dict(base.drawn))
            Trainer(checkpoint, variant, device, threads).run(sources, folder)
            if checkpoint.step < task.recipe.steps:
                return
            export(network.cpu(), base.vocabulary, variant.sample(base.vocabulary, CALIBRATION), name, folder / "model")
        log = [json.loads(row) for row in (folder / "log.jsonl").read_text().splitlines()]
        with service.running(binary, "--dialogue-model", str(folder / "model")) as address:
            figures = measure(address, turns, contrasts, lambda turn: turn.context)
        print(
            f"| {name} | {sum(row['core_seconds'] for row in log)} | {log[-1]['held_back']:.3f} {figures}", flush=True
        )
