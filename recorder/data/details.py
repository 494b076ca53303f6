"""What is known about a recording besides its frames and labels."""

from dataclasses import dataclass, field
from enum import StrEnum

from recorder.data.spans import Span, merged

BASELINE = "baseline"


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
class EarlierBaseline:
    """Micro-gestures counted in another recording of the same person."""

    recording: str
    participant: str
    model_hash: str
    upper_body: int
    legs: int
    observed_s: float
    legs_observed_s: float
    # The same two counts by other labels than that model's, under each set's `LabelSet.yardstick`.
    other_counts: dict[str, tuple[int, int]] = field(default_factory=dict)
    kind: Kind | None = None  # Not known for a baseline that version 0.1.0 stored.
    fingerprint: str | None = None


@dataclass(frozen=True)
class Details:
    kind: Kind
    fps: float
    participant: str = ""
    notes: str = ""
    markers: tuple[Marker, ...] = ()
    phases: tuple[Phase, ...] = ()
    earlier_baseline: EarlierBaseline | None = None

    @property
    def baseline_spans(self) -> tuple[Span, ...]:
        return merged((phase.start_s, phase.end_s) for phase in self.phases if phase.is_baseline)
