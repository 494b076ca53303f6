"""The running estimate: one a second, each from nothing later than its moment."""

from bisect import insort
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from decoder.events import Event
from models.measures.coverage import Coverage
from models.measures.movement import Movement
from models.stress.estimate import Estimate, Estimator, State
from recorder.data.details import Phase

WINDOW_S = 70.0  # The length of the paper's episodes.


class Reading(NamedTuple):
    time_s: int
    estimate: Estimate


class StressTrace:
    def __init__(self, estimator: Estimator, phases: Sequence[Phase] = ()) -> None:
        self.coverage = Coverage()
        self.movement = Movement()  # It must be given each block of frames before `push` is.
        self.phases = phases  # Replaced from outside when a baseline is marked during a recording.
        self.estimator = estimator
        self._coming: deque[Event] = deque()
        self._known: list[Event] = []
        self._next_s = 1

    def push(self, times_s: list[float], sights: list[int], events: Iterable[Event]) -> list[Reading]:
        """Take frames' times and `Sight`s, and events in the order in which they become known."""
        self._coming.extend(events)
        readings = []
        for time_s, sight in zip(times_s, sights, strict=True):
            while time_s > self._next_s:
                readings.append(Reading(self._next_s, self._estimate(self._next_s)))
                self._next_s += 1
            self.coverage.add(time_s, sight)
        return readings

    def _estimate(self, now_s: int) -> Estimate:
        while self._coming and self._coming[0].known_s <= now_s:
            insort(self._known, self._coming.popleft(), key=attrgetter("start_s"))
        baselines = [
            (phase.start_s, phase.end_s) for phase in self.phases if phase.is_baseline and phase.end_s <= now_s
        ]
        window, motions_in = (max(now_s - WINDOW_S, 0), now_s), partial(self.movement.motions, now_s=now_s)
        estimate = self.estimator.estimate(self._known, self.coverage, window, baselines, motions_in)
        if not self.coverage.body.seconds(now_s - 1, now_s):
            # Otherwise old gestures would leave the window one by one, and an empty room would read as calm.
            return replace(estimate, p_ses=0.5, state=State.UNDECIDED, reason="nobody in view")
        return estimate
