"""A take: the frames from one restart of the pipeline to the next, recorded or only monitored."""

import math
from dataclasses import dataclass, field, replace

from decoder.events import Event
from models.stress.trace import Reading, StressTrace
from recorder.data.details import Details, Marker, Phase
from recorder.data.frames import Frames
from recorder.data.labels.postures import HeldPosture
from recorder.session.writer import SessionWriter


@dataclass
class LiveRun:
    """`details` changes under the capture's mutex, and the fields from `events` on belong to the pipeline's thread.

    Both only append to a list or replace a field, so a view can read it at any time.
    """

    position: int  # In the ring buffer, of the first frame after `backlog`.
    backlog: Frames
    details: Details
    stress: StressTrace
    writer: SessionWriter | None = None
    events: list[Event] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    provisional: tuple[str, float] | None = None  # The gesture under way, and its confidence.
    postures: list[HeldPosture] = field(default_factory=list)
    posture: HeldPosture | None = None  # The spell that has not ended yet.
    labelled_frame: int = 0
    labelled_s: float = 0.0

    @property
    def open_phase(self) -> Phase | None:
        return next((phase for phase in self.details.phases if math.isinf(phase.end_s)), None)

    def mark(self, time_s: float, text: str) -> None:
        marker = Marker(time_s, text)
        self.details = replace(self.details, markers=(*self.details.markers, marker))
        if self.writer:
            self.writer.add_marker(marker)

    def set_phase(self, time_s: float, begun: Phase | None) -> None:
        """End the open phase at this time, and add the one that has begun, if any."""
        phases = [replace(p, end_s=max(time_s, p.start_s)) if math.isinf(p.end_s) else p for p in self.details.phases]
        self.details = replace(self.details, phases=(*phases, begun) if begun else tuple(phases))
        self.stress.set_phases(self.details.phases)
        if self.writer:
            self.writer.set_phase(time_s, begun)
