"""CTranslate2 and transformers, with random weights of a shipped model's shape, forced to given lengths.

Each runs in a process of its own, so that its memory and start-up can be told apart.
"""

import os
import sys
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import numpy
from clients import Timing

from cantabile_train.service import Json

Line = tuple[list[int], int]
"""Source tokens, and the number to write."""


def by_length(lines: list[Line]) -> list[tuple[int, list[list[int]]]]:
    groups = defaultdict(list)
    for source, length in sorted(lines, key=lambda line: len(line[0])):
        groups[length].append(source)
    return sorted(groups.items(), reverse=True)


def write_ctranslate2(shape: Json, folder: str) -> None:
    import ctranslate2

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


class Peer(ABC):
    @abstractmethod
    def translate(self, lines: list[Line], beam: int, batch: int) -> None: ...


class CTranslate2(Peer):
    def __init__(self, folder: str, device: str, replicas: int, threads: int) -> None:
        # Its converters load these if they can, which would count against its memory and start-up.
        cast(dict[str, None], sys.modules).update(torch=None, transformers=None)
        import ctranslate2

        kind = "int8" if device == "cpu" else "float16"
        self.model = ctranslate2.Translator(
            folder, device, compute_type=kind, inter_threads=replicas, intra_threads=threads
        )

    def translate(self, lines: list[Line], beam: int, batch: int) -> None:
        pending = []
        for length, sources in by_length(lines):
            lengths = {"min_decoding_length": length, "max_decoding_length": length}
            names = [[str(max(token, 3)) for token in source] for source in sources]
            answers = self.model.translate_batch(
                names, beam_size=beam, max_batch_size=batch, asynchronous=True, **lengths
            )
            pending += [(length, answer) for answer in answers]
        if any(len(answer.result().hypotheses[0]) != length for length, answer in pending):
            raise ValueError("CTranslate2 did not write the length that it was asked for")


class Transformers(Peer):
    def __init__(self, shape: Json, device: str) -> None:
        from transformers import MarianConfig, MarianMTModel

        sizes = {"attention_heads": shape["heads"], "ffn_dim": shape["feed_forward"]}
        config = MarianConfig(
            **{f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()},
            **{name: shape[name] for name in ("encoder_layers", "decoder_layers")},
            d_model=shape["width"],
            vocab_size=shape["target_vocabulary"],
            pad_token_id=1,
            decoder_start_token_id=1,
        )
        self.model = MarianMTModel(config).eval().to(device)

    def translate(self, lines: list[Line], beam: int, batch: int) -> None:
        import torch

        for length, sources in by_length(lines):
            for at in range(0, len(sources), batch):
                rows = [torch.tensor(source) % 1000 + 2 for source in sources[at : at + batch]]
                ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=1).to(self.model.device)
                self.model.generate(
                    ids,
                    attention_mask=ids != 1,
                    num_beams=beam,
                    min_new_tokens=length,
                    max_new_tokens=length,
                    max_length=None,
                )


# What follows runs in the peer's own process.
running: list[Peer] = []


def start(kind: type[Peer], *arguments: Any) -> int:
    running.append(kind(*arguments))
    running[0].translate([([5], 1)], 1, 1)
    return os.getpid()


def in_bulk(lines: list[Line], beam: int, batch: int) -> float:
    started = time.perf_counter()
    running[0].translate(lines, beam, batch)
    return time.perf_counter() - started


def one_by_one(lines: list[Line], beam: int, clients: int) -> Timing:
    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        latencies = list(pool.map(lambda line: in_bulk([line], beam, 1), lines))
    return Timing(time.perf_counter() - started, latencies)
