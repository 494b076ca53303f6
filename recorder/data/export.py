"""The input to a format's writer."""

from dataclasses import dataclass, replace
from pathlib import Path

from recorder.data.clock import Clock
from recorder.data.details import Details
from recorder.data.labels.label_set import LabelSet
from recorder.data.recording import Recording
from recorder.data.video_link import Alignment, SyncPoint, VideoLink
from recorder.errors import InputError


@dataclass(frozen=True)
class VideoChoice:
    """The user's choice in place of a session's video: a file, a marker that is seen at `marker_s`, or both."""

    path: Path | None = None
    marker: str | None = None
    marker_s: float = 0.0

    def instead_of(self, saved: VideoLink | None, details: Details) -> VideoLink | None:
        video = saved
        if self.path:
            if not self.path.is_file():
                raise InputError(f"{self.path} does not exist.")
            is_same = saved and saved.is_found and saved.path.samefile(self.path)
            video = saved if is_same else VideoLink(self.path)
        if self.marker is None:
            return video
        if video is None:
            raise InputError("The recording has no video of its own to align. Name one with --video.")
        for marker in details.markers:
            if marker.text.casefold() == self.marker.casefold():
                return replace(
                    video, alignment=Alignment(SyncPoint(marker.time_s, self.marker_s)), counts_from_picture=False
                )
        known = ", ".join(repr(marker.text) for marker in details.markers) or "none"
        raise InputError(f"There is no marker {self.marker!r} to align the video by. The markers are: {known}.")


@dataclass(frozen=True)
class Export:
    """A recording's frames, with the details and labels that were chosen for it."""

    recording: Recording
    details: Details
    labels: LabelSet
    clock: Clock
    video_choice: VideoChoice | None

    def video(self) -> VideoLink | None:
        return (self.video_choice or VideoChoice()).instead_of(self.recording.extras.video(), self.details)
