"""Tell bodies apart by where they are, in files that have no tracking IDs."""

from itertools import count

import numpy as np
from numpy.typing import NDArray

_LONGEST_STEP_M = 0.35
_REMEMBERED_FRAMES = 15


class Tracker:
    """Stands in for the sensor's tracking IDs: a body is whoever was just there."""

    def __init__(self) -> None:
        self._new_ids = count(1)
        self._recent: dict[int, tuple[NDArray[np.float32], int]] = {}  # ID to place and frames since.

    def identify(self, places: NDArray[np.float32]) -> list[int]:
        from scipy.optimize import linear_sum_assignment  # Slow to load, and most files have no need of it.

        # From left to right, so that the order of the slots makes no difference.
        slots = sorted(np.flatnonzero(np.isfinite(places[:, 0])).tolist(), key=lambda slot: places[slot, 0])
        self._recent = {key: (place, age + 1) for key, (place, age) in self._recent.items() if age < _REMEMBERED_FRAMES}
        ids = [0] * len(places)
        known = list(self._recent)
        before = np.array([place for place, _ in self._recent.values()], float).reshape(-1, 3)
        steps_m = np.linalg.norm(places[slots, None] - before, axis=2).clip(max=_LONGEST_STEP_M)
        for body, match in zip(*linear_sum_assignment(steps_m), strict=True):
            if steps_m[body, match] < _LONGEST_STEP_M:
                ids[slots[body]] = known[match]
        for slot in slots:
            ids[slot] = ids[slot] or next(self._new_ids)
            self._recent[ids[slot]] = (places[slot], 0)
        return ids
