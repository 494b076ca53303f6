"""The one definition of a count and a rate, for the summary, the window, `stats` and the stress estimate.

A gesture belongs to the span in which it starts. It counts only if some of it was in view, since the time in which
it could not have been seen is not in the rate either. A rate is over labelled time, and needs labels for half of
the time in view.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import add, attrgetter
from typing import NamedTuple

from decoder.events import Event
from models.measures.coverage import Coverage, SeenTime
from recorder.data.labels.classes import GestureClass, Group
from recorder.data.spans import Span
from recorder.tracking.places import CROPPED_PLACES, PLACES, Place, place_of

SHORTEST_OBSERVED_S = 1.0
_IN_VIEW_SHARE = 0.8
_LABELLED_SHARE = 0.5
_EDGES_S = 0.25  # Seen time runs from frame to frame, so a span that is exactly half falls a frame short.
_START = attrgetter("start_s")


class Rate(NamedTuple):
    gestures: int
    seconds: float

    @property
    def per_min(self) -> float:
        return 60 * self.gestures / self.seconds


def is_seen_enough(place_s: float, body_s: float) -> bool:
    """Return whether a place was in view for long enough. A glimpse says nothing about the rest of the time."""
    return place_s >= _IN_VIEW_SHARE * body_s


@dataclass(frozen=True, slots=True)
class Tally:
    """Gestures of some classes, and the time in which they could have been seen, each by `Place`."""

    gestures: tuple[int, ...] = (0,) * len(Place)
    seconds: tuple[float, ...] = (0.0,) * len(Place)

    @classmethod
    def uncropped(cls, upper_body: int, legs: int, observed_s: float, legs_observed_s: float) -> Tally:
        """Return the tally of a person of whom only the legs may have been hidden."""
        others = len(CROPPED_PLACES)
        return cls((upper_body, legs, *(0,) * others), (observed_s, legs_observed_s, *(observed_s,) * others))

    def __add__(self, other: Tally) -> Tally:
        return Tally(tuple(map(add, self.gestures, other.gestures)), tuple(map(add, self.seconds, other.seconds)))

    @property
    def observed_s(self) -> float:
        return self.seconds[Place.BODY]

    @property
    def places(self) -> set[Place]:
        """The places that were seen for long enough to be counted."""
        body_s = self.observed_s
        return {place for place in PLACES if is_seen_enough(self.seconds[place], body_s)}

    def rate(self, places: Iterable[Place]) -> Rate:
        return Rate(sum([self.gestures[place] for place in places]), self.observed_s)


class Counts:
    """Every class's gestures in some spans of one recording."""

    def __init__(
        self, events: Sequence[Event], classes: Iterable[GestureClass], coverage: Coverage, spans: Sequence[Span]
    ) -> None:
        """Count `events`, which are in order of their starts."""
        self.spans = spans
        self.seconds = coverage.seconds(spans)  # By `Place`.
        self.observed_s = self.seconds[Place.BODY]
        self._in_view_s = sum(coverage.in_view.seconds(*span) for span in spans) if coverage.in_view else 0.0
        self.is_labelled_enough = self.observed_s + _EDGES_S >= _LABELLED_SHARE * self._in_view_s
        self.events: list[Event] = []
        self._by_label: dict[str, int] = {}
        gestures, seen = {gesture.label: gesture for gesture in classes}, dict[str, SeenTime]()
        for event in events_in(events, spans):
            if (label := event.label) not in seen:
                seen[label] = coverage.of(place_of(gestures[label])) if label in gestures else coverage.body
            if seen[label].touches(event.start_s, event.end_s):
                self.events.append(event)
                self._by_label[label] = self._by_label.get(label, 0) + 1

    def tally(self, classes: Iterable[GestureClass]) -> Tally:
        gestures = [0] * len(PLACES)
        for gesture in classes:
            if count := self._by_label.get(gesture.label):
                gestures[place_of(gesture)] += count
        return Tally(tuple(gestures), self.seconds)

    def sees(self, gesture: GestureClass) -> bool:
        """Return whether a class's place was in view for long enough."""
        return is_seen_enough(self.seconds[place_of(gesture)], self.observed_s)

    def count(self, classes: Sequence[GestureClass]) -> int | None:
        """Return the number of gestures. It is None, and never 0, where the classes were not seen or not labelled."""
        # A gesture that a coder marked is counted, however short the labelled time around it.
        seconds = max(self.observed_s, self._in_view_s if self.events else 0.0)
        seen = list(filter(self.sees, classes))
        if round(seconds, 6) < SHORTEST_OBSERVED_S or (classes and not seen):
            return None
        return sum(self._by_label.get(gesture.label, 0) for gesture in seen)

    def rate(self, classes: Sequence[GestureClass]) -> Rate | None:
        """Return the count with its time, or None if there is no count or too little of the time is labelled."""
        count = self.count(classes)
        if count is None or not self.is_labelled_enough or round(self.observed_s, 6) < SHORTEST_OBSERVED_S:
            return None
        places = set(map(place_of, classes))
        return Rate(count, self.seconds[places.pop()] if len(places) == 1 else self.observed_s)


def micro_gestures(classes: Iterable[GestureClass]) -> list[GestureClass]:
    return [gesture for gesture in classes if gesture.micro_gesture]


def upper_body(classes: Iterable[GestureClass]) -> list[GestureClass]:
    return [gesture for gesture in classes if gesture.group != Group.LEGS]


def events_in(events: Sequence[Event], spans: Iterable[Span]) -> list[Event]:
    found: list[Event] = []
    for start_s, end_s in spans:
        found += events[bisect_left(events, start_s, key=_START) : bisect_left(events, end_s, key=_START)]
    return found
