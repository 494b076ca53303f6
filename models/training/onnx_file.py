"""Writing the network as model.onnx, and reading its weights back.

The graph is written out rather than traced, because it carries its state between calls. Its
initialisers are the torch weights under their torch names; onnxruntime folds the reshuffling at load.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from models.recognition.features import CHANNELS, FEATURE_COUNT, FEATURE_JOINTS
from models.recognition.model_files import read_model_file
from models.recognition.network import CHUNK_FRAMES
from models.training.torch_network import GestureNetwork, Shape
from recorder.data.labels.postures import POSTURES
from recorder.errors import InputError

EARLY_LAYERS = ("glance", "early")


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
        units, states = weights["first_onward_weight_hh_l0"].shape[1], len(weights["states_bias"])
        network = GestureNetwork(Shape(units, states, has_postures="postures_bias" in weights))
        # A network of format 1 has no early output, and gets an untrained one.
        weights = {_onnx_name(k): v for k, v in network.state_dict().items() if k.startswith(EARLY_LAYERS)} | weights
        network.load_state_dict({name: weights[_onnx_name(name)] for name in network.state_dict()})
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path} lacks the named weights that `smglive train` writes: {error}") from error
    return network


def _onnx_name(torch_name: str) -> str:
    return torch_name.replace(".", "_")


def _graph_text(shape: Shape) -> str:
    def states(prefix: str) -> str:
        return f"float[{CHUNK_FRAMES}, {shape.units}] {prefix}onward_chunk, " + ", ".join(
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
        "flat_backward": [-1, shape.backward_units],
        "flat_onward": [-1, shape.units],
        "window_row": [-1, 1, 2 * CHUNK_FRAMES],
    }
    posture_output = f"float[frames, {len(POSTURES)}] posture_posteriors," if shape.has_postures else ""
    posture_nodes = f"{_linear('postures', 'condensed')} posture_posteriors = Softmax <axis = 1> (postures)"
    return f"""
        <ir_version: 8, opset_import: ["": 17], producer_name: "smglive">
        gestures (float[frames, {FEATURE_COUNT}] features, {states("")})
            => (float[frames, {shape.states}] posteriors, float[frames, {shape.classes_and_rest}] early_posteriors,
                {posture_output} {states("next_")})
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

            {_windows("first", "embedded")}
            {_onward("first", "embedded", shape)}
            {_one_chunk_later("onward", "first_onward")}
            {_both_ways("first", "first_delayed", "onward_delayed", shape)}

            {_windows("second", "first")}
            scored = Mul(second_windows, second_attention_weight)
            scores = ReduceSum(scored, two)
            score_row = Reshape(scores, window_row)
            shares = Softmax <axis = 2> (score_row)
            context = MatMul(shares, second_windows)
            in_context = Add(second_chunks, context)
            second_attended = Reshape(in_context, flat)
            {_onward("second", "second_attended", shape)}
            {_both_ways("second", "second_attended", "second_onward", shape)}

            {_linear("dense", "second")}
            condensed = Relu(dense)
            {_linear("states", "condensed")}
            posteriors = Softmax <axis = 1> (states)
            {posture_nodes if shape.has_postures else ""}

            so_far = Concat <axis = 1> (embedded, first_onward)
            {_linear("glance", "so_far")}
            glanced = Relu(glance)
            {_linear("early", "glanced")}
            early_posteriors = Softmax <axis = 1> (early)
        }}
    """


def _linear(name: str, source: str) -> str:
    return f"{name} = Gemm <transB = 1> ({source}, {name}_weight, {name}_bias)"


def _one_chunk_later(name: str, source: str) -> str:
    return f"""
        @_joined = Concat <axis = 0> (@_chunk, {source})
        next_@_chunk = Slice(@_joined, minus_chunk, end, zero)
        @_delayed = Slice(@_joined, zero, minus_chunk, zero)
    """.replace("@", name)


def _windows(name: str, source: str) -> str:
    return f"""
        {_one_chunk_later("@", source)}
        @_chunks = Reshape(@_delayed, by_chunk)
        @_ahead = Reshape({source}, by_chunk)
        @_windows = Concat <axis = 1> (@_chunks, @_ahead)
    """.replace("@", name)


def _onward(name: str, source: str, shape: Shape) -> str:
    return f"""
        @_sequence = Reshape({source}, sequence)
        {_lstm_weights("@_onward", shape.units)}
        @_onward_steps, next_@_h, next_@_c = LSTM <hidden_size = {shape.units}> (
            @_sequence, @_onward_ih, @_onward_hh, @_onward_b, , @_h, @_c)
        @_onward = Reshape(@_onward_steps, flat_onward)
    """.replace("@", name)


def _both_ways(name: str, own: str, onward: str, shape: Shape) -> str:
    return f"""
        @_by_step = Transpose <perm = [1, 0, 2]> (@_windows)
        {_lstm_weights("@_backward", shape.backward_units)}
        @_backward_steps = LSTM <hidden_size = {shape.backward_units}, direction = "reverse"> (
            @_by_step, @_backward_ih, @_backward_hh, @_backward_b)
        @_kept = Slice(@_backward_steps, zero, chunk, zero)
        @_kept_steps = Squeeze(@_kept, one)
        @_backward_chunks = Transpose <perm = [1, 0, 2]> (@_kept_steps)
        @_backward = Reshape(@_backward_chunks, flat_backward)
        @_both = Concat <axis = 1> ({onward}, @_backward)
        @ = Add({own}, @_both)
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
