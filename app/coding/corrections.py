"""A reviewer's corrections. Each makes a new `Draft`, so undoing is only going back to the last one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from decoder.events import Event
from recorder.data.clock import Clock
from recorder.data.details import Details
from recorder.data.labels import LabelSet
from recorder.session.rows import FollowCorrection

FrameSpan = tuple[int, int]  # 1-based and inclusive.


@dataclass(frozen=True)
class Draft:
    details: Details
    labels: LabelSet | None = None  # None until an event or a stretch is corrected.
    follow: tuple[FollowCorrection, ...] = ()


def event_over(label: str, span: FrameSpan, clock: Clock) -> Event:
    """A person's event, with no confidence or delay of a model's."""
    first, last = sorted(min(max(number, 1), clock.last_number) for number in span)
    return Event(label, first, last, clock.time_at(first), clock.time_at(last))


def exchanged(labels: LabelSet, old: Event | None, new: Event | None) -> LabelSet:
    """Accept, relabel, resize, add or delete. The person has then looked at the frames of both events."""
    events = list(labels.events)
    if old:
        events.remove(old)
    for event in filter(None, (old, new)):
        labels = with_reviewed(labels, (event.start_frame, event.end_frame))
    return with_events(labels, [*events, *filter(None, [new])])


def with_events(labels: LabelSet, events: Iterable[Event]) -> LabelSet:
    return replace(labels, events=tuple(sorted(events, key=lambda event: (event.start_frame, event.end_frame))))


def with_reviewed(labels: LabelSet, span: FrameSpan) -> LabelSet:
    spans: list[FrameSpan] = []
    for first, last in sorted((*(labels.reviewed or ()), span)):
        if spans and first <= spans[-1][1] + 1:
            spans[-1] = (spans[-1][0], max(last, spans[-1][1]))
        else:
            spans.append((first, last))
    return replace(labels, reviewed=tuple(spans))


def without_reviewed(labels: LabelSet, span: FrameSpan) -> LabelSet:
    pieces = [piece for a, b in labels.reviewed or () for piece in ((a, min(b, span[0] - 1)), (max(a, span[1] + 1), b))]
    return replace(labels, reviewed=tuple((first, last) for first, last in pieces if first <= last))


def relabelled_stretch(labels: LabelSet, span: FrameSpan, detected: Iterable[Event]) -> LabelSet:
    """After another person is picked: the stretch's events are theirs, and not yet reviewed."""

    def is_inside(event: Event) -> bool:
        return span[0] <= (event.start_frame + event.end_frame) // 2 <= span[1]

    known = {gesture.label for gesture in labels.classes}
    kept = [event for event in labels.events if not is_inside(event)]
    theirs = [event for event in detected if is_inside(event) and event.label in known]
    return without_reviewed(with_events(labels, kept + theirs), span)
