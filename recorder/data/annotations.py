"""What a file of labels from elsewhere says, before it is fitted to a recording."""

from __future__ import annotations

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decoder.categorical import Categorical, Mask, Selection
from recorder.data.film import Alignment

# The tiers of smglive's own ELAN files. Where annotations overlap, "gestures 2" and so on follow.
GESTURES, NOTES, PHASES, MARKERS = "gestures", "notes", "phases", "markers"


class Unit(StrEnum):
    SECONDS = "seconds"
    MILLISECONDS = "ms"
    FRAMES = "frames"


class TimeBase(StrEnum):
    """Whose clock a file's seconds are on."""

    RECORDING = "recording"
    FILM = "film"
    EXPORT = "export"  # As smglive's ELAN files count: the film's, but from the recording's start if that is later.


@dataclass(frozen=True)
class Annotations:
    """A row for each, in the file's order. Times are `[row, start or end]`, or None if the file has none such."""

    text: Categorical[str]
    tier: Categorical[str]
    subject: Categorical[str]
    observation: Categorical[str]
    modifiers: Categorical[str]
    film: Categorical[str]  # The name of the film that its times count from, where the file gives it.
    places: NDArray[Any]  # For messages: its line in a table, or else words.
    seconds: NDArray[np.float64] | None = None  # NaN where it has no time. A point event ends as it starts.
    frames: NDArray[np.int64] | None = None
    bare: NDArray[np.int64] | None = None  # Whole numbers whose unit the file does not give.
    film_offsets_s: NDArray[np.float64] | None = None  # That film's time when the file's is 0.
    is_estimated: Mask | None = None  # Its edges are an equal share of a longer annotation.

    @staticmethod
    def of(text: Categorical[str], places: NDArray[Any], **others: Any) -> Annotations:
        """Names that are not given are empty."""
        names = ("tier", "subject", "observation", "modifiers", "film")
        others = dict.fromkeys(names, Categorical.throughout("", len(text))) | others
        return Annotations(text, places=places, **others)

    def __len__(self) -> int:
        return len(self.text)

    def take(self, rows: Selection) -> Annotations:
        if rows.dtype == bool and rows.all():
            return self
        columns = {one.name: column for one in fields(self) if (column := getattr(self, one.name)) is not None}
        taken: dict[str, Any] = {
            name: column.take(rows) if isinstance(column, Categorical) else column[rows]
            for name, column in columns.items()
        }
        return Annotations(**taken)

    @property
    def is_point(self) -> Mask:
        if self.frames is not None or self.seconds is None:
            return np.zeros(len(self), bool)
        return np.asarray(self.seconds[:, 0] == self.seconds[:, 1])

    @property
    def is_untimed(self) -> Mask:
        return np.zeros(len(self), bool) if self.seconds is None else np.isnan(self.seconds[:, 0])

    def described(self, row: int) -> str:
        place = self.places[row] if isinstance(self.places[row], str) else f"line {self.places[row]}"
        if self.frames is not None:
            return f"{self.text[row]} at frames {self.frames[row, 0]} to {self.frames[row, 1]} ({place})"
        if self.seconds is not None and not np.isnan(start_s := self.seconds[row, 0]):
            return f"{self.text[row]} at {start_s:.3f} s ({place})"
        return f"{self.text[row]} ({place})"


@dataclass(frozen=True)
class Exported:
    """What smglive wrote into a file of its own."""

    labels_name: str
    model_hash: str | None
    clock: Alignment | None  # Its film time is the file's. Version 0.1.0 left it unsaid where a film began late.


@dataclass(frozen=True)
class LabelFile:
    annotations: Annotations
    time_base: TimeBase | None = None  # None where the file leaves it open.
    exported: Exported | None = None
    has_class_numbers: bool = False  # Whether a label such as 7 means the class of that number.
