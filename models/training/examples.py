"""Labelled motion on the model's own grid of 28 frames a second."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Example:
    """One unbroken stretch of one person."""

    person: str
    joints: NDArray[np.float32]  # [frame, joint, xyz]; NaN where missing.
    gestures: tuple[tuple[int, int, int], ...]  # (class index, start, stop): 0-based, stop excluded.
    trusted: NDArray[np.bool_]  # [frame]; False leaves a frame out of the loss and the score.
