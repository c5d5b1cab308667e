"""Writes a Marian checkpoint, such as Helsinki-NLP/opus-mt-zh-en, as a dialogue model folder."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from sentencepiece import sentencepiece_model_pb2
from transformers import MarianMTModel
from transformers.utils import cached_file

import onnx

from .builder import Builder, Precision, save_graphs
from .graphs import (
    INT64,
    StepInputs,
    as_mask,
    attend_to_past,
    attend_to_source,
    encoder_layers,
    finish_decoder,
    finish_encoder,
)
from .model_folder import WEIGHTS, write_manifest
from .network import Shape
from .vocabulary import BY_WORD, Vocabulary, template, unigram_json

DEVICES: dict[str, Precision] = {"cpu": "float32", "cuda": "float16"}
ACTIVATIONS = {"swish": "swish", "silu": "swish", "relu": "relu", "gelu": "gelu"}
RENAMING = {
    r"^model\.|layers\.": "",
    "self_attn_layer_norm": "attention_norm",
    "encoder_attn_layer_norm": "cross_norm",
    "final_layer_norm": "feed_norm",
    "self_attn": "attention",
    "encoder_attn": "cross",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "output",
    "fc1": "widen",
    "fc2": "narrow",
}


def stored_weights(model: Any) -> dict[str, torch.Tensor]:
    """In float32, since nothing here could tell what rounding would cost a model that it has not seen."""
    encoder, decoder, bias = model.get_encoder(), model.get_decoder(), model.final_logits_bias[0].clone()
    # Marian starts from the padding token, and never writes it.
    bias[model.config.pad_token_id] = -1e4
    stored = {
        "tokens.weight": encoder.embed_tokens.weight * encoder.embed_scale,
        "previous.weight": decoder.embed_tokens.weight * decoder.embed_scale,
        "source_positions.weight": encoder.embed_positions.weight,
        "positions.weight": decoder.embed_positions.weight,
        "targets.weight": model.lm_head.weight.T,
        "targets.bias": bias,
    }
    if stored["previous.weight"].equal(stored["tokens.weight"]):
        del stored["previous.weight"]
    for name, values in model.state_dict().items():
        if ".layers." in name:
            for old, new in RENAMING.items():
                name = re.sub(old, new, name)
            stored[name] = values.T if values.dim() == 2 else values
    return {name: values.detach().float().contiguous().clone() for name, values in stored.items()}


def read_vocabulary(checkpoint: str) -> Vocabulary:
    """source.spm knows how to cut the text, and vocab.json which id each piece has."""
    files = {name: Path(str(cached_file(checkpoint, name))).read_bytes() for name in ("source.spm", "vocab.json")}
    cutter = sentencepiece_model_pb2.ModelProto.FromString(files["source.spm"])
    scores = {piece.piece: piece.score for piece in cutter.pieces if piece.type == piece.NORMAL}
    ids: dict[str, int] = json.loads(files["vocab.json"])
    if sorted(ids.values()) != list(range(len(ids))):
        raise ValueError("the ids in vocab.json have gaps or repeats")
    names, special = sorted(ids, key=ids.__getitem__), ["</s>", "<unk>"]
    # The vocabulary is shared with English. A piece with a space keeps its id, and can match no source text.
    pieces = [(name if name in scores or name in special else f" {ids[name]}", scores.get(name, 0.0)) for name in names]
    ending = template([], [("</s>", ids["</s>"])])
    tokenizer = unigram_json(pieces, special, [{"type": "NFKC"}], pre_tokenizer=BY_WORD, post_processor=ending)
    return Vocabulary("dialogue", tokenizer, [name if name.split() == [name] else "<blank>" for name in names])


def encoder_graph(b: Builder, activation: str) -> onnx.ModelProto:
    packing = b.packing(b.input("tokens", INT64, ["lines", "source"]))
    mask = as_mask(b, packing.filled, [1, 2])
    rows = b.op("Add", b.embed("tokens", packing.ids), b.embed("source_positions", packing.place))
    return finish_encoder(b, encoder_layers(b, rows, packing, mask, activation), packing, {"mask": mask})


def decoder_graph(b: Builder, activation: str, start: int, positions: int) -> onnx.ModelProto:
    step = StepInputs.of(b)
    position = b.op("Gather", b.op("Min", step.position, b.constant(positions - 1)), step.packing.group)
    previous = b.op("Where", b.op("Equal", position, b.constant(0)), b.constant(start), step.packing.ids)
    table = "previous" if "previous.weight" in b.header else "tokens"
    rows = b.op("Add", b.embed(table, previous), b.embed("positions", position))
    for layer in range(b.shape.decoder_layers):
        name = f"decoder.{layer}"
        rows = b.norm(f"{name}.attention_norm", b.op("Add", rows, attend_to_past(b, layer, rows, step.parents)))
        rows = b.norm(f"{name}.cross_norm", b.op("Add", rows, attend_to_source(b, layer, rows, step)))
        fed = b.linear(f"{name}.narrow", b.activate(activation, b.linear(f"{name}.widen", rows)))
        rows = b.norm(f"{name}.feed_norm", b.op("Add", rows, fed))
    return finish_decoder(b, b.op("Softmax", b.to_float(b.linear("targets", rows))))


def convert(checkpoint: str, folder: Path) -> None:
    vocabulary = read_vocabulary(checkpoint)
    model = MarianMTModel.from_pretrained(checkpoint)
    config, size = model.config, len(vocabulary.targets)
    for holds, needed in (
        (config.activation_function in ACTIVATIONS, f"an activation among {', '.join(ACTIVATIONS)}"),
        (config.encoder_attention_heads == config.decoder_attention_heads, "as many heads in each half"),
        (config.share_encoder_decoder_embeddings and config.vocab_size == size, "one vocabulary for both languages"),
    ):
        if not holds:
            raise ValueError(f"{checkpoint} cannot be imported: it needs {needed}")

    sizes = config.d_model, config.decoder_attention_heads, config.decoder_ffn_dim, size, size
    shape, positions = (
        Shape(config.encoder_layers, config.decoder_layers, *sizes, "dialogue"),
        config.max_position_embeddings,
    )
    activation = ACTIVATIONS[config.activation_function]
    encoder = partial(encoder_graph, activation=activation)
    decoder = partial(decoder_graph, activation=activation, start=config.decoder_start_token_id, positions=positions)
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary.write(folder)
    (folder / WEIGHTS).write_bytes(save(stored_weights(model)))
    graphs = {device: save_graphs(folder, shape, kind, {}, encoder, decoder) for device, kind in DEVICES.items()}
    write_manifest(folder, Path(checkpoint).resolve().name, shape, positions, graphs)
