"""The running estimate: one a second, each from nothing later than its moment."""

from __future__ import annotations

import math
from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple, overload

from decoder.events import Event
from models.measures.counts import Tally, events_in
from models.measures.coverage import Coverage
from models.measures.movement import Movement
from models.measures.observed import Observed
from models.stress.estimate import Estimate, Estimator, State
from recorder.data.details import Phase
from recorder.data.frames import Frames
from recorder.data.spans import Span, merged, subtracted
from recorder.tracking.sight import MAX_GAP_S

WINDOW_S = 70.0  # The length of the paper's episodes.
_ORDER = attrgetter("start_s", "known_s")


class Reading(NamedTuple):
    time_s: int
    estimate: Estimate


class Evidence(NamedTuple):
    """All that a reading takes from labels and phases."""

    now_s: int
    events: list[Event]
    baselines: tuple[Span, ...]
    baseline: Tally


class _Settled(NamedTuple):
    """A baseline that later frames can no longer change."""

    since_s: float
    events: list[Event]
    tally: Tally


class StressTrace:
    """It is given frames and events as they come, or a whole recording's at once. The readings are the same."""

    def __init__(
        self, estimator: Estimator, observed: Observed, phases: Sequence[Phase] = (), events: Iterable[Event] = ()
    ) -> None:
        self.estimator = estimator
        self.observed = observed
        self.phases = phases  # Replaced from outside when a baseline is marked during a recording.
        self._events = sorted(events, key=_ORDER)
        self._settled: dict[tuple[Span, ...], _Settled] = {}

    @property
    def coverage(self) -> Coverage:
        return self.observed.coverage

    @property
    def movement(self) -> Movement:
        return self.observed.movement

    @property
    def seconds(self) -> range:
        """Those that have a reading, since a later frame has come."""
        clock = self.observed.clock
        return range(1, math.ceil(clock.time_at(clock.last_number)))

    def push(self, frames: Frames, events: Iterable[Event]) -> list[Reading]:
        for event in events:
            insort(self._events, event, key=_ORDER)
        done = len(self.seconds)
        self.observed.add(frames)
        return [self.reading(self.evidence_at(now_s)) for now_s in self.seconds[done:]]

    def evidence_at(self, now_s: int) -> Evidence:
        baselines = merged((one.start_s, one.end_s) for one in self.phases if one.end_s <= now_s and one.is_baseline)
        events = events_in(self._events, [(now_s - WINDOW_S, now_s)])
        return Evidence(now_s, events, baselines, self._baseline_at(now_s, baselines))

    def reading(self, evidence: Evidence) -> Reading:
        now_s, events, baselines, baseline = evidence
        start_s = max(now_s - WINDOW_S, 0)
        coverage, spans = self.observed.coverage_at(now_s, start_s), subtracted([(start_s, now_s)], baselines)
        motions_in = partial(self.movement.motions, now_s=now_s)
        estimate = self.estimator.compare(_known(events, now_s), coverage, spans, baseline, motions_in)
        if not coverage.body.seconds(now_s - 1, now_s):
            # Otherwise old gestures would leave the window one by one, and an empty room would read as calm.
            estimate = replace(estimate, p_ses=0.5, state=State.UNDECIDED, reason="nobody in view")
        return Reading(now_s, estimate)

    def _baseline_at(self, now_s: int, spans: tuple[Span, ...]) -> Tally:
        events, settled = events_in(self._events, spans), self._settled.get(spans)
        if settled and settled.since_s < now_s and settled.events == events:
            return settled.tally
        coverage = self.observed.coverage_at(now_s, spans[0][0] if spans else now_s)
        tally = self.estimator.baseline(_known(events, now_s), coverage, spans)
        ends_s = (*(end_s for _, end_s in spans), *(max(event.end_s, event.known_s) for event in events))
        if (since_s := max(ends_s, default=0.0) + MAX_GAP_S) < now_s:
            self._settled[spans] = _Settled(since_s, events, tally)
        return tally


class Readings(Sequence[Reading]):
    """Those of a whole recording, each worked out when it is asked for. So a long one costs only what is shown.

    Any that an `earlier` state of the labels has looked up, and that a correction leaves as they were, are reused.
    """

    def __init__(self, trace: StressTrace, earlier: Readings | None = None) -> None:
        self._trace = trace
        self._seconds = trace.seconds
        self._terms = (trace.observed, trace.estimator.terms)
        self._looked_up: dict[int, tuple[Evidence, Reading]] = {}
        if earlier is not None and earlier._terms == self._terms:
            self._looked_up = earlier._looked_up

    def __len__(self) -> int:
        return len(self._seconds)

    def __iter__(self) -> Iterator[Reading]:
        return map(self._trace.reading, map(self._trace.evidence_at, self._seconds))

    @overload
    def __getitem__(self, index: int) -> Reading: ...

    @overload
    def __getitem__(self, index: slice) -> list[Reading]: ...

    def __getitem__(self, index: int | slice) -> Reading | list[Reading]:
        seconds = self._seconds[index]
        return self._at(seconds) if isinstance(seconds, int) else list(map(self._at, seconds))

    def _at(self, now_s: int) -> Reading:
        evidence, known = self._trace.evidence_at(now_s), self._looked_up.get(now_s)
        if known is None or known[0] != evidence:
            known = self._looked_up[now_s] = (evidence, self._trace.reading(evidence))
        return known[1]


def _known(events: Iterable[Event], now_s: int) -> list[Event]:
    return [event for event in events if event.known_s <= now_s]
