"""The network as model.onnx, and back.

The graph is written out rather than traced, because it carries its state between calls. Its
initialisers are the torch weights under their torch names; onnxruntime folds the reshuffling at load.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from models.recognition.features import CHANNELS, FEATURE_COUNT, FEATURE_JOINTS
from models.recognition.network import CHUNK_FRAMES
from models.recognition.runtime import read_model_file
from models.training.torch_network import GestureNetwork, Shape
from recorder.errors import InputError


def to_onnx(network: GestureNetwork) -> bytes:
    model = onnx.parser.parse_model(_graph_text(network.shape))
    model.graph.initializer.extend(
        numpy_helper.from_array(weight.cpu().numpy(), _onnx_name(name)) for name, weight in network.state_dict().items()
    )
    onnx.checker.check_model(model)
    serialised: bytes = model.SerializeToString()
    return serialised


def from_onnx(path: Path) -> GestureNetwork:
    tensors = onnx.load_model_from_string(read_model_file(path)).graph.initializer
    if any(tensor.external_data for tensor in tensors):
        raise InputError(f"{path} keeps its weights in other files.")
    weights = {tensor.name: torch.from_numpy(np.array(numpy_helper.to_array(tensor))) for tensor in tensors}
    try:
        network = GestureNetwork(Shape(weights["first_onward_weight_hh_l0"].shape[1], len(weights["states_bias"])))
        network.load_state_dict({name: weights[_onnx_name(name)] for name in network.state_dict()})
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path} lacks the named weights that `smglive train` writes: {error}") from error
    return network


def _onnx_name(torch_name: str) -> str:
    return torch_name.replace(".", "_")


def _graph_text(shape: Shape) -> str:
    def states(prefix: str) -> str:
        return ", ".join(
            f"float[{CHUNK_FRAMES}, {shape.width}] {prefix}{layer}_chunk, "
            f"float[1, 1, {shape.units}] {prefix}{layer}_h, float[1, 1, {shape.units}] {prefix}{layer}_c"
            for layer in ("first", "second")
        )

    constants = {
        "zero": [0],
        "one": [1],
        "two": [2],
        "chunk": [CHUNK_FRAMES],
        "minus_chunk": [-CHUNK_FRAMES],
        "end": [2**62],
        "gate_order": [0, 3, 1, 2],  # torch has input, forget, cell, output; ONNX input, output, forget, cell.
        "by_gate": [4, -1],
        "one_row": [1, -1],
        "by_joint": [-1, FEATURE_JOINTS, CHANNELS],
        "per_joint": [-1, FEATURE_JOINTS, 1],
        "flat_features": [-1, FEATURE_COUNT],
        "by_chunk": [-1, CHUNK_FRAMES, shape.width],
        "sequence": [-1, 1, shape.width],
        "flat": [-1, shape.width],
        "window_row": [-1, 1, 2 * CHUNK_FRAMES],
    }
    return f"""
        <ir_version: 8, opset_import: ["": 17], producer_name: "smglive">
        gestures (float[frames, {FEATURE_COUNT}] features, {states("")})
            => (float[frames, {shape.states}] posteriors, {states("next_")})
        {{
            {" ".join(f"{name} = Constant <value_ints = {value}> ()" for name, value in constants.items())}
            centred = Sub(features, centre)
            {_linear("survey", "centred")}
            surveyed = Relu(survey)
            {_linear("joint_attention", "surveyed")}
            joint_weights = Sigmoid(joint_attention)
            joint_column = Reshape(joint_weights, per_joint)
            joints = Reshape(centred, by_joint)
            weighted_joints = Mul(joints, joint_column)
            attended = Reshape(weighted_joints, flat_features)
            {_linear("embed", "attended")}
            embedded = Relu(embed)
            {_layer("first", "embedded", shape, temporal_attention=False)}
            {_layer("second", "first", shape, temporal_attention=True)}
            {_linear("dense", "second")}
            condensed = Relu(dense)
            {_linear("states", "condensed")}
            posteriors = Softmax <axis = 1> (states)
        }}
    """


def _linear(name: str, source: str) -> str:
    return f"{name} = Gemm <transB = 1> ({source}, {name}_weight, {name}_bias)"


def _layer(name: str, source: str, shape: Shape, *, temporal_attention: bool) -> str:
    attention = """
        @_scored = Mul(@_windows, @_attention_weight)
        @_scores = ReduceSum(@_scored, two)
        @_score_row = Reshape(@_scores, window_row)
        @_shares = Softmax <axis = 2> (@_score_row)
        @_context = MatMul(@_shares, @_windows)
        @_attended = Add(@_chunks, @_context)
        """
    own = "@_attended" if temporal_attention else "@_chunks"
    return f"""
        @_joined = Concat <axis = 0> (@_chunk, {source})
        next_@_chunk = Slice(@_joined, minus_chunk, end, zero)
        @_delayed = Slice(@_joined, zero, minus_chunk, zero)
        @_chunks = Reshape(@_delayed, by_chunk)
        @_ahead = Reshape({source}, by_chunk)
        @_windows = Concat <axis = 1> (@_chunks, @_ahead)
        {attention if temporal_attention else ""}
        @_sequence = Reshape({own}, sequence)
        {_lstm_weights("@_onward", shape.units)}
        @_onward, next_@_h, next_@_c = LSTM <hidden_size = {shape.units}> (
            @_sequence, @_onward_ih, @_onward_hh, @_onward_b, , @_h, @_c)
        @_onward_chunks_shape = Constant <value_ints = [-1, {CHUNK_FRAMES}, {shape.units}]> ()
        @_onward_chunks = Reshape(@_onward, @_onward_chunks_shape)

        @_by_step = Transpose <perm = [1, 0, 2]> (@_windows)
        {_lstm_weights("@_backward", shape.backward_units)}
        @_backward = LSTM <hidden_size = {shape.backward_units}, direction = "reverse"> (
            @_by_step, @_backward_ih, @_backward_hh, @_backward_b)
        @_kept = Slice(@_backward, zero, chunk, zero)
        @_kept_steps = Squeeze(@_kept, one)
        @_backward_chunks = Transpose <perm = [1, 0, 2]> (@_kept_steps)

        @_both = Concat <axis = 2> (@_onward_chunks, @_backward_chunks)
        @_sum = Add({own}, @_both)
        @ = Reshape(@_sum, flat)
    """.replace("@", name)


def _lstm_weights(name: str, units: int) -> str:
    def reordered(weight: str, result: str, result_shape: str) -> str:
        return f"""
            {result}_gates = Reshape({name}_{weight}_l0, by_gate)
            {result}_ordered = Gather({result}_gates, gate_order)
            {result} = Reshape({result}_ordered, {result_shape})
        """

    return f"""
        {name}_matrix = Constant <value_ints = [1, {4 * units}, -1]> ()
        {reordered("weight_ih", f"{name}_ih", f"{name}_matrix")}
        {reordered("weight_hh", f"{name}_hh", f"{name}_matrix")}
        {reordered("bias_ih", f"{name}_input_b", "one_row")}
        {reordered("bias_hh", f"{name}_hidden_b", "one_row")}
        {name}_b = Concat <axis = 1> ({name}_input_b, {name}_hidden_b)
    """
