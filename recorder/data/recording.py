"""What every stored recording offers, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from decoder.events import Event
from recorder.data.classes import Classes
from recorder.data.frames import Frames


class Kind(StrEnum):
    """Where the frames came from. A rehearsal or a demo is marked wherever it appears."""

    KINECT = "kinect"
    ARCHIVE = "archive"
    REHEARSAL = "rehearsal"
    DEMO = "demo"

    @property
    def mark(self) -> str:
        return {"rehearsal": "REHEARSAL, not a participant", "demo": "SIMULATED demo, not a real person"}.get(self, "")


class Condition(StrEnum):
    SES = "SES"
    NES = "NES"


BASELINE = "baseline"


@dataclass(frozen=True)
class Marker:
    time_s: float
    text: str


@dataclass(frozen=True)
class Phase:
    name: str
    start_s: float
    end_s: float
    condition: Condition | None = None

    @property
    def is_baseline(self) -> bool:
        return self.name.strip().casefold() == BASELINE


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


@dataclass(frozen=True)
class EarlierBaseline:
    """Micro-gestures counted in another recording of the same person."""

    recording: str
    participant: str
    model_hash: str
    upper_body: int
    legs: int
    observed_s: float
    legs_observed_s: float


@dataclass(frozen=True)
class Details:
    kind: Kind
    fps: float
    participant: str = ""
    notes: str = ""
    markers: tuple[Marker, ...] = ()
    phases: tuple[Phase, ...] = ()
    earlier_baseline: EarlierBaseline | None = None


class Recording(Protocol):
    """Nothing is read until a method is called, so one bad file in a batch fails alone."""

    @property
    def name(self) -> str:
        """The sample's name or the file's stem."""

    @property
    def origin(self) -> str:
        """Where it lies, for messages."""

    def details(self) -> Details: ...

    def frame_count(self) -> int:
        """The last frame's number, found more quickly than by reading the frames."""

    def frames(self) -> Iterator[Frames]:
        """Every frame in order, in non-empty blocks of a bounded size, with `followed` set."""

    def labels(self) -> LabelSet | None:
        """The labels that a person vouches for, fit to train on and score against."""
