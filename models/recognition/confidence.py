"""What an event's confidence means."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recorder.data.labels.classes import Classes

_SUREST = 0.999


@dataclass(frozen=True)
class Calibration:
    """Turns the mean posterior of an event's group into the chance that the group is right (Platt scaling)."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, posterior: float) -> float:
        return float(0.5 + 0.5 * np.tanh((self.slope * log_odds(posterior) + self.intercept) / 2))


def log_odds(share: float) -> float:
    share = min(max(share, 1 - _SUREST), _SUREST)
    return float(np.log(share / (1 - share)))


def same_group(classes: Classes) -> NDArray[np.bool_]:
    """Return whether each `[class, class]` share a group. A class with no group stands alone."""
    groups = np.array([f"group {gesture.group}" if gesture.group else gesture.label for gesture in classes])
    return np.asarray(groups[:, None] == groups)
