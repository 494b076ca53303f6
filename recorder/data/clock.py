"""How a recording's frame numbers, its own clock and the time of day relate."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np

from recorder.data.frames import Frames
from recorder.data.recording import Recording
from recorder.data.spans import FrameSpan, Span
from recorder.files.limits import MAX_DURATION_S, MAX_FRAME_NUMBER

# The sensor's clock and the host's drift apart, so they are compared afresh every so many frames.
_CLOCK_FRAMES = 32


class Clock:
    """Keeps 8 bytes a frame."""

    def __init__(self, fps: float) -> None:
        self.fps = fps
        self.frame_count = 0
        self._times_s = array("d")  # By frame number; a lost frame has the time of the next one.
        self._clock_times_s = array("d")
        self._utc_offsets_s = array("d")

    def add(self, frames: Frames) -> None:
        self.frame_count += len(frames)
        numbers_covered = np.diff(frames["number"], prepend=len(self._times_s))
        self._times_s.frombytes(np.repeat(frames["time_s"], numbers_covered).tobytes())
        has_utc = frames["utc_ns"] > 0
        if has_utc.any():
            times_s = frames["time_s"][has_utc]
            firsts = np.arange(0, len(times_s), _CLOCK_FRAMES)
            self._clock_times_s.extend(times_s[firsts])
            # A frame can reach the host late but never early, so the smallest offset is the truest.
            self._utc_offsets_s.extend(np.minimum.reduceat(frames["utc_ns"][has_utc] / 1e9 - times_s, firsts))

    @property
    def last_number(self) -> int:
        return len(self._times_s)

    @property
    def duration_s(self) -> float:
        """Up to the end of the last frame."""
        return self._times_s[-1] + 1 / self.fps if self._times_s else 0.0

    def time_at(self, number: int) -> float:
        return self._times_s[max(number, 1) - 1] if max(number, 1) <= self.last_number else self.duration_s

    def in_seconds(self, spans: Iterable[FrameSpan]) -> list[Span]:
        return [(self.time_at(first), self.time_at(last + 1)) for first, last in spans]

    def number_at(self, time_s: float) -> int:
        """The last frame at or before this time."""
        return max(bisect_right(self._times_s, time_s + 1e-6), 1)

    def nearest_number(self, time_s: float) -> int:
        """Before the first frame and after the last, numbers go on at the usual rate."""
        if not 0 <= time_s < self.time_at(self.last_number):
            edge = 1 if time_s < 0 else self.last_number
            return edge + round(min(max(time_s - self.time_at(edge), -MAX_DURATION_S), MAX_DURATION_S) * self.fps)
        before = self.number_at(time_s)
        after = self.number_at(self.time_at(before + 1))
        return min(before, after, key=lambda number: abs(self.time_at(number) - time_s))

    @property
    def knows_utc(self) -> bool:
        return bool(self._clock_times_s)

    def utc(self, time_s: float) -> str:
        return utc_text(time_s + self._utc_offsets_s[max(bisect_right(self._clock_times_s, time_s) - 1, 0)])


class RegularClock(Clock):
    """For labels that come without their frames. A `frame_count` of 0 is unknown, and sets no end."""

    def __init__(self, fps: float, frame_count: int) -> None:
        super().__init__(fps)
        self.frame_count = frame_count or MAX_FRAME_NUMBER

    @property
    def last_number(self) -> int:
        return self.frame_count

    @property
    def duration_s(self) -> float:
        return self.frame_count / self.fps

    def time_at(self, number: int) -> float:
        return min(max(number - 1, 0), self.frame_count) / self.fps

    def number_at(self, time_s: float) -> int:
        return min(max(int(time_s * self.fps + 1e-6) + 1, 1), self.frame_count)


def clock_of(recording: Recording) -> Clock:
    clock = Clock(recording.details().fps)
    for frames in recording.frames():
        clock.add(frames)
    return clock


def utc_text(epoch_s: float) -> str:
    return datetime.fromtimestamp(epoch_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
