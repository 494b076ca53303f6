"""The running estimate: one a second, each from nothing later than its moment."""

from __future__ import annotations

import math
from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import NamedTuple, overload

from decoder.events import Event
from models.measures.counts import Counts, Tally, events_in
from models.measures.coverage import Coverage
from models.measures.movement import Movement
from models.measures.observed import Observed
from models.stress.estimate import Estimate, Estimator, State
from recorder.data.details import Phase
from recorder.data.frames import Frames
from recorder.data.spans import Span, merged, subtracted
from recorder.tracking.visibility import MAX_GAP_S

WINDOW_S = 70.0  # The length of the paper's episodes.
_ORDER = attrgetter("start_s", "known_s")


class Reading(NamedTuple):
    time_s: int
    estimate: Estimate


class _Window(NamedTuple):
    """The stretch that ends at a reading's moment, as it was known then."""

    events: list[Event]  # Also those that were not known yet.
    baselines: tuple[Span, ...]
    counts: Counts
    is_in_view: bool


class _Worked(NamedTuple):
    """A reading, with all that it took from labels and phases."""

    window: _Window
    baseline: Tally
    reading: Reading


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
        self.set_phases(phases)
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

    def set_phases(self, phases: Sequence[Phase]) -> None:
        """Any thread may call it, when a baseline is marked during a recording."""
        spans = sorted(((one.start_s, one.end_s) for one in phases if one.is_baseline), key=itemgetter(1))
        # From each moment at which one ends, those that have.
        self._baselines = [(end_s, merged(spans[:count])) for count, (_, end_s) in enumerate(spans, 1)][::-1]

    def push(self, frames: Frames, events: Iterable[Event]) -> list[Reading]:
        for event in events:
            insort(self._events, event, key=_ORDER)
        done = len(self.seconds)
        self.observed.add(frames)
        return [self.work_out(now_s).reading for now_s in self.seconds[done:]]

    def work_out(self, now_s: int, before: _Worked | None = None) -> _Worked:
        """`before` is of the same moment and frames. Whatever of it other labels and phases leave true is reused."""
        baselines = next((spans for end_s, spans in self._baselines if end_s <= now_s), ())
        events, baseline = events_in(self._events, [(now_s - WINDOW_S, now_s)]), self._baseline_at(now_s, baselines)
        if before and (before.window.events, before.window.baselines) == (events, baselines):
            if before.baseline == baseline:
                return before
            window = before.window
        else:
            window = self._window(now_s, events, baselines)
        estimate = self.estimator.compare(window.counts, baseline, partial(self.movement.motions, now_s=now_s))
        if not window.is_in_view:
            # Otherwise old gestures would leave the window one by one, and an empty room would read as calm.
            estimate = replace(estimate, p_ses=0.5, state=State.UNDECIDED, reason="nobody in view")
        return _Worked(window, baseline, Reading(now_s, estimate))

    def _window(self, now_s: int, events: list[Event], baselines: tuple[Span, ...]) -> _Window:
        start_s = max(now_s - WINDOW_S, 0)
        coverage, spans = self.observed.coverage_at(now_s, start_s), subtracted([(start_s, now_s)], baselines)
        counts = self.estimator.counts(_known(events, now_s), coverage, spans)
        return _Window(events, baselines, counts, (coverage.in_view or coverage.body).seconds(now_s - 1, now_s) > 0)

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
        self._looked_up: dict[int, _Worked] = {}
        if earlier is not None and earlier._terms == self._terms:
            self._looked_up = earlier._looked_up

    def __len__(self) -> int:
        return len(self._seconds)

    def __iter__(self) -> Iterator[Reading]:
        return (self._trace.work_out(now_s).reading for now_s in self._seconds)

    @overload
    def __getitem__(self, index: int) -> Reading: ...

    @overload
    def __getitem__(self, index: slice) -> list[Reading]: ...

    def __getitem__(self, index: int | slice) -> Reading | list[Reading]:
        seconds = self._seconds[index]
        return self._at(seconds) if isinstance(seconds, int) else list(map(self._at, seconds))

    def _at(self, now_s: int) -> Reading:
        worked = self._looked_up[now_s] = self._trace.work_out(now_s, self._looked_up.get(now_s))
        return worked.reading


def _known(events: Iterable[Event], now_s: int) -> list[Event]:
    return [event for event in events if event.known_s <= now_s]
