"""The encoder and the decoder step as ONNX graphs. docs/models.md states their contract."""

from dataclasses import dataclass

import onnx
from onnx import TensorProto

from .batch import FURTHEST_REST
from .builder import Builder, Packing
from .lexicon import NEW_WORD, SLOTS
from .network import FURTHEST_POSITION, FURTHEST_TURN, LARGEST_BOOST, POINTER_WIDTH

Dimensions = list[str | int]

INT32, INT64, FLOAT = TensorProto.INT32, TensorProto.INT64, TensorProto.FLOAT
# Within float16, and enough to make a softmax weight exactly zero.
UNSEEN = -1e4
LIKELIEST = 64


def memory_types(b: Builder) -> dict[str, tuple[int, Dimensions]]:
    """What the encoder works out once a line, for every step to read."""
    types: dict[str, tuple[int, Dimensions]] = {"mask": (b.real, ["lines", 1, 1, "source"])}
    if "pointer.priors" in b.header:
        types["pointer_keys"] = (b.real, ["lines", POINTER_WIDTH, "source"])
        for name, kind in (("characters", INT32), ("followers", INT32), ("priors", FLOAT)):
            types[name] = (kind, ["lines", "source", SLOTS])
    for layer in range(b.shape.decoder_layers):
        types[f"keys.{layer}"] = types[f"values.{layer}"] = (b.real, ["lines", "source", b.shape.width])
    return types


def attend(b: Builder, name: str, rows: str, packing: Packing, keys: str, values: str, mask: str) -> str:
    queries = b.op("Gather", b.linear(f"{name}.query", rows), packing.grid)
    # ONNX Runtime wants a row of the mask for each query.
    each_query = b.op("Shape", b.op("Unsqueeze", packing.grid, b.constant([1, 3])))
    heads = {"q_num_heads": b.shape.heads, "kv_num_heads": b.shape.heads}
    mixed = b.op("Attention", queries, keys, values, b.op("Expand", mask, each_query), **heads)
    return b.linear(f"{name}.output", b.op("Gather", b.reshape(mixed, -1, b.shape.width), packing.cells))


def keys_and_values(b: Builder, name: str, rows: str, packing: Packing) -> tuple[str, str]:
    keys, values = (b.op("Gather", b.linear(f"{name}.{part}", rows), packing.grid) for part in ("key", "value"))
    return keys, values


def as_mask(b: Builder, seen: str, axes: list[int]) -> str:
    return b.op("Unsqueeze", b.op("Where", seen, b.constant(0, b.real), b.constant(UNSEEN, b.real)), b.constant(axes))


def encoder_layers(b: Builder, rows: str, packing: Packing, mask: str, activation: str) -> str:
    for name in (f"encoder.{layer}" for layer in range(b.shape.encoder_layers)):
        seen = keys_and_values(b, f"{name}.attention", rows, packing)
        attended = attend(b, f"{name}.attention", rows, packing, *seen, mask)
        rows = b.norm(f"{name}.attention_norm", b.op("Add", rows, attended))
        fed = b.linear(f"{name}.narrow", b.activate(activation, b.linear(f"{name}.widen", rows)))
        rows = b.norm(f"{name}.feed_norm", b.op("Add", rows, fed))
    return rows


def finish_encoder(b: Builder, rows: str, packing: Packing, memory: dict[str, str]) -> onnx.ModelProto:
    for layer in range(b.shape.decoder_layers):
        memory[f"keys.{layer}"], memory[f"values.{layer}"] = keys_and_values(b, f"decoder.{layer}.cross", rows, packing)
    for name, (kind, dimensions) in memory_types(b).items():
        b.output(f"memory.{name}", memory[name], kind, dimensions)
    return b.model("encoder")


def encoder_graph(b: Builder, turn_mark: int | None) -> onnx.ModelProto:
    tokens = b.input("tokens", INT64, ["lines", "source"])
    packing = b.packing(tokens)
    mask = as_mask(b, packing.filled, [1, 2])
    memory = {"mask": mask}
    rows = b.op("Add", b.embed("tokens", packing.ids), b.embed("source_positions", packing.place))
    # Padding reads token 0, a tag, whose priors are zero.
    pointed = b.op("Max", tokens, b.constant(0))
    if turn_mark is not None:
        turns = b.op("CumSum", b.op("Cast", b.op("Equal", tokens, b.constant(turn_mark)), to=INT64), b.constant(1))
        distances = b.op("Gather", b.reshape(b.op("Min", turns, b.constant(FURTHEST_TURN)), -1), packing.cells)
        rows = b.op("Add", rows, b.embed("turns", distances))
        is_context = b.op("Greater", turns, b.constant(0))
        pointed = b.op("Where", is_context, b.op("Add", pointed, b.constant(b.shape.source_vocabulary)), pointed)
    if b.shape.context == "mention":
        alike = b.op("Equal", *(b.op("Unsqueeze", is_context, b.constant([axis])) for axis in (1, 2)))
        mask = b.op("Add", mask, as_mask(b, alike, [1]))
    rows = encoder_layers(b, b.norm("source_norm", rows), packing, mask, "relu")
    if b.shape.context == "mention":
        is_mention = b.op("Greater", b.reshape(distances, -1, 1), b.constant(0))
        rows = b.op("Where", is_mention, b.linear("projection", rows), rows)

    pointer_keys = b.op("Gather", b.linear("pointer.key", rows), packing.grid)
    memory["pointer_keys"] = b.op("Transpose", pointer_keys, perm=[0, 2, 1])
    for name in ("characters", "followers", "priors"):
        memory[name] = b.op("Gather", b.op("Cast", b.stored(f"pointer.{name}"), to=memory_types(b)[name][0]), pointed)
    return finish_encoder(b, rows, packing, memory)


def attend_to_past(b: Builder, layer: int, rows: str, parents: str) -> str:
    """With one query a row, a product for each head would be tiny. Whole rows are multiplied, then summed by head."""
    name, heads, width = f"decoder.{layer}.attention", b.shape.heads, b.shape.width

    def project(part: str) -> str:
        return b.reshape(b.linear(f"{name}.{part}", rows), -1, 1, width)

    def extended(part: str) -> str:
        past = b.input(f"past.{part}s.{layer}", b.real, ["parents", "steps", width])
        present = b.op("Concat", b.op("Gather", past, parents), project(part), axis=1)
        b.output(f"present.{part}s.{layer}", present, b.real, ["rows", "steps_after", width])
        return present

    head_of = b.constant([[channel * heads // width] for channel in range(width)], name="head_of")
    in_head = b.op("Cast", b.op("Equal", head_of, b.constant([*range(heads)])), to=FLOAT)
    summing = b.to_real(b.op("Mul", in_head, b.constant((width // heads) ** -0.5, FLOAT)))
    weights = b.op("Softmax", b.op("MatMul", b.op("Mul", extended("key"), project("query")), summing), axis=1)
    weighted = b.op("Mul", b.op("MatMul", weights, b.to_real(b.op("Transpose", in_head))), extended("value"))
    return b.linear(f"{name}.output", b.op("ReduceSum", weighted, b.constant([1]), keepdims=0))


def boost(b: Builder, probabilities: str, rows: str, packing: Packing, lines: str) -> str:
    """network.Pointer, on probabilities, so that only the lexicon's few characters are touched."""
    queries = b.op("Gather", b.linear("pointer.query", rows), packing.grid)
    keys = b.op("Gather", "memory.pointer_keys", lines)
    words = b.op("FusedMatMul", queries, keys, alpha=POINTER_WIDTH**-0.5, domain="com.microsoft")
    words = b.to_float(b.op("Gather", b.op("Flatten", words, axis=2), packing.cells))
    line = b.op("Gather", lines, packing.group)
    characters, followers, priors = (b.op("Gather", f"memory.{n}", line) for n in ("characters", "followers", "priors"))

    exponents = b.op("Unsqueeze", words, b.constant([2]))
    gates = b.reshape(b.to_float(b.linear("pointer.gates", rows)), -1, 2, 1)
    previous = b.reshape(b.op("Cast", packing.ids, to=INT32), -1, 1, 1)
    for gate, follower in enumerate((previous, b.constant(NEW_WORD, INT32))):
        applies = b.to_float(b.op("Equal", followers, follower))
        exponents = b.op("Add", exponents, b.op("Mul", applies, b.op("Gather", gates, b.constant([gate]), axis=1)))
    boosts = b.op("Mul", b.op("Exp", b.op("Clip", exponents, "", b.constant(LARGEST_BOOST, FLOAT))), priors)

    characters = b.op("Flatten", characters)
    gains = b.op("Mul", b.op("GatherElements", probabilities, characters, axis=1), b.op("Flatten", boosts))
    total = b.op("Add", b.op("ReduceSum", gains, b.constant([1])), b.constant(1, FLOAT))
    return b.op("Div", b.op("ScatterElements", probabilities, characters, gains, axis=1, reduction="add"), total)


@dataclass(frozen=True)
class StepInputs:
    packing: Packing
    parents: str
    lines: str
    position: str

    @staticmethod
    def of(b: Builder) -> "StepInputs":
        packing = b.packing(b.input("tokens", INT64, ["active", "beams"]))
        parents = b.input("parents", INT64, ["rows"])
        for name, (kind, dimensions) in memory_types(b).items():
            b.input(f"memory.{name}", kind, dimensions)
        return StepInputs(packing, parents, *(b.input(name, INT64, ["active"]) for name in ("lines", "position")))


def attend_to_source(b: Builder, layer: int, rows: str, step: StepInputs) -> str:
    seen = (b.op("Gather", f"memory.{part}", step.lines) for part in (f"keys.{layer}", f"values.{layer}", "mask"))
    return attend(b, f"decoder.{layer}.cross", rows, step.packing, *seen)


def finish_decoder(b: Builder, probabilities: str) -> onnx.ModelProto:
    b.output("probabilities", probabilities, FLOAT, ["rows", b.shape.target_vocabulary])
    if b.precision == "float16":
        count = min(LIKELIEST, b.shape.target_vocabulary)
        values, tokens = b.op_with_outputs(2, "TopK", probabilities, b.constant([count]))
        b.output("likeliest.probabilities", values, FLOAT, ["rows", count])
        b.output("likeliest.tokens", tokens, INT64, ["rows", count])
    return b.model("decoder")


def decoder_graph(b: Builder) -> onnx.ModelProto:
    step, furthest = StepInputs.of(b), b.constant(FURTHEST_POSITION)
    place = b.embed("positions", b.op("Min", step.position, furthest))
    if b.shape.task == "song":
        for name, limit in (("remaining", furthest), ("until_rest", b.constant(FURTHEST_REST))):
            place = b.op("Add", place, b.embed(name, b.op("Min", b.input(name, INT64, ["active"]), limit)))
    previous = b.embed("characters", step.packing.ids, transposed=True)
    rows = b.op("Add", previous, b.op("Gather", place, step.packing.group))
    rows = b.op("Mul", rows, b.constant(b.shape.width**0.5, b.real))
    for layer in range(b.shape.decoder_layers):
        name = f"decoder.{layer}"
        rows = b.op("Add", rows, attend_to_past(b, layer, b.norm(f"{name}.attention_norm", rows), step.parents))
        rows = b.op("Add", rows, attend_to_source(b, layer, b.norm(f"{name}.cross_norm", rows), step))
        widened = b.linear(f"{name}.widen", b.norm(f"{name}.feed_norm", rows))
        rows = b.op("Add", rows, b.linear(f"{name}.narrow", b.activate("relu", widened)))
    rows = b.norm("final_norm", rows)
    probabilities = b.op("Softmax", b.to_float(b.linear("characters", rows)))
    return finish_decoder(b, boost(b, probabilities, rows, step.packing, step.lines))
