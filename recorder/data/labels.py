"""Sets of labelled events, and the one rule for which of them counts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder.event_columns import EventColumns
from decoder.events import Event
from recorder.data.classes import Classes
from recorder.data.spans import FRAMES, FrameSpan, holds, merged, shared, subtracted, within
from recorder.errors import InputError

# Names with a fixed meaning: what was shown while recording, the unnamed coder's set, an archive's own, and what
# coders settled on.
LIVE, CORRECTED, ARCHIVE, AGREED = "live", "corrected", "archive", "agreed"
PROMPTED = "prompted"  # A guided recording's own labels: the prompts' classes, which smglive trimmed to the movement.


class Role(StrEnum):
    LIVE = "live"
    ANALYSIS = "analysis"
    CODING = "coding"
    AGREED = "agreed"  # Settled between coders.
    ARCHIVE = "archive"


class Remark(NamedTuple):
    """Words about the event with this class and these frames."""

    label: str
    start_frame: int
    end_frame: int
    text: str


class LateClass(NamedTuple):
    """A class that a set gained later. Only in these frames has anyone looked for it."""

    label: str
    reviewed: tuple[FrameSpan, ...]


def place_of(event: Event) -> tuple[str, int, int]:
    """What a `Remark` knows its event by."""
    return event.label, event.start_frame, event.end_frame


def in_time_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(events, key=lambda event: (event.start_frame, event.end_frame)))


def name_key(name: str) -> str:
    """Names that differ only in case or spaces are one name."""
    return "".join(name.split()).casefold()


@dataclass(frozen=True)
class LabelSet:
    name: str
    classes: Classes
    events: Sequence[Event]  # In time order.
    model_hash: str | None = None  # Of the model that made them, or that a coder started from.
    reviewed: tuple[FrameSpan, ...] = ()  # Where a person vouches that these gestures, and no others, were made.
    _: KW_ONLY
    role: Role = Role.ARCHIVE
    coder: str = ""
    based_on: str | None = None  # The set that a coder started from, or None for coding from nothing.
    holes: tuple[FrameSpan, ...] = ()  # Frames about which it says nothing.
    is_blind: bool = False  # Every edit was made before its coder saw other labels, the condition or the estimate.
    notes: tuple[Remark, ...] = ()
    decisions: tuple[Remark, ...] = ()  # Of an agreed set: whose view was taken of each disputed event.
    late: tuple[LateClass, ...] = ()

    @property
    def is_by_model(self) -> bool:
        return self.role in (Role.LIVE, Role.ANALYSIS)

    @property
    def is_editable(self) -> bool:
        """A model's labels, and an archive's own, are only ever copied."""
        return self.role in (Role.CODING, Role.AGREED) or self.name == CORRECTED

    @property
    def author(self) -> str:
        if self.is_by_model:
            return self.model_hash or ""
        if self.role == Role.ARCHIVE:
            return "prompts" if self.name == PROMPTED else ARCHIVE
        return self.coder

    @property
    def class_labels(self) -> set[str]:
        return {gesture.label for gesture in self.classes}

    @property
    def comparability_key(self) -> str:
        """Counts can be compared only between sets that share it: one model's, or people's of the same classes."""
        counted_labels = sorted(gesture.label for gesture in self.classes if gesture.micro_gesture)
        return self.author if self.is_by_model else f"people: {' '.join(counted_labels)}"

    def is_reviewed(self, event: Event) -> bool:
        return holds(self.reviewed, event.middle_frame)

    def reviewed_frames(self, numbers: NDArray[np.integer[Any]]) -> NDArray[np.bool_]:
        return within(self.reviewed, numbers)

    def of_its_classes(self, detected: Iterable[Event]) -> list[Event]:
        """A set vouches only for its own classes, so a model's other events are neither right nor wrong."""
        labels = self.class_labels
        return [event for event in detected if event.label in labels]

    def where_reviewed(self, events: Iterable[Event]) -> EventColumns:
        columns = EventColumns.of(events)
        return columns.take(self.reviewed_frames(columns.middle_frames))

    def scored_against(self, detected: Iterable[Event]) -> tuple[EventColumns, EventColumns]:
        """The detections and these labels, both within the reviewed stretches."""
        return self.where_reviewed(detected), self.where_reviewed(self.events)

    def unreviewed_classes(self, spans: Sequence[FrameSpan]) -> set[str]:
        """The late classes that were not looked for in all of these frames, and so have no count there."""
        return {late.label for late in self.late if subtracted(spans, late.reviewed, FRAMES)}

    def without_unreviewed_classes(self, spans: Sequence[FrameSpan]) -> LabelSet:
        return self._without(self.unreviewed_classes(spans))

    def fully_reviewed(self) -> LabelSet:
        """For training and scoring: reviewed only where every class was looked for.

        A late class that has no event yet, and was not looked for in all that is reviewed, is left out instead.
        """
        if not self.late:
            return self
        used = {event.label for event in self.events}
        labels = self._without(self.unreviewed_classes(self.reviewed) - used)
        return replace(labels, reviewed=labels.reviewed_for_every_class())

    def reviewed_for_every_class(self) -> tuple[FrameSpan, ...]:
        reviewed = self.reviewed
        for late in self.late:
            reviewed = shared(reviewed, late.reviewed, FRAMES)
        return reviewed

    def _without(self, labels: set[str]) -> LabelSet:
        if not labels:
            return self
        return replace(
            self,
            classes=tuple(gesture for gesture in self.classes if gesture.label not in labels),
            events=tuple(event for event in self.events if event.label not in labels),
            late=tuple(late for late in self.late if late.label not in labels),
        )

    def filled_from(self, other: LabelSet) -> LabelSet:
        """With what the other set says about this one's holes."""
        events = [event for event in self.events if not holds(self.holes, event.middle_frame)]
        events += [event for event in other.events if holds(self.holes, event.middle_frame)]
        return replace(
            self,
            events=in_time_order(events),
            model_hash=self.model_hash or other.model_hash,
            reviewed=merged((*self.reviewed, *shared(self.holes, other.reviewed, FRAMES)), FRAMES),
            holes=shared(self.holes, other.holes, FRAMES),
        )


def effective_labels(label_sets: Sequence[LabelSet], name: str | None = None) -> LabelSet | None:
    """The labels that count, of sets listed from the oldest to the newest. None if a model must make some first.

    They are the set of that name, else the agreed set, else the only coder's, else the archive's, else the newest
    model's without holes. Where a person's set has holes, the next in that order counts.
    """
    agreed, coded, archives = (
        [s for s in label_sets if s.role == role] for role in (Role.AGREED, Role.CODING, Role.ARCHIVE)
    )
    by_models = [labels for labels in reversed(label_sets) if labels.is_by_model and not labels.holes]
    if len(coded) > 1 and not (agreed or name):
        raise InputError(
            f"There are several coders and no agreed labels: {', '.join(s.name for s in coded)}. "
            "Settle their disagreements in the window, or give the command one of them as --labels."
        )
    order = [*agreed, *(coded if len(coded) == 1 else ()), *archives, *by_models]
    chosen = _named(label_sets, name) if name else next(iter(order), None)
    if chosen is None or chosen.is_by_model:
        return chosen
    for other in order[order.index(chosen) + 1 :] if chosen in order else [*archives, *by_models]:
        if chosen.class_labels - {late.label for late in chosen.late} <= other.class_labels <= chosen.class_labels:
            if other.role == Role.ARCHIVE and chosen.role == Role.CODING and chosen.based_on != other.name:
                # A model's guesses that the coder never looked at must not displace what a person labelled.
                unchecked = subtracted(other.reviewed, chosen.reviewed, FRAMES)
                chosen = replace(chosen, holes=merged((*chosen.holes, *unchecked), FRAMES))
            chosen = chosen.filled_from(other) if chosen.holes else chosen
    return chosen


def _named(label_sets: Sequence[LabelSet], name: str) -> LabelSet:
    matches = [s for s in label_sets if name_key(s.name) == name_key(name)]
    matches = matches or [s for s in label_sets if s.role == name == ARCHIVE]
    if not matches:
        raise InputError(
            f"There are no labels called {name!r}. Choose from: {', '.join(s.name for s in label_sets) or 'none'}."
        )
    return matches[0]
