"""What a file of labels from elsewhere says, before it is fitted to a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from recorder.data.film import Alignment
from recorder.data.spans import FrameSpan, Span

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
class Annotation:
    """One labelled stretch, with whichever kinds of time the file gives it."""

    text: str
    place: str  # Its line or its ID, for messages.
    seconds: Span | None = None  # A point event ends as it starts.
    frames: FrameSpan | None = None
    bare: FrameSpan | None = None  # Whole numbers whose unit the file does not give.
    tier: str = ""
    subject: str = ""
    observation: str = ""
    modifiers: str = ""
    film: str = ""  # The name of the film that its times count from, where the file gives it.
    film_offset_s: float = 0.0  # That film's time when the file's is 0.
    is_estimated: bool = False  # Its edges are an equal share of a longer annotation.

    def __str__(self) -> str:
        if self.frames:
            return f"{self.text} at frames {self.frames[0]} to {self.frames[1]} ({self.place})"
        return (
            f"{self.text} at {self.seconds[0]:.3f} s ({self.place})" if self.seconds else f"{self.text} ({self.place})"
        )


@dataclass(frozen=True)
class Exported:
    """What smglive wrote into a file of its own."""

    labels_name: str
    model_hash: str | None
    clock: Alignment | None  # Its film time is the file's. Version 0.1.0 left it unsaid where a film began late.


@dataclass(frozen=True)
class LabelFile:
    annotations: Sequence[Annotation]
    time_base: TimeBase | None = None  # None where the file leaves it open.
    exported: Exported | None = None
    has_class_numbers: bool = False  # Whether a label such as 7 means the class of that number.
