"""Streaming the ONNX BiLSTM.

The network reads whole chunks of frames. In each of its two layers the forward LSTM carries its state
on, and the backward LSTM reads back from the end of the next chunk, so answers come two chunks late.
"""

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

CHUNK_FRAMES = 6
LAYERS = 2
DELAY_FRAMES = LAYERS * CHUNK_FRAMES


class NetworkStream:
    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        self._state = {state.name: np.zeros(state.shape, np.float32) for state in session.get_inputs()[1:]}
        self._outputs = ["posteriors", *(f"next_{name}" for name in self._state)]
        self._warm_up_frames = DELAY_FRAMES

    def push(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """The next `posteriors[frame, state]`, for features that fill whole chunks."""
        outputs: list[NDArray[np.float32]] = self._session.run(self._outputs, {"features": features, **self._state})
        self._state = dict(zip(self._state, outputs[1:], strict=True))
        skipped = min(self._warm_up_frames, len(features))
        self._warm_up_frames -= skipped
        return outputs[0][skipped:]
