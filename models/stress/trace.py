"""The running estimate: one a second, each from nothing later than its moment."""

import math
from bisect import insort
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import NamedTuple, overload

from decoder.events import Event
from models.measures.counts import events_in
from models.measures.coverage import Coverage
from models.measures.movement import Movement
from models.measures.observed import Observed
from models.stress.estimate import Estimate, Estimator, State
from recorder.data.details import Phase
from recorder.data.spans import Span, merged, subtracted
from recorder.tracking.track import Track

WINDOW_S = 70.0  # The length of the paper's episodes.
_ORDER = attrgetter("start_s", "known_s")


class Reading(NamedTuple):
    time_s: int
    estimate: Estimate


class StressTrace:
    """The stress estimate through time, the same whether a recording is given as it comes or all at once."""

    def __init__(
        self, estimator: Estimator, observed: Observed, phases: Sequence[Phase] = (), events: Iterable[Event] = ()
    ) -> None:
        self.estimator = estimator
        self.observed = observed
        self.set_phases(phases)
        self._events = sorted(events, key=_ORDER)

    @property
    def coverage(self) -> Coverage:
        return self.observed.coverage

    @property
    def movement(self) -> Movement:
        return self.observed.movement

    @property
    def seconds(self) -> range:
        """The seconds that have a reading, since a later frame has come."""
        clock = self.observed.clock
        return range(1, math.ceil(clock.time_at(clock.last_number)))

    def set_phases(self, phases: Sequence[Phase]) -> None:
        """Replace the phases, as when a baseline is marked during a recording. Any thread may call it."""
        spans = sorted(((one.start_s, one.end_s) for one in phases if one.is_baseline), key=itemgetter(1))
        # From each moment at which one ends, those that have.
        self._baselines = [(end_s, merged(spans[:count])) for count, (_, end_s) in enumerate(spans, 1)][::-1]

    def push(self, track: Track, events: Iterable[Event]) -> list[Reading]:
        """Add the next block and its events, and return the readings that are now due."""
        for event in events:
            insort(self._events, event, key=_ORDER)
        done = len(self.seconds)
        self.observed.add(track)
        return [self.reading_at(now_s) for now_s in self.seconds[done:]]

    def reading_at(self, now_s: int) -> Reading:
        """Return the estimate for the window that ends at `now_s`, from only what was known then."""
        baselines = next((spans for end_s, spans in self._baselines if end_s <= now_s), ())
        coverage = self.observed.coverage_at(now_s, baselines[0][0] if baselines else now_s)
        baseline = self.estimator.baseline(self._known_in(baselines, now_s), coverage, baselines)
        start_s = max(now_s - WINDOW_S, 0)
        coverage, spans = self.observed.coverage_at(now_s, start_s), subtracted([(start_s, now_s)], baselines)
        counts = self.estimator.counts(self._known_in([(now_s - WINDOW_S, now_s)], now_s), coverage, spans)
        estimate = self.estimator.compare(counts, baseline, partial(self.movement.motions, now_s=now_s))
        if (coverage.in_view or coverage.body).seconds(now_s - 1, now_s) <= 0:
            # Otherwise old gestures would leave the window one by one, and an empty room would read as calm.
            estimate = replace(estimate, p_ses=0.5, state=State.UNDECIDED, reason="nobody in view")
        return Reading(now_s, estimate)

    def _known_in(self, spans: Sequence[Span], now_s: int) -> list[Event]:
        return [event for event in events_in(self._events, spans) if event.known_s <= now_s]


class Readings(Sequence[Reading]):
    """A whole recording's readings, each worked out when it is asked for, so that a long one costs what is shown."""

    def __init__(self, trace: StressTrace) -> None:
        self._trace = trace
        self._seconds = trace.seconds

    def __len__(self) -> int:
        return len(self._seconds)

    @overload
    def __getitem__(self, index: int) -> Reading: ...

    @overload
    def __getitem__(self, index: slice) -> list[Reading]: ...

    def __getitem__(self, index: int | slice) -> Reading | list[Reading]:
        seconds, reading_at = self._seconds[index], self._trace.reading_at
        return reading_at(seconds) if isinstance(seconds, int) else list(map(reading_at, seconds))
