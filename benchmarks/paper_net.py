"""A network of the paper's size, with random weights: the yardstick for the live path."""

from pathlib import Path

import numpy as np
import onnx

from models.recognition.runtime import open_session

FRAMES, FEATURES, STATES = 5, 525, 86
_SHAPES = {
    "w1": (2, 3 * 2000, FEATURES),
    "r1": (2, 3 * 2000, 2000),
    "w2": (2, 3 * 1000, 4000),
    "r2": (2, 3 * 1000, 1000),
    "dense": (2000, 1000),
    "out": (1000, STATES),
}
_GRAPH = f"""
    <ir_version: 8, opset_import: ["": 17]>
    paper (float[{FRAMES}, 1, {FEATURES}] window) => (float[1, {STATES}] posteriors) {{
        first = GRU <hidden_size = 2000, direction = "bidirectional", linear_before_reset = 1> (window, w1, r1)
        sequence_shape = Constant <value_ints = [{FRAMES}, 1, 4000]> ()
        sequence = Reshape(first, sequence_shape)
        all, last = GRU <hidden_size = 1000, direction = "bidirectional", linear_before_reset = 1> (sequence, w2, r2)
        row = Flatten <axis = 0> (last)
        condensed = MatMul(row, dense)
        activated = Sigmoid(condensed)
        logits = MatMul(activated, out)
        posteriors = Softmax(logits)
    }}
"""


def paper_network():
    """A function that answers for one frame, and the number of weights."""
    random, model = np.random.default_rng(0), onnx.parser.parse_model(_GRAPH)
    for name, shape in _SHAPES.items():
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(0.01 * random.standard_normal(shape, np.float32), name)
        )
    session = open_session(model.SerializeToString(), Path("paper network"))
    window = random.standard_normal((FRAMES, 1, FEATURES), np.float32)
    return lambda: session.run(None, {"window": window}), sum(int(np.prod(shape)) for shape in _SHAPES.values())
