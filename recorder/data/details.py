"""What is known about a recording besides its frames and labels."""

from dataclasses import dataclass, field
from enum import StrEnum

from recorder.data.spans import Span, merged

BASELINE = "baseline"


class Kind(StrEnum):
    """Where the frames came from, and whether the gestures were asked for. `mark` is shown wherever it appears."""

    KINECT = "kinect"
    ARCHIVE = "archive"
    REHEARSAL = "rehearsal"
    DEMO = "demo"
    PROMPTED = "prompted"
    PROMPTED_REHEARSAL = "prompted_rehearsal"
    PROMPTED_DEMO = "prompted_demo"

    @property
    def source(self) -> "Kind":
        return Kind.KINECT if self == Kind.PROMPTED else Kind(self.removeprefix("prompted_"))

    @property
    def prompted(self) -> "Kind":
        """The kind of a guided recording from this source."""
        return {Kind.KINECT: Kind.PROMPTED, Kind.DEMO: Kind.PROMPTED_DEMO}.get(self.source, Kind.PROMPTED_REHEARSAL)

    @property
    def is_prompted(self) -> bool:
        return self != self.source

    @property
    def mark(self) -> str:
        marks = {Kind.REHEARSAL: "REHEARSAL, not a participant", Kind.DEMO: "SIMULATED demo, not a real person"}
        prompting = "PROMPTED, not natural behaviour" if self.is_prompted else ""
        return "; ".join(filter(None, (marks.get(self.source), prompting)))


class Condition(StrEnum):
    SES = "SES"
    NES = "NES"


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
    planned_id: str = ""  # Which phase of the study's protocol it was, if any.
    is_baseline: bool = False  # A phase that is named "baseline" always is, and stays so when it is renamed.

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_baseline", bool(self.is_baseline) or self.name.strip().casefold() == BASELINE)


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
    # The same two counts by other labels than that model's, under each set's `LabelSet.comparability_key`.
    other_counts: dict[str, tuple[int, int]] = field(default_factory=dict)
    kind: Kind | None = None  # Not known for a baseline that version 0.1.0 stored.
    fingerprint: str | None = None
    session_id: str = ""
    # The same two times for any of `other_counts` that was counted over only the labelled part of the baseline.
    other_seconds: dict[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Details:
    kind: Kind
    fps: float
    participant: str = ""
    notes: str = ""
    markers: tuple[Marker, ...] = ()
    phases: tuple[Phase, ...] = ()
    earlier_baseline: EarlierBaseline | None = None
    variables: dict[str, str] = field(default_factory=dict)  # The lab's own, such as group or visit.
    exclusion: str = ""  # Why it is left out of its study, if it is.
    # Random, and the same in every copy. Empty in archives and in sessions before format 4.
    session_id: str = field(default="", compare=False)
    study_id: str = ""  # Of the study that it was recorded in, or adopted into.

    @property
    def baseline_spans(self) -> tuple[Span, ...]:
        return merged((phase.start_s, phase.end_s) for phase in self.phases if phase.is_baseline)
