"""Attention-based ergodic decoding: equation 4 of the SMG paper."""

import math

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel

# Keeps every state reachable when a posterior underflows, or when a very negative mu takes it below zero.
_FLOOR = 1e-30
_TINY = 1e-10  # Most squares are. Below it, exp(x) and 1 + x differ by far less than a bit.


@kernel
def aed_log_emissions(
    posteriors: NDArray[np.float32], rest_power: float, attention_weight: float, out: NDArray[np.float64]
) -> None:
    """Fill `out[frame, state]` with log W', for posteriors W whose last state is rest.

    Gesture states: W' = W + mu · softmax(W ⊙ W) ⊙ W, where mu is `attention_weight`.
    Rest: W' = W ** lambda, where lambda is `rest_power`.
    """
    rest = posteriors.shape[1] - 1
    for frame in range(len(posteriors)):
        total = 0.0
        for state in range(rest if attention_weight else 0):
            square = np.float64(posteriors[frame, state]) ** 2
            out[frame, state] = 1 + square if square < _TINY else math.exp(square)
            total += out[frame, state]
        for state in range(rest):
            gain = 1 + attention_weight * out[frame, state] / total if attention_weight else 1.0
            out[frame, state] = math.log(max(posteriors[frame, state] * gain, _FLOOR))
        out[frame, rest] = rest_power * math.log(max(posteriors[frame, rest], _FLOOR))
