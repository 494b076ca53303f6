"""Converting BlazePose's TensorFlow Lite networks to ONNX, in which the body's runs nearly twice as fast.

Only the operators of those networks are known. TensorFlow Lite keeps a picture's channels last and ONNX keeps them
first, so every 4-D tensor, the input and outputs included, is (batch, channels, height, width) here.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import tflite  # type: ignore[import-untyped]
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_CHANNELS_FIRST = [0, 3, 1, 2]
_DTYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_INDEX_VECTORS = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}
_OPTIONS = {
    "ADD": tflite.AddOptions,
    "CONV_2D": tflite.Conv2DOptions,
    "DEPTHWISE_CONV_2D": tflite.DepthwiseConv2DOptions,
    "DEPTH_TO_SPACE": tflite.DepthToSpaceOptions,
    "FULLY_CONNECTED": tflite.FullyConnectedOptions,
    "MAX_POOL_2D": tflite.Pool2DOptions,
    "RESIZE_BILINEAR": tflite.ResizeBilinearOptions,
}


def to_onnx(flatbuffer: bytes, outputs: Sequence[str]) -> bytes:
    """Return a TensorFlow Lite network as ONNX, with only the layers that the named outputs need."""
    return _Converter(flatbuffer).convert(outputs)


class _Converter:
    def __init__(self, flatbuffer: bytes) -> None:
        self._model = tflite.Model.GetRootAs(flatbuffer)
        self._graph = self._model.Subgraphs(0)
        operators = map(self._graph.Operators, range(self._graph.OperatorsLength()))
        self._producers = {operator.Outputs(0): operator for operator in operators}
        self._names = {self._graph.Inputs(0): "picture"}
        self._nodes: list[onnx.NodeProto] = []

    def convert(self, outputs: Sequence[str]) -> bytes:
        def declared(name: str, tensor: int) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, self._shape(tensor))

        tensors = {self._graph.Tensors(index).Name().decode(): index for index in self._producers}
        results = [declared(self._computed(tensors[name]), tensors[name]) for name in outputs]
        graph = helper.make_graph(self._nodes, "blazepose", [declared("picture", self._graph.Inputs(0))], results)
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        serialised: bytes = model.SerializeToString()
        return serialised

    def _shape(self, tensor: int) -> list[int]:
        shape: list[int] = self._graph.Tensors(tensor).ShapeAsNumpy().tolist()
        return [shape[axis] for axis in _CHANNELS_FIRST] if len(shape) == 4 else shape

    def _weights(self, index: int) -> NDArray[Any]:
        """Return a constant tensor, dense and in full precision."""
        if index in self._producers:  # DEQUANTIZE or DENSIFY.
            return self._weights(self._producers[index].Inputs(0)).astype(np.float32)
        tensor = self._graph.Tensors(index)
        values: NDArray[Any] = self._model.Buffers(tensor.Buffer()).DataAsNumpy().view(_DTYPES[tensor.Type()])
        if tensor.Sparsity():
            return _dense(values, tensor.Sparsity(), tensor.ShapeAsNumpy())
        return values.reshape(tensor.ShapeAsNumpy())

    def _node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        names = [
            one if isinstance(one, str) else self._node("Constant", value=numpy_helper.from_array(one))
            for one in inputs
        ]
        name = f"t{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def _computed(self, tensor: int) -> str:
        """Return the ONNX name of a tensor, after adding whichever nodes it still needs."""
        if tensor not in self._names:
            operator = self._producers[tensor]
            kind = tflite.opcode2name(self._model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            options: Any = _table(_OPTIONS[kind], operator.BuiltinOptions()) if kind in _OPTIONS else None
            inputs = operator.InputsAsNumpy().tolist()
            name = self._layer(kind, options, self._computed(inputs[0]), inputs, self._shape(tensor))
            activation = options.FusedActivationFunction() if hasattr(options, "FusedActivationFunction") else 0
            if activation == tflite.ActivationFunctionType.RELU:
                name = self._node("Relu", name)
            elif activation == tflite.ActivationFunctionType.RELU6:
                name = self._node("Clip", name, np.array(0, np.float32), np.array(6, np.float32))
            self._names[tensor] = name
        return self._names[tensor]

    def _layer(self, kind: str, options: Any, x: str, inputs: list[int], shape: list[int]) -> str:
        """Add the nodes of one operator, whose first input is `x` and whose output has the given shape."""

        def window(size: Sequence[int]) -> dict[str, Any]:
            strides = [options.StrideH(), options.StrideW()]
            spare = (np.array(shape[2:]) - 1) * strides + size - self._shape(inputs[0])[2:]
            pads = spare.clip(0)
            return {"kernel_shape": size, "strides": strides, "pads": [*(pads // 2), *(pads - pads // 2)]}

        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                kernel = self._weights(inputs[1]).transpose(_CHANNELS_FIRST if kind == "CONV_2D" else (3, 0, 1, 2))
                groups = 1 if kind == "CONV_2D" else len(kernel)
                return self._node("Conv", x, kernel, self._weights(inputs[2]), group=groups, **window(kernel.shape[2:]))
            case "MAX_POOL_2D":
                return self._node("MaxPool", x, **window([options.FilterHeight(), options.FilterWidth()]))
            case "FULLY_CONNECTED":
                return self._node("Gemm", x, self._weights(inputs[1]), self._weights(inputs[2]), transB=1)
            case "ADD":
                return self._node("Add", x, self._computed(inputs[1]))
            case "CONCATENATION":
                return self._node("Concat", *map(self._computed, inputs), axis=1)
            case "LOGISTIC":
                return self._node("Sigmoid", x)
            case "PRELU":
                return self._node("PRelu", x, self._weights(inputs[1]).reshape(-1, 1, 1))
            case "MEAN":
                return self._node("Flatten", self._node("GlobalAveragePool", x))
            case "PAD":
                return self._node("Pad", x, self._weights(inputs[1])[_CHANNELS_FIRST].T.ravel().astype(np.int64))
            case "STRIDED_SLICE":
                starts = self._weights(inputs[1])[_CHANNELS_FIRST].astype(np.int64)
                return self._node("Slice", x, starts, starts + shape)
            case "RESHAPE":
                channels_last = self._node("Transpose", x, perm=[0, 2, 3, 1])
                return self._node("Reshape", channels_last, np.array(shape, np.int64))
            case "DEPTH_TO_SPACE":
                return self._node("DepthToSpace", x, blocksize=options.BlockSize())
            case "RESIZE_BILINEAR":
                grid = "half_pixel" if options.HalfPixelCenters() else "asymmetric"
                sizes = np.array(shape, np.int64)
                return self._node("Resize", x, "", "", sizes, mode="linear", coordinate_transformation_mode=grid)
        raise NotImplementedError(f"The operator {kind} is in none of BlazePose's networks.")


def _table(kind: Any, table: Any) -> Any:
    """Return a flatbuffer's untyped table as the given kind."""
    typed = kind()
    typed.Init(table.Bytes, table.Pos)
    return typed


def _dense(values: NDArray[Any], sparsity: Any, shape: NDArray[np.int32]) -> NDArray[Any]:
    """Return a tensor whose last axis was stored as compressed sparse rows."""
    last = sparsity.DimMetadata(len(shape) - 1)
    starts = _table(_INDEX_VECTORS[last.ArraySegmentsType()], last.ArraySegments()).ValuesAsNumpy()
    columns = _table(_INDEX_VECTORS[last.ArrayIndicesType()], last.ArrayIndices()).ValuesAsNumpy()
    dense = np.zeros((len(starts) - 1, shape[-1]), values.dtype)
    dense[np.repeat(np.arange(len(dense)), np.diff(starts)), columns] = values
    return dense.reshape(shape)
