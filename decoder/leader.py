"""Following which of several choices leads, frame by frame, without flickering between them."""

import numpy as np
from numpy.typing import NDArray

from decoder.kernel import kernel


class Leader:
    """Page's cumulative sum: a choice takes over once its summed posteriors lead by `decisive_lead`."""

    def __init__(self, choice_count: int, first: int, decisive_lead: float) -> None:
        self._leader = first
        self._decisive_lead = decisive_lead
        self._leads = np.zeros(choice_count)
        self._ahead_since_s = np.zeros(choice_count)

    def push(
        self, posteriors: NDArray[np.float32], times_s: NDArray[np.float64]
    ) -> tuple[NDArray[np.int16], list[tuple[int, float]]]:
        """Return each frame's leader, and each new leader with the time at which it began to gain."""
        leaders, changes = _follow(
            posteriors, times_s.copy(), self._leader, self._decisive_lead, self._leads, self._ahead_since_s
        )
        self._leader = int(leaders[-1])
        return leaders, changes

    def peek(self, posteriors: NDArray[np.float32], times_s: NDArray[np.float64]) -> NDArray[np.int16]:
        """Return the leaders that `push` would give, keeping nothing."""
        leads, ahead_since_s = self._leads.copy(), self._ahead_since_s.copy()
        return _follow(posteriors, times_s.copy(), self._leader, self._decisive_lead, leads, ahead_since_s)[0]


@kernel
def _follow(
    posteriors: NDArray[np.float32],
    times_s: NDArray[np.float64],
    leader: int,
    decisive_lead: float,
    leads: NDArray[np.float64],
    ahead_since_s: NDArray[np.float64],
) -> tuple[NDArray[np.int16], list[tuple[int, float]]]:
    leaders = np.empty(len(posteriors), np.int16)
    changes = []
    for frame in range(len(posteriors)):
        best = 0
        for choice in range(len(leads)):
            if leads[choice] == 0:
                ahead_since_s[choice] = times_s[frame]
            leads[choice] = max(leads[choice] + posteriors[frame, choice] - posteriors[frame, leader], 0.0)
            if leads[choice] > leads[best]:
                best = choice
        if leads[best] > decisive_lead:
            leader = best
            changes.append((leader, ahead_since_s[leader]))
            leads[:] = 0
        leaders[frame] = leader
    return leaders, changes
