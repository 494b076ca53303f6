"""Joints' tracking states, as other recorders write them."""

import re

import numpy as np
from numpy.typing import NDArray

from recorder.data.skeleton import JointState
from recorder.files.loose_rows import Rows

_STATE_WORDS = {"nottracked": "0", "not_tracked": "0", "inferred": "1", "tracked": "2", "false": "0", "true": "1"}
_STATE_WORD = re.compile(rf"(?<=,) *(?:TrackingState[._])?({'|'.join(_STATE_WORDS)}) *(?=,|$)", re.I)


class StateReader:
    """A reader of the Kinect's 0, 1 and 2, a confidence from 0 to 1, or a flag either way round."""

    def __init__(self) -> None:
        self._best: float | None = None  # What the file gives a tracked joint.

    def __call__(self, values: NDArray[np.float64], is_seen: NDArray[np.bool_]) -> NDArray[np.uint8]:
        given = values[is_seen & np.isfinite(values)]
        if (given >= JointState.TRACKED).any():
            self._best = JointState.TRACKED
        elif self._best is None and len(given):
            self._best = float(np.median(given) > 0)
        if self._best == JointState.TRACKED:
            states = np.ceil(values.clip(JointState.NOT_TRACKED, JointState.TRACKED))
        else:
            states = np.where(np.abs(values - (self._best or 0)) < 0.45, JointState.TRACKED, JointState.INFERRED)
        return np.where(np.isfinite(values), states, JointState.TRACKED).astype(np.uint8)


def with_numbered_states(rows: Rows) -> Rows:
    text = "".join(row for _, row in rows).lower()
    if not any(word in text for word in _STATE_WORDS):
        return rows
    return [(line, _STATE_WORD.sub(lambda word: _STATE_WORDS[word[1].lower()], row)) for line, row in rows]
