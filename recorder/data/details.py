"""What is known about a recording besides its frames and labels."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from recorder.data.sensor import KINECT_SENSOR, Device, Sensor, Space
from recorder.data.spans import Span, merged

BASELINE = "baseline"


class Purpose(StrEnum):
    """Whether the frames are a participant's, a recording played again, or a simulation."""

    REAL = "real"
    REHEARSAL = "rehearsal"
    DEMO = "demo"

    @property
    def mark(self) -> str:
        """The warning that is shown with such a recording. Empty for a real one."""
        marks = {Purpose.REHEARSAL: "REHEARSAL, not a participant", Purpose.DEMO: "SIMULATED demo, not a real person"}
        return marks.get(self, "")


class Kind(StrEnum):
    """The one word that tables and files show for a recording's sensor, purpose and prompting."""

    KINECT = "kinect"
    CAMERA = "camera"
    ARCHIVE = "archive"
    REHEARSAL = "rehearsal"
    DEMO = "demo"
    PROMPTED = "prompted"
    PROMPTED_REHEARSAL = "prompted_rehearsal"
    PROMPTED_DEMO = "prompted_demo"

    @staticmethod
    def of(sensor: Sensor, purpose: Purpose, is_prompted: bool = False) -> "Kind":
        if purpose != Purpose.REAL:
            return Kind(f"prompted_{purpose}" if is_prompted else purpose)
        if is_prompted:
            return Kind.PROMPTED
        return Kind.ARCHIVE if sensor.device == Device.UNKNOWN else Kind(sensor.device)

    @property
    def purpose(self) -> Purpose:
        return next((purpose for purpose in Purpose if self.endswith(purpose)), Purpose.REAL)

    @property
    def is_prompted(self) -> bool:
        return self.startswith(Kind.PROMPTED)

    @property
    def mark(self) -> str:
        """The warning that is shown with such a recording. Empty for a real person's natural behaviour."""
        prompting = "PROMPTED, not natural behaviour" if self.is_prompted else ""
        return "; ".join(filter(None, (self.purpose.mark, prompting)))


class Condition(StrEnum):
    """The two conditions that the stress estimate knows. A phase may have any other."""

    SES = "SES"
    NES = "NES"


def condition_named(text: str | None) -> str | None:
    """Return a condition as it is stored: a `Condition` for SES or NES in any letter case, and None for no text."""
    name = " ".join((text or "").split())
    return Condition.__members__.get(name.upper(), name or None)


@dataclass(frozen=True)
class Marker:
    time_s: float
    text: str


@dataclass(frozen=True)
class Phase:
    name: str
    start_s: float
    end_s: float
    condition: str | None = None
    planned_id: str = ""  # Which phase of the study's protocol it was, if any.
    is_baseline: bool = False  # A phase that is named "baseline" always is, and stays so when it is renamed.

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_baseline", bool(self.is_baseline) or self.name.strip().casefold() == BASELINE)
        object.__setattr__(self, "condition", condition_named(self.condition))

    @property
    def stress_condition(self) -> Condition | None:
        """The condition, if it is SES or NES."""
        return self.condition if isinstance(self.condition, Condition) else None


@dataclass(frozen=True)
class EarlierBaseline:
    """Micro-gestures counted, and stillness measured, in another recording of the same person."""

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
    space: Space = Space.METRIC_3D
    # For a camera, whose picture may hide more than the legs: each set's counts and times, in the order of `Place`.
    by_place: dict[str, tuple[tuple[int, ...], tuple[float, ...]]] = field(default_factory=dict)
    # The seconds still and the seconds seen, by part of the body. Not known for one stored before version 0.3.0.
    still_times: dict[str, tuple[float, float]] | None = None


@dataclass(frozen=True)
class Details:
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
    phase_order: str = ""  # The name of the study's order of phases that it was recorded in, if there were several.
    # These three are fixed when it is recorded.
    sensor: Sensor = field(default_factory=Sensor)
    purpose: Purpose = Purpose.REAL
    is_prompted: bool = False  # The person was asked to make the gestures.

    @staticmethod
    def of_kind(kind: Kind, *args: Any, **fields: Any) -> "Details":
        """Return the details of a recording whose file states only its kind."""
        sensors = {Kind.KINECT: KINECT_SENSOR, Kind.PROMPTED: KINECT_SENSOR, Kind.CAMERA: Sensor(Device.CAMERA)}
        sensor = sensors.get(kind, Sensor())
        return replace(Details(*args, **fields), sensor=sensor, purpose=kind.purpose, is_prompted=kind.is_prompted)

    @property
    def kind(self) -> Kind:
        return Kind.of(self.sensor, self.purpose, self.is_prompted)

    def recorded_as(self, other: "Details") -> "Details":
        """Return these details with another's frame rate, sensor, purpose and prompting, which no edit changes."""
        return replace(self, fps=other.fps, sensor=other.sensor, purpose=other.purpose, is_prompted=other.is_prompted)

    @property
    def baseline_spans(self) -> tuple[Span, ...]:
        return merged((phase.start_s, phase.end_s) for phase in self.phases if phase.is_baseline)
