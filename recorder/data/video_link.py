"""A video of a session, and how its clock relates to the recording's."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from recorder.errors import InputError

Seconds = TypeVar("Seconds", float, NDArray[np.float64])

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".wmv")

# Clocks drift by parts in ten thousand, and an archive's stated rate can be a tenth out. More is a misplaced point.
MOST_DRIFT = 0.15
# An SMG video that is stamped 20 fps may have been captured at 30, or one stamped 28 at 15.
MOST_STRETCH = 0.6
# Nearer than this, being one frame out at either point would itself look like drift.
NEAREST_POINTS_S = 10.0


class SyncPoint(NamedTuple):
    """One moment on both clocks. A video's counts from the start of its file, as in a player."""

    time_s: float
    video_s: float


_TOGETHER = SyncPoint(0.0, 0.0)


@dataclass(frozen=True)
class Alignment:
    """The video's time is `lead_s + rate * time_s`: a line through one point, or through two where the clocks drift."""

    first: SyncPoint = _TOGETHER
    second: SyncPoint | None = None

    @classmethod
    def of_line(cls, lead_s: float, rate: float) -> Alignment:
        return cls(SyncPoint(0.0, lead_s), None if rate == 1 else SyncPoint(1000.0, lead_s + 1000 * rate))

    @classmethod
    def known(cls, lead_s: float, rate: float = 1.0) -> Alignment:
        """Return an alignment that needs no checking. It never equals `Alignment()`, which means "not aligned yet"."""
        return cls(SyncPoint(1.0, lead_s + rate), cls.of_line(lead_s, rate).second)

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (*self.first, *(self.second or ())))):
            raise InputError("A video can't be aligned by a time that is not a number.")
        if self.second and abs(self.second.time_s - self.first.time_s) < NEAREST_POINTS_S:
            raise InputError(f"The two points must be {NEAREST_POINTS_S:.0f} s apart or more. The further, the better.")
        if abs(self.rate - 1) > MOST_STRETCH:
            raise _speed_error(self.rate)

    def with_second(self, point: SyncPoint) -> Alignment:
        """Return the line through the first point and one that a person has matched, unless that must be misplaced."""
        matched = Alignment(self.first, point)
        if min(abs(matched.rate - 1), abs(matched.rate / self.rate - 1)) > MOST_DRIFT:
            raise _speed_error(matched.rate)
        return matched

    @property
    def rate(self) -> float:
        """The video's seconds for each of the recording's."""
        if self.second is None:
            return 1.0
        return (self.second.video_s - self.first.video_s) / (self.second.time_s - self.first.time_s)

    @property
    def lead_s(self) -> float:
        """The seconds by which the video began before the recording."""
        return self.video_s(0.0)

    def video_s(self, time_s: float) -> float:
        return self.first.video_s + self.rate * (time_s - self.first.time_s)

    def time_s(self, video_s: Seconds) -> Seconds:
        return self.first.time_s + (video_s - self.first.video_s) / self.rate

    def shifted(self, by_s: float) -> Alignment:
        """Return the alignment with the video `by_s` further on at every moment."""
        first, second = self.first, self.second
        return Alignment(
            SyncPoint(first.time_s, first.video_s + by_s), second and SyncPoint(second.time_s, second.video_s + by_s)
        )


def _speed_error(rate: float) -> InputError:
    return InputError(f"The video would run at {rate:.2f} times the recording's speed. Check both points.")


class RecordedVideo(NamedTuple):
    """The video that smglive recorded with a session, whether or not it is still linked."""

    name: str
    size: int | None  # In bytes. Unknown while it is being recorded, and after a crash.


@dataclass(frozen=True)
class VideoLink:
    """A session's video. It is kept out of `Details`, which exports copy, because its path can name a person."""

    path: Path
    alignment: Alignment = Alignment()
    is_found: bool = True  # If not, `path` is where it last was, and is only ever named.
    # Session formats 2 and 3 counted from the first key frame. `VideoFile.alignment_of` converts such an alignment.
    counts_from_picture: bool = False


class VideoSource(NamedTuple):
    """The video and the person that a recording's landmarks were estimated from. As text, it is that recording's ID."""

    content_key: str
    person: int  # Their first tracking ID, or 0 if nobody is seen.

    def __str__(self) -> str:
        return f"video-{self.content_key}-{self.person}"

    @classmethod
    def of(cls, recording_id: str) -> VideoSource | None:
        parts = re.fullmatch(r"video-([0-9a-f]+)-([0-9]{1,4})", recording_id)
        return cls(parts[1], int(parts[2])) if parts else None
