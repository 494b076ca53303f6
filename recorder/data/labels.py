"""Sets of labelled events."""

from __future__ import annotations

from dataclasses import dataclass

from decoder.events import Event
from recorder.data.classes import Classes


@dataclass(frozen=True)
class LabelSet:
    """Named events in time order, by a model (`model_hash`) or by a person."""

    name: str
    classes: Classes
    events: tuple[Event, ...]
    model_hash: str | None = None
    # The (first, last) frames that a person has checked, 1-based and inclusive; None means all of them.
    reviewed: tuple[tuple[int, int], ...] | None = None

    def is_reviewed(self, event: Event) -> bool:
        middle = (event.start_frame + event.end_frame) // 2
        return self.reviewed is None or any(first <= middle <= last for first, last in self.reviewed)
