"""The one definition of a count and a rate, for the summary, the window, `stats` and the stress estimate.

A gesture belongs to the span in which it starts. It counts only if some of it was in view, since the time in which
it could not have been seen is not in the rate either. A rate is over labelled time, and needs labels for half of
the time in view.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from decoder.events import Event
from models.measures.coverage import Coverage
from recorder.data.labels.classes import GestureClass, Group
from recorder.data.spans import Span

SHORTEST_OBSERVED_S = 1.0
_LEGS_IN_VIEW_SHARE = 0.8
_LABELLED_SHARE = 0.5
_EDGES_S = 0.25  # Seen time runs from frame to frame, so a span that is exactly half falls a frame short.
_START = attrgetter("start_s")


class Rate(NamedTuple):
    gestures: int
    seconds: float

    @property
    def per_min(self) -> float:
        return 60 * self.gestures / self.seconds


@dataclass(frozen=True, slots=True)
class Tally:
    """Gestures of some classes, and the time in which they could have been seen."""

    upper_body: int = 0
    legs: int = 0
    observed_s: float = 0.0
    legs_observed_s: float = 0.0

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.upper_body + other.upper_body,
            self.legs + other.legs,
            self.observed_s + other.observed_s,
            self.legs_observed_s + other.legs_observed_s,
        )

    @property
    def has_legs(self) -> bool:
        """Whether the legs were seen for long enough. A glimpse says nothing about the rest of the time."""
        return self.legs_observed_s >= _LEGS_IN_VIEW_SHARE * self.observed_s

    def rate(self, *, with_legs: bool = True) -> Rate:
        legs = self.legs if with_legs and self.has_legs else 0
        return Rate(self.upper_body + legs, self.observed_s)


class Counts:
    """Every class's gestures in some spans of one recording."""

    def __init__(
        self, events: Sequence[Event], classes: Iterable[GestureClass], coverage: Coverage, spans: Sequence[Span]
    ) -> None:
        """Count `events`, which are in order of their starts."""
        self.spans = spans
        body, legs = coverage.body, coverage.legs
        self._leg_labels = {gesture.label for gesture in classes if gesture.group == Group.LEGS}
        self.observed_s = self.legs_observed_s = 0.0
        for start_s, end_s in spans:
            self.observed_s += body.seconds(start_s, end_s)
            self.legs_observed_s += legs.seconds(start_s, end_s)
        self._in_view_s = sum(coverage.in_view.seconds(*span) for span in spans) if coverage.in_view else 0.0
        self.is_labelled_enough = self.observed_s + _EDGES_S >= _LABELLED_SHARE * self._in_view_s
        self.events: list[Event] = []
        self._by_label: dict[str, int] = {}
        for event in events_in(events, spans):
            if (legs if event.label in self._leg_labels else body).touches(event.start_s, event.end_s):
                self.events.append(event)
                self._by_label[event.label] = self._by_label.get(event.label, 0) + 1

    def tally(self, classes: Iterable[GestureClass]) -> Tally:
        upper_body = legs = 0
        for gesture in classes:
            if gesture.label in self._leg_labels:
                legs += self._by_label.get(gesture.label, 0)
            else:
                upper_body += self._by_label.get(gesture.label, 0)
        return Tally(upper_body, legs, self.observed_s, self.legs_observed_s)

    def count(self, classes: Sequence[GestureClass]) -> int | None:
        """Return the number of gestures. It is None, and never 0, where the classes were not seen or not labelled."""
        tally = self.tally(classes)
        # A gesture that a coder marked is counted, however short the labelled time around it.
        seconds = max(tally.observed_s, self._in_view_s if self.events else 0.0)
        if round(seconds, 6) < SHORTEST_OBSERVED_S:
            return None
        if classes and not upper_body(classes):
            return tally.legs if tally.has_legs else None
        return tally.rate().gestures

    def rate(self, classes: Sequence[GestureClass]) -> Rate | None:
        """Return the count with its time, or None if there is no count or too little of the time is labelled."""
        count = self.count(classes)
        if count is None or not self.is_labelled_enough or round(self.observed_s, 6) < SHORTEST_OBSERVED_S:
            return None
        return Rate(count, self.legs_observed_s if classes and not upper_body(classes) else self.observed_s)


def micro_gestures(classes: Iterable[GestureClass]) -> list[GestureClass]:
    return [gesture for gesture in classes if gesture.micro_gesture]


def upper_body(classes: Iterable[GestureClass]) -> list[GestureClass]:
    return [gesture for gesture in classes if gesture.group != Group.LEGS]


def events_in(events: Sequence[Event], spans: Iterable[Span]) -> list[Event]:
    found: list[Event] = []
    for start_s, end_s in spans:
        found += events[bisect_left(events, start_s, key=_START) : bisect_left(events, end_s, key=_START)]
    return found
