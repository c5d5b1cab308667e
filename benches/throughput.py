"""Lines a second: Cantabile over HTTP, beside CTranslate2 in process, on the same shape and cores.

cargo build --release && python benches/throughput.py

The lines are the held-back lyrics, which the model never trained on, set to seeded random melodies. CTranslate2 has
random int8 weights and is forced to the same lengths; only Cantabile applies musical constraints.
"""

import argparse
import json
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import ctranslate2
import numpy

from cantabile_train import service
from cantabile_train.corpus import held_back
from cantabile_train.service import Json
from cantabile_train.vocabulary import Vocabulary

BEAM = 10
CLIENTS = 8
LINES_PER_REQUEST = 16
PEER_BATCHES = (8, 16, 32)
LONE_LINES = 60


def write_peer(shape: Json, folder: str) -> None:
    width, wide = shape["width"], shape["feed_forward"]
    spec = ctranslate2.specs.TransformerSpec.from_config(
        (shape["encoder_layers"], shape["decoder_layers"]), shape["heads"]
    )
    chance = numpy.random.default_rng(0)

    def fill(layer: Any, *size: int) -> None:
        layer.weight = chance.normal(0, 0.05, size).astype("float32")
        if hasattr(layer, "bias"):
            layer.bias = numpy.zeros(size[0], "float32")

    def fill_block(block: Any, *sizes: tuple[int, int]) -> None:
        block.layer_norm.gamma, block.layer_norm.beta = numpy.ones(width, "float32"), numpy.zeros(width, "float32")
        linears = block.linear if hasattr(block, "linear") else [block.linear_0, block.linear_1] if sizes else []
        for linear, size in zip(linears, sizes, strict=True):
            fill(linear, *size)

    fill(spec.encoder.embeddings[0], shape["source_vocabulary"], width)
    fill(spec.decoder.embeddings, shape["target_vocabulary"], width)
    fill(spec.decoder.projection, shape["target_vocabulary"], width)
    for stack in (spec.encoder, spec.decoder):
        fill_block(stack)
        for layer in stack.layer:
            fill_block(layer.self_attention, (3 * width, width), (width, width))
            fill_block(layer.ffn, (wide, width), (width, wide))
    for layer in spec.decoder.layer:
        fill_block(layer.attention, (width, width), (2 * width, width), (width, width))
    special = ["<unk>", "<s>", "</s>"]
    spec.register_source_vocabulary([*special, *map(str, range(3, shape["source_vocabulary"]))])
    spec.register_target_vocabulary([*special, *map(str, range(3, shape["target_vocabulary"]))])
    spec.validate()
    spec.optimize("int8")
    spec.save(folder)


def run_peer(peer: Any, lines: list[tuple[list[str], int]], batch: int) -> None:
    by_length = defaultdict(list)
    for source, length in lines:
        by_length[length].append(source)
    options = {"beam_size": BEAM, "max_batch_size": batch, "asynchronous": True}
    pending = [
        (length, answer)
        for length, sources in sorted(by_length.items(), reverse=True)
        for answer in peer.translate_batch(sources, min_decoding_length=length, max_decoding_length=length, **options)
    ]
    for length, answer in pending:
        if len(answer.result().hypotheses[0]) != length:
            raise ValueError("CTranslate2 did not write the length that it was asked for")


def run_ours(address: str, bodies: list[bytes]) -> None:
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(partial(service.call, address, "/translate"), bodies))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(address: str, rounds: int, folder: str) -> Json:
    info = json.loads(service.call(address, "/info"))
    write_peer(info["models"]["song"], folder)
    peer = ctranslate2.Translator(folder, compute_type="int8", inter_threads=info["workers"], intra_threads=1)
    lone_peer = ctranslate2.Translator(folder, compute_type="int8", intra_threads=info["workers"])

    pairs, chance = held_back(service.REPOSITORY / "onnx/data/lyrics"), random.Random(0)
    lengths = [len(pair.renderings[0].replace(" ", "")) for pair in pairs]
    lines = [
        {"text": p.english, "melody": service.random_melody(n, chance)} for p, n in zip(pairs, lengths, strict=True)
    ]
    tokens = Vocabulary.read(service.REPOSITORY / "onnx/models/song").encode([pair.english for pair in pairs])
    peer_lines = [(["<s>", *map(str, ids)], length) for ids, length in zip(tokens, lengths, strict=True)]

    def body(start: int, count: int) -> bytes:
        return json.dumps({"beam": BEAM, "lines": lines[start : start + count]}).encode()

    bodies = [body(start, LINES_PER_REQUEST) for start in range(0, len(lines), LINES_PER_REQUEST)]
    batch = min(PEER_BATCHES, key=lambda size: seconds(partial(run_peer, peer, peer_lines, size)))
    contenders = (partial(run_ours, address, bodies), partial(run_peer, peer, peer_lines, batch))
    ours, theirs = (median(each) for each in zip(*([*map(seconds, contenders)] for _ in range(rounds)), strict=True))
    lone = [
        [
            seconds(partial(service.call, address, "/translate", body(at, 1))),
            *(seconds(partial(run_peer, each, peer_lines[at : at + 1], 1)) for each in (peer, lone_peer)),
        ]
        for at in range(LONE_LINES)
    ]
    lone_ours, *lone_theirs = (1000 * median(each) for each in zip(*lone, strict=True))
    return {
        "lines": len(lines),
        "cores": info["workers"],
        "cantabile": {"lines_a_second": round(len(lines) / ours), "lone_line_ms": round(lone_ours, 1)},
        "ctranslate2": {
            "lines_a_second": round(len(lines) / theirs),
            "lone_line_ms": round(min(lone_theirs), 1),
            "batch": batch,
            "version": ctranslate2.__version__,
        },
        "ratio": round(theirs / ours, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, default=service.BINARY)
    parser.add_argument("--rounds", type=int, default=3, help="alternating rounds, of which the median counts")
    args = parser.parse_args()
    with service.running(args.binary) as address, tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(address, args.rounds, folder), indent=2))


if __name__ == "__main__":
    main()
