"""Cantabile over HTTP, beside CTranslate2 and transformers in process, on the same shapes and cores.

cargo build --release && python benches/throughput.py
"""

import argparse
import json
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

import clients
import peers
from clients import Timing

from cantabile_train import service
from cantabile_train.service import Json

Result = TypeVar("Result")

BULK_CLIENTS = {"cpu": 8, "cuda": 64}
PEER_BATCHES = {"cpu": (8, 16, 32), "cuda": (64, 256, 1024)}
LONE_LINES = 60
# transformers is so much slower that it gets one line in this many.
BASELINE_STRIDE = 8


class Process:
    """A peer, started from nothing."""

    def __init__(self, stack: ExitStack, kind: type[peers.Peer], *arguments: Any) -> None:
        started = time.perf_counter()
        self.pool = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        self.id = self.run(peers.start, kind, *arguments)
        self.start_seconds = time.perf_counter() - started

    def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return self.pool.submit(work, *arguments).result()


def cell(timing: Timing) -> str:
    return (
        f"{len(timing.latencies) / timing.seconds:.0f} ({timing.milliseconds(50):.1f}, {timing.milliseconds(99):.0f})"
    )


def measure(task: str, args: argparse.Namespace, stack: ExitStack) -> None:
    # Late, so that the peers' processes do not load PyTorch with it.
    import workloads

    work = workloads.songs(args.lines) if task == "song" else workloads.dialogue(args.lines)
    started = time.perf_counter()
    server = stack.enter_context(service.started(args.binary, "--device", args.device))
    start_seconds = time.perf_counter() - started
    info: Json = json.loads(service.call(server.address, "/info"))
    shape, cores, folder = info["models"][task], info["workers"], stack.enter_context(tempfile.TemporaryDirectory())
    peers.write_ctranslate2(shape, folder)
    peer, lone_peer = (Process(stack, peers.CTranslate2, folder, args.device, *n) for n in ((cores, 1), (1, cores)))
    baseline = Process(stack, peers.Transformers, shape, args.device)
    lines, beam = list(zip(work.sources, work.lengths(server.address), strict=True)), work.beam
    few, singles = lines[::BASELINE_STRIDE], work.bodies(1)

    batch = min(PEER_BATCHES[args.device], key=lambda size: peer.run(peers.in_bulk, lines, beam, size))
    rounds = [
        (
            clients.translate_all(server.address, work.bodies(), BULK_CLIENTS[args.device]).seconds,
            peer.run(peers.in_bulk, lines, beam, batch),
        )
        for _ in range(args.rounds)
    ]
    ours, theirs = ([f"{len(lines) / median(seconds):.0f}"] for seconds in zip(*rounds, strict=True))
    plain = [f"{len(few) / baseline.run(peers.in_bulk, few, beam, batch):.0f}"]

    ours.append(cell(clients.translate_all(server.address, singles[:LONE_LINES], 1)))
    alone = (each.run(peers.one_by_one, lines[:LONE_LINES], beam, 1) for each in (peer, lone_peer))
    theirs.append(cell(min(alone, key=lambda timing: timing.seconds)))
    plain.append(cell(baseline.run(peers.one_by_one, lines[: LONE_LINES // 3], beam, 1)))
    for count in (8, 64):
        ours.append(cell(clients.translate_all(server.address, singles, count)))
        theirs.append(cell(peer.run(peers.one_by_one, lines, beam, count)))
    ours.append(cell(clients.translate_all(server.address, singles, 256)))

    print(f"\n{task}: {len(lines)} lines, beam {beam}, {cores} workers; CTranslate2's best batch is {batch}\n")
    print("| | in bulk | 1 client | 8 | 64 | 256 | peak MB | start, s |\n" + "|---" * 8 + "|")
    for name, cells, process, seconds in (
        ("Cantabile", ours, server.process.pid, start_seconds),
        ("CTranslate2", theirs, peer.id, peer.start_seconds),
        ("transformers", plain, baseline.id, baseline.start_seconds),
    ):
        row = " | ".join([name, *cells, *[""] * (5 - len(cells))])
        print(f"| {row} | {clients.megabytes(process, 'VmHWM')} | {seconds:.2f} |")
    print(f"\nIn bulk: {median(peer / own for own, peer in rounds):.2f} times CTranslate2", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, default=service.BINARY)
    parser.add_argument("--device", choices=list(BULK_CLIENTS), default="cpu")
    parser.add_argument("--tasks", nargs="+", choices=["song", "dialogue"], default=["song", "dialogue"])
    parser.add_argument("--lines", type=int, default=640)
    parser.add_argument("--rounds", type=int, default=9, help="alternating rounds in bulk, of which the median counts")
    args = parser.parse_args()
    print("Lines a second. With clients, a request is one line, and its p50 and p99 in ms follow.")
    for task in args.tasks:
        with ExitStack() as stack:
            measure(task, args, stack)


if __name__ == "__main__":
    main()
