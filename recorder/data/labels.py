"""Sets of labelled events."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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

    @property
    def yardstick(self) -> str:
        """Counts can be compared only between sets that share it: one model's, or people's of the same classes."""
        if self.model_hash and self.name != "corrected":
            return self.model_hash
        return "people: " + " ".join(sorted(gesture.label for gesture in self.classes if gesture.micro_gesture))

    def is_reviewed(self, event: Event) -> bool:
        middle = (event.start_frame + event.end_frame) // 2
        return self.reviewed is None or any(first <= middle <= last for first, last in self.reviewed)

    def reviewed_frames(self, numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
        is_reviewed = np.full(len(numbers), self.reviewed is None)
        for first, last in self.reviewed or ():
            is_reviewed |= (first <= numbers) & (numbers <= last)
        return is_reviewed

    def scored_against(self, detected: Iterable[Event]) -> tuple[list[Event], list[Event]]:
        """The detections and these labels, both within the reviewed stretches."""
        return list(filter(self.is_reviewed, detected)), list(filter(self.is_reviewed, self.events))
