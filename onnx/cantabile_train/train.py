"""The training loop."""

import json
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch
from tqdm import tqdm

from .batch import Batch, make_batch
from .checkpoint import Checkpoint
from .examples import Example, Mixer
from .network import Network
from .optimizer import make_updaters
from .task import Task

STEPS_PER_CHECKPOINT = 100
PARTS_PER_THREAD = 2
LARGEST_GRADIENT = 1.0


def split_evenly(examples: list[Example], parts: int) -> list[list[Example]]:
    """Parts of like work, each of like lengths, so that little is padded and no thread waits."""

    def work(example: Example) -> int:
        return sum(map(len, [example.source, *example.context, *(target.tokens for target in example.targets)]))

    total, done = sum(map(work, examples)), 0
    split: list[list[Example]] = [[] for _ in range(parts)]
    for example in sorted(examples, key=work, reverse=True):
        split[done * parts // total].append(example)
        done += work(example)
    return [part for part in split if part]


@torch.no_grad()
def mean_loss(network: Network, examples: list[Example], device: str) -> float:
    network.eval()
    batches = [make_batch(part, device) for part in split_evenly(examples, 8)]
    total = sum(network(batch).loss(batch.expected).item() for batch in batches)
    network.train()
    return total / sum(len(batch.expected) for batch in batches)


class Trainer:
    """Each thread takes whole parts of a batch. That scales better than splitting each small matrix product."""

    def __init__(self, checkpoint: Checkpoint, task: Task, device: str, threads: int) -> None:
        self.checkpoint, self.task, self.recipe, self.device = checkpoint, task, task.recipe, device
        self.network = checkpoint.network.to(device)
        self.updaters = make_updaters(self.network, task.recipe.learning_rate)
        for name, updater in self.updaters.items():
            updater.state = checkpoint.optimizer.setdefault(name, {})
        # Where the processor lacks bfloat16 it is emulated, and slower than float32.
        self.has_bfloat16 = device != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        if self.has_bfloat16:
            torch.backends.mkldnn.matmul.fp32_precision = "bf16"  # type: ignore[attr-defined]
        torch.set_num_threads(1)
        self.parts = threads * PARTS_PER_THREAD if device == "cpu" else 1
        self.pool = ThreadPoolExecutor(min(threads, self.parts), initializer=torch.set_num_threads, initargs=(1,))

    def learn(self, batch: Batch) -> float:
        with torch.autocast(batch.source.device.type, torch.bfloat16, enabled=self.has_bfloat16):
            translation, whole = self.task.loss(self.network, batch, self.checkpoint.vocabulary)
        torch.autograd.backward(whole)
        return translation.item()

    def step(self, mixer: Mixer) -> float:
        stage, rate = self.recipe.at(self.checkpoint.step)
        self.network.set_dropout(stage.dropout)
        chance = random.Random(self.checkpoint.step)
        examples = mixer.draw(stage.mix, stage.pairs_per_step or self.recipe.pairs_per_step, chance)
        batches = [make_batch(part, self.device, chance) for part in split_evenly(examples, self.parts)]
        tokens = sum(len(batch.expected) for batch in batches)
        loss = sum(self.pool.map(self.learn, batches)) / tokens
        dense = [p.grad for p in self.network.parameters() if p.grad is not None and not p.grad.is_sparse]
        scale = 1 / max(tokens, torch.nn.utils.get_total_norm(dense).item() / LARGEST_GRADIENT)
        self.checkpoint.step += 1
        list(self.pool.map(lambda updater: updater.update(self.checkpoint.step, rate, scale), self.updaters.values()))
        return loss

    def run(self, sources: dict[str, list[Example]], run: Path) -> None:
        """Trains to the recipe's end. An interrupt saves first."""
        checkpoint, stopping = self.checkpoint, threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        held_back = self.task.held_back(checkpoint.vocabulary)
        mixer = Mixer(sources, partial(self.task.vary, checkpoint.vocabulary), checkpoint.drawn)
        losses: list[float] = []
        since = time.process_time()
        with tqdm(total=self.recipe.steps, initial=checkpoint.step, unit="step") as bar:
            while checkpoint.step < self.recipe.steps and not stopping.is_set():
                bar.set_description(self.recipe.at(checkpoint.step)[0].name, refresh=False)
                losses.append(self.step(mixer))
                bar.set_postfix(loss=f"{losses[-1]:.3f}", refresh=False)
                bar.update()
                last = stopping.is_set() or checkpoint.step == self.recipe.steps
                if last or checkpoint.step % STEPS_PER_CHECKPOINT == 0:
                    checkpoint.write(run)
                    record = {
                        "step": checkpoint.step,
                        "loss": round(sum(losses) / len(losses), 4),
                        "held_back": round(mean_loss(self.network, held_back, self.device), 4) if held_back else None,
                        "core_seconds": round(time.process_time() - since),
                    }
                    with (run / "log.jsonl").open("a", encoding="utf-8") as log:
                        print(json.dumps(record), file=log)
                    losses, since = [], time.process_time()
