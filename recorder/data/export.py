"""What a format's writer is given."""

from dataclasses import dataclass
from pathlib import Path

from recorder.data.clock import Clock
from recorder.data.details import Details
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError


@dataclass(frozen=True)
class Video:
    """A film of the session, in which the first marker with the text `marker` is seen at `marker_s`."""

    path: Path
    marker: str | None = None
    marker_s: float = 0.0

    def lead_s(self, details: Details) -> float:
        """How long before the recording the film began."""
        if self.marker is None:
            return 0.0
        for marker in details.markers:
            if marker.text.casefold() == self.marker.casefold():
                return self.marker_s - marker.time_s
        known = ", ".join(repr(marker.text) for marker in details.markers) or "none"
        raise InputError(f"There is no marker {self.marker!r} to align the video by. The markers are: {known}.")


@dataclass(frozen=True)
class Export:
    """A recording's frames, with the details and labels that were chosen for it."""

    recording: Recording
    details: Details
    labels: LabelSet
    clock: Clock
    video: Video | None
