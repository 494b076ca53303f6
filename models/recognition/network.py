"""Streaming the ONNX BiLSTM.

The network reads whole chunks of frames. In each of its two layers the forward LSTM carries its state
on, and the backward LSTM reads back from the end of the next chunk, so answers come two chunks late.
The early output reads only the first forward LSTM, and so answers for each frame as it comes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

CHUNK_FRAMES = 6
LAYERS = 2
DELAY_FRAMES = LAYERS * CHUNK_FRAMES

_EARLY, POSTURES_OUTPUT = "early_posteriors", "posture_posteriors"


class NetworkOutput(NamedTuple):
    """Posteriors for the same consecutive frames. An output that the network lacks is None."""

    states: NDArray[np.float32]  # [frame, state]
    early: NDArray[np.float32] | None  # [frame, class or rest]
    postures: NDArray[np.float32] | None  # [frame, posture]


class NetworkStream:
    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        self._state = {state.name: np.zeros(state.shape, np.float32) for state in session.get_inputs()[1:]}
        self._outputs = [output.name for output in session.get_outputs()]
        self._warm_up_frames = DELAY_FRAMES
        self._early: list[NDArray[np.float32]] = []  # Of the frames whose other answers are still to come.

    @property
    def answers_early(self) -> bool:
        return _EARLY in self._outputs

    def push(self, features: NDArray[np.float32]) -> NetworkOutput:
        """Return the next posteriors, for features that fill whole chunks."""
        outputs = dict(zip(self._outputs, self._run(self._outputs, features), strict=True))
        self._state = {name: outputs[f"next_{name}"] for name in self._state}
        skipped = min(self._warm_up_frames, len(features))
        self._warm_up_frames -= skipped
        states, early = outputs["posteriors"][skipped:], None
        if self.answers_early:
            known = np.concatenate([*self._early, outputs[_EARLY]])
            early, self._early = known[: len(states)], [known[len(states) :]]
        return NetworkOutput(states, early, outputs[POSTURES_OUTPUT][skipped:] if POSTURES_OUTPUT in outputs else None)

    def peek(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the early posteriors that `push` has yet to give, then those for `features`. Nothing is kept."""
        filling = np.zeros((CHUNK_FRAMES - len(features) % CHUNK_FRAMES, features.shape[1]), np.float32)
        newest = self._run([_EARLY], np.concatenate([features, filling]))[0]
        return np.concatenate([*self._early, newest[: len(features)]])

    def _run(self, names: list[str], features: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = self._session.run(names, {"features": features, **self._state})
        return outputs
