"""Builds an ONNX graph over stored weights, in any precision."""

import json
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy

import onnx
from onnx import TensorProto, helper, numpy_helper

from .model_folder import WEIGHTS
from .network import NORM_EPSILON, Shape

Precision = Literal["int8", "float16", "float32"]
Ranges = dict[str, tuple[float, float]]

OPSET = 23
IR_VERSION = 11
STORED_TYPES = {"I8": TensorProto.INT8, "I16": TensorProto.INT16, "F16": TensorProto.FLOAT16, "F32": TensorProto.FLOAT}


@dataclass(frozen=True)
class Packing:
    """The graph's counterpart of batch.Layout, derived from a grid of ids in which -1 is padding."""

    ids: str
    filled: str
    grid: str
    cells: str
    group: str
    place: str


class Builder:
    def __init__(self, weights: Path, shape: Shape, precision: Precision, ranges: Ranges) -> None:
        self.weights, self.shape, self.precision, self.ranges = weights, shape, precision, ranges
        self.real = TensorProto.FLOAT16 if precision == "float16" else TensorProto.FLOAT
        with weights.open("rb") as file:
            (size,) = struct.unpack("<Q", file.read(8))
            self.header, self.data_start = json.loads(file.read(size)), 8 + size
        self.nodes: dict[str, onnx.NodeProto] = {}
        self.constants: dict[str, TensorProto] = {}
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []
        self.output_names: dict[str, str] = {}

    def op_with_outputs(self, count: int, kind: str, *inputs: str, **attributes: Any) -> list[str]:
        """Adds a node, unless the same one is already there."""
        key = repr((kind, inputs, attributes))
        if key not in self.nodes:
            outputs = [f"{kind}{len(self.nodes)}.{index}" for index in range(count)]
            self.nodes[key] = helper.make_node(kind, inputs, outputs, **attributes)
        return list(self.nodes[key].output)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.op_with_outputs(1, kind, *inputs, **attributes)[0]

    def constant(self, value: Any, kind: int = TensorProto.INT64, name: str = "") -> str:
        name = name or f"{value}:{kind}"
        self.constants[name] = numpy_helper.from_array(numpy.array(value, helper.tensor_dtype_to_np_dtype(kind)), name)
        return name

    def stored(self, name: str) -> str:
        """Points into the safetensors file, so that no graph holds a copy."""
        entry = self.header[name]
        start, end = entry["data_offsets"]
        tensor = TensorProto(name=name, data_type=STORED_TYPES[entry["dtype"]], dims=entry["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        where = {"location": self.weights.name, "offset": self.data_start + start, "length": end - start}
        for key, value in where.items():
            tensor.external_data.add(key=key, value=str(value))
        self.constants[name] = tensor
        return name

    def input(self, name: str, kind: int, dimensions: list[str | int]) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, dimensions))
        return name

    def output(self, name: str, value: str, kind: int, dimensions: list[str | int]) -> None:
        self.output_names[value] = name
        self.outputs.append(helper.make_tensor_value_info(name, kind, dimensions))

    def model(self, name: str) -> onnx.ModelProto:
        # Renamed, since an Identity node would copy each output.
        for values in (values for node in self.nodes.values() for values in (node.input, node.output)):
            values[:] = [self.output_names.get(value, value) for value in values]
        graph = helper.make_graph(
            list(self.nodes.values()), name, self.inputs, self.outputs, [*self.constants.values()]
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="cantabile-train")

    def to_real(self, value: str) -> str:
        return self.op("Cast", value, to=self.real) if self.precision == "float16" else value

    def to_float(self, value: str) -> str:
        return self.op("Cast", value, to=TensorProto.FLOAT)

    def reshape(self, value: str, *dimensions: int) -> str:
        return self.op("Reshape", value, self.constant(list(dimensions)))

    def packing(self, ids: str) -> Packing:
        filled = self.op("GreaterOrEqual", ids, self.constant(0))
        flat = self.reshape(filled, -1)
        cells = self.reshape(self.op("NonZero", flat), -1)
        counted = self.op("CumSum", self.op("Cast", flat, to=TensorProto.INT64), self.constant(0))
        grid = self.op("Reshape", self.op("Sub", counted, self.constant(1)), self.op("Shape", ids))
        breadth = self.op("Shape", ids, start=1)
        packed = self.op("Gather", self.reshape(ids, -1), cells)
        return Packing(packed, filled, grid, cells, self.op("Div", cells, breadth), self.op("Mod", cells, breadth))

    def embed(self, name: str, ids: str, transposed: bool = False) -> str:
        table = self.stored(f"{name}.weight")
        rows = self.op("Gather", self.op("Transpose", table) if transposed else table, ids)
        if f"{name}.weight_scale" not in self.header:
            return self.to_real(rows)
        scales = self.op("Gather", self.reshape(self.stored(f"{name}.weight_scale"), -1, 1), ids)
        return self.to_real(self.op("Mul", self.to_float(rows), scales))

    def norm(self, name: str, rows: str) -> str:
        weight, bias = (self.to_real(self.stored(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.op("LayerNormalization", rows, weight, bias, epsilon=NORM_EPSILON)

    def activate(self, kind: str, rows: str) -> str:
        if kind == "relu":
            # Rounding to int8 from zero upward is itself a ReLU.
            return rows if self.precision == "int8" else self.op("Relu", rows)
        return self.op("Gelu", rows) if kind == "gelu" else self.op("Mul", rows, self.op("Sigmoid", rows))

    def linear(self, name: str, rows: str) -> str:
        if f"{name}.weight_scale" not in self.header:
            return self.op("Gemm", rows, *(self.to_real(self.stored(f"{name}.{part}")) for part in ("weight", "bias")))
        weight, scale, bias = (self.stored(f"{name}.{part}") for part in ("weight", "weight_scale", "bias"))
        if self.precision != "int8":
            # Folded into constants when the session loads.
            return self.op("Gemm", rows, self.to_real(self.op("Mul", self.to_float(weight), scale)), self.to_real(bias))
        # A fixed range, since one taken from the input would make a row depend on its batch-mates.
        low, high = self.ranges[name]
        step = self.constant((high - low) / 255, TensorProto.FLOAT)
        zero = self.constant(round(-low * 255 / (high - low)), TensorProto.UINT8)
        rounded = self.op("QuantizeLinear", rows, step, zero)
        return self.op("MatMulIntegerToFloat", rounded, weight, step, scale, zero, "", bias, domain="com.microsoft")


def save_graphs(
    folder: Path, shape: Shape, precision: Precision, ranges: Ranges, *builds: Callable[[Builder], onnx.ModelProto]
) -> dict[str, str]:
    """The file of each graph, by the graph's name."""
    files = {}
    for model in (build(Builder(folder / WEIGHTS, shape, precision, ranges)) for build in builds):
        files[model.graph.name] = f"{model.graph.name}.{precision}.onnx"
        (folder / files[model.graph.name]).write_bytes(model.SerializeToString())
    return files
