"""Turning each frame's posture posteriors into the spans for which a posture is held."""

import numpy as np
from numpy.typing import NDArray

from decoder.leader import Leader
from recorder.data.labels.postures import POSTURES, HeldPosture, Posture

# Another posture takes over once it leads by this much in summed posteriors: a quarter of a second of certainty.
_DECISIVE_LEAD = 7.0
_SHORTEST_S = 0.25


class PostureTracker:
    """Follows one segment's postures. A change is dated to the moment at which the new posture took the lead."""

    def __init__(self) -> None:
        self.held: HeldPosture | None = None  # Up to the newest frame.
        self._leader = Leader(len(POSTURES), POSTURES.index(Posture.FREE), _DECISIVE_LEAD)

    def push(self, posteriors: NDArray[np.float32], times_s: NDArray[np.float64]) -> list[HeldPosture]:
        """Add the next posteriors, and return the postures that have ended."""
        start_s = self.held.start_s if self.held else float(times_s[0])
        posture = self.held.posture if self.held else Posture.FREE
        ended = []
        for index, since_s in self._leader.push(posteriors, times_s)[1]:
            if since_s - start_s >= _SHORTEST_S:
                ended.append(HeldPosture(start_s, since_s, posture))
                start_s = since_s
            posture = POSTURES[index]
        self.held = HeldPosture(start_s, float(times_s[-1]), posture)
        return ended
