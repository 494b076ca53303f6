"""How long a class's gestures last, and how soon the first one comes.

A bout that crosses a span's edge is counted where it starts, with its whole length. Its time is divided at the edge.
"""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from decoder.events import Event
from models.measures.counts import Counts
from models.measures.coverage import Coverage, SeenTime
from recorder.data.labels.classes import GestureClass
from recorder.data.spans import Span, seconds_in, shared
from recorder.tracking.places import place_of


class BoutMeasures(NamedTuple):
    gestures: int
    per_min: float | None  # This and the share are None where too little of the time is labelled.
    total_s: float
    time_share: float | None
    mean_bout_s: float | None  # Both are None where no bout starts.
    latency_s: float | None


class Bouts:
    """The bouts of one class in one recording."""

    def __init__(self, gesture: GestureClass, events: Iterable[Event], coverage: Coverage, fps: float) -> None:
        self._gesture = gesture
        self._fps = fps
        seen = coverage.of(place_of(gesture))
        own = [(one.start_s, one.start_s + one.duration_s(fps)) for one in events if one.label == gesture.label]
        in_view = shared(seen.spans, own)
        self._under_way = SeenTime([start_s for start_s, _ in in_view], [end_s for _, end_s in in_view])

    def measures(self, counts: Counts, spans: Sequence[Span]) -> BoutMeasures | None:
        """Measure the bouts in `spans`, which `counts` are of. Return None where the class could not be seen."""
        if (count := counts.count([self._gesture])) is None:
            return None
        begun = [event for event in counts.events if event.label == self._gesture.label]
        total_s = sum((self._under_way.seconds(*span) for span in spans), 0.0)
        mean_s = fmean(event.duration_s(self._fps) for event in begun) if begun else None
        latency_s = seconds_before(begun[0].start_s, spans) if begun else None
        if rate := counts.rate([self._gesture]):
            return BoutMeasures(count, rate.per_min, total_s, total_s / rate.seconds, mean_s, latency_s)
        # In time that is mostly unlabelled, the first gesture that was marked need not be the first that was made.
        return BoutMeasures(count, None, total_s, None, mean_s, None)


def seconds_before(time_s: float, spans: Sequence[Span]) -> float:
    return seconds_in(shared(spans, [(spans[0][0], time_s)]))
