"""The encoder and the decoder step as ONNX graphs. docs/models.md states their contract."""

import onnx
from onnx import TensorProto

from .batch import FURTHEST_REST
from .builder import Builder, Packing
from .lexicon import SLOTS, WORD_END
from .network import FURTHEST_POSITION, LARGEST_BOOST, POINTER_WIDTH

Dimensions = list[str | int]

INT32, INT64, FLOAT = TensorProto.INT32, TensorProto.INT64, TensorProto.FLOAT
# Within float16, and enough to make a softmax weight exactly zero.
UNSEEN = -1e4


def memory_types(b: Builder) -> dict[str, tuple[int, Dimensions]]:
    """What the encoder works out once a line, for every step to read."""
    heads, head_width = b.shape.heads, b.shape.width // b.shape.heads
    types: dict[str, tuple[int, Dimensions]] = {
        "mask": (b.real, ["lines", 1, 1, "source"]),
        "pointer_keys": (b.real, ["lines", POINTER_WIDTH, "source"]),
        "characters": (INT32, ["lines", "source", SLOTS]),
        "followers": (INT32, ["lines", "source", SLOTS]),
        "priors": (FLOAT, ["lines", "source", SLOTS]),
    }
    for layer in range(b.shape.decoder_layers):
        types[f"keys.{layer}"] = (b.real, ["lines", heads, head_width, "source"])
        types[f"values.{layer}"] = (b.real, ["lines", heads, "source", head_width])
    return types


def by_head(b: Builder, rows: str, packing: Packing, keys: bool = False) -> str:
    padded = b.reshape(b.op("Gather", rows, packing.grid), 0, 0, b.shape.heads, -1)
    return b.op("Transpose", padded, perm=[0, 2, 3, 1] if keys else [0, 2, 1, 3])


def scaled_product(b: Builder, queries: str, keys: str, width: int, turned: bool = False) -> str:
    return b.op("FusedMatMul", queries, keys, alpha=width**-0.5, transB=int(turned), domain="com.microsoft")


def attend(b: Builder, name: str, rows: str, packing: Packing, keys: str, values: str, mask: str) -> str:
    queries = by_head(b, b.linear(f"{name}.query", rows), packing)
    scores = b.op("Add", scaled_product(b, queries, keys, b.shape.width // b.shape.heads), mask)
    mixed = b.op("Transpose", b.op("MatMul", b.op("Softmax", scores), values), perm=[0, 2, 1, 3])
    return b.linear(f"{name}.output", b.op("Gather", b.reshape(mixed, -1, b.shape.width), packing.cells))


def keys_and_values(b: Builder, name: str, rows: str, packing: Packing) -> tuple[str, str]:
    keys, values = b.linear(f"{name}.key", rows), b.linear(f"{name}.value", rows)
    return by_head(b, keys, packing, keys=True), by_head(b, values, packing)


def encoder_graph(b: Builder) -> onnx.ModelProto:
    tokens = b.input("tokens", INT64, ["lines", "source"])
    packing = b.packing(tokens)
    mask = b.op("Where", packing.filled, b.constant(0, b.real), b.constant(UNSEEN, b.real))
    memory = {"mask": b.op("Unsqueeze", mask, b.constant([1, 2]))}
    rows = b.norm(
        "source_norm", b.op("Add", b.embed("tokens", packing.ids), b.embed("source_positions", packing.place))
    )
    for name in (f"encoder.{layer}" for layer in range(b.shape.encoder_layers)):
        seen = keys_and_values(b, f"{name}.attention", rows, packing)
        attended = attend(b, f"{name}.attention", rows, packing, *seen, memory["mask"])
        rows = b.norm(f"{name}.attention_norm", b.op("Add", rows, attended))
        fed = b.linear(f"{name}.narrow", b.op("Gelu", b.linear(f"{name}.widen", rows)))
        rows = b.norm(f"{name}.feed_norm", b.op("Add", rows, fed))

    for layer in range(b.shape.decoder_layers):
        memory[f"keys.{layer}"], memory[f"values.{layer}"] = keys_and_values(b, f"decoder.{layer}.cross", rows, packing)
    pointer_keys = b.op("Gather", b.linear("pointer.key", rows), packing.grid)
    memory["pointer_keys"] = b.op("Transpose", pointer_keys, perm=[0, 2, 1])
    types = memory_types(b)
    # Padding reads token 0, a tag, whose priors are zero.
    known = b.op("Max", tokens, b.constant(0))
    for name in ("characters", "followers", "priors"):
        memory[name] = b.op("Gather", b.op("Cast", b.stored(f"pointer.{name}"), to=types[name][0]), known)
    for name, (kind, dimensions) in types.items():
        b.output(f"memory.{name}", memory[name], kind, dimensions)
    return b.model("encoder")


def attend_to_past(b: Builder, layer: int, rows: str, parents: str) -> str:
    name, heads, head_width = f"decoder.{layer}.attention", b.shape.heads, b.shape.width // b.shape.heads

    def project(part: str) -> str:
        return b.reshape(b.linear(f"{name}.{part}", rows), -1, heads, 1, head_width)

    def extended(part: str) -> str:
        past = b.input(f"past.{part}s.{layer}", b.real, ["parents", heads, "steps", head_width])
        present = b.op("Concat", b.op("Gather", past, parents), project(part), axis=2)
        b.output(f"present.{part}s.{layer}", present, b.real, ["rows", heads, "steps_after", head_width])
        return present

    weights = b.op("Softmax", scaled_product(b, project("query"), extended("key"), head_width, turned=True))
    return b.linear(f"{name}.output", b.reshape(b.op("MatMul", weights, extended("value")), -1, b.shape.width))


def boost(b: Builder, probabilities: str, rows: str, packing: Packing, lines: str) -> str:
    """network.Pointer, on probabilities, so that only the lexicon's few characters are touched."""
    queries = b.op("Gather", b.linear("pointer.query", rows), packing.grid)
    words = scaled_product(b, queries, b.op("Gather", "memory.pointer_keys", lines), POINTER_WIDTH)
    words = b.to_float(b.op("Gather", b.op("Flatten", words, axis=2), packing.cells))
    line = b.op("Gather", lines, packing.group)
    characters, followers, priors = (b.op("Gather", f"memory.{n}", line) for n in ("characters", "followers", "priors"))

    exponents = b.op("Unsqueeze", words, b.constant([2]))
    gates = b.reshape(b.to_float(b.linear("pointer.gates", rows)), -1, 2, 1)
    previous = b.reshape(b.op("Cast", packing.ids, to=INT32), -1, 1, 1)
    for gate, follower in enumerate((previous, b.constant(WORD_END, INT32))):
        applies = b.to_float(b.op("Equal", followers, follower))
        exponents = b.op("Add", exponents, b.op("Mul", applies, b.op("Gather", gates, b.constant([gate]), axis=1)))
    boosts = b.op("Mul", b.op("Exp", b.op("Clip", exponents, "", b.constant(LARGEST_BOOST, FLOAT))), priors)

    characters = b.op("Flatten", characters)
    gains = b.op("Mul", b.op("GatherElements", probabilities, characters, axis=1), b.op("Flatten", boosts))
    total = b.op("Add", b.op("ReduceSum", gains, b.constant([1])), b.constant(1, FLOAT))
    return b.op("Div", b.op("ScatterElements", probabilities, characters, gains, axis=1, reduction="add"), total)


def decoder_graph(b: Builder) -> onnx.ModelProto:
    packing = b.packing(b.input("tokens", INT64, ["active", "beams"]))
    parents = b.input("parents", INT64, ["rows"])
    lines, position, remaining, until_rest = (
        b.input(name, INT64, ["active"]) for name in ("lines", "position", "remaining", "until_rest")
    )
    for name, (kind, dimensions) in memory_types(b).items():
        b.input(f"memory.{name}", kind, dimensions)

    furthest = b.constant(FURTHEST_POSITION)
    place = b.op(
        "Sum",
        b.embed("positions", b.op("Min", position, furthest)),
        b.embed("remaining", b.op("Min", remaining, furthest)),
        b.embed("until_rest", b.op("Min", until_rest, b.constant(FURTHEST_REST))),
    )
    rows = b.op("Add", b.embed("characters", packing.ids, transposed=True), b.op("Gather", place, packing.group))
    rows = b.op("Mul", rows, b.constant(b.shape.width**0.5, b.real))
    for layer in range(b.shape.decoder_layers):
        name = f"decoder.{layer}"
        rows = b.op("Add", rows, attend_to_past(b, layer, b.norm(f"{name}.attention_norm", rows), parents))
        seen = (b.op("Gather", f"memory.{part}", lines) for part in (f"keys.{layer}", f"values.{layer}", "mask"))
        rows = b.op("Add", rows, attend(b, f"{name}.cross", b.norm(f"{name}.cross_norm", rows), packing, *seen))
        widened = b.linear(f"{name}.widen", b.norm(f"{name}.feed_norm", rows))
        # Rounding to int8 from zero upward is itself a ReLU.
        rows = b.op(
            "Add", rows, b.linear(f"{name}.narrow", widened if b.precision == "int8" else b.op("Relu", widened))
        )
    rows = b.norm("final_norm", rows)
    probabilities = b.op("Softmax", b.to_float(b.linear("characters", rows)))
    b.output("probabilities", boost(b, probabilities, rows, packing, lines), FLOAT, ["rows", b.shape.target_vocabulary])
    return b.model("decoder")
