"""How a recording's frame numbers, its own clock and the time of day relate."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recorder.data.frames import Frames
from recorder.data.measures import Times
from recorder.data.recording import Recording
from recorder.data.spans import FrameSpan, Span
from recorder.files.limits import MAX_DURATION_S, MAX_FRAME_NUMBER

# The sensor's clock and the host's drift apart, so they are compared afresh every so many frames.
_CLOCK_FRAMES = 32
_NO_TIMES = Times(0, b"", b"", b"")


class Clock:
    """A recording's frame times, at 8 bytes a frame. They are the same however the frames are split into blocks."""

    def __init__(self, fps: float, stored: Times = _NO_TIMES) -> None:
        self.fps = fps
        self.frame_count = stored.frame_count
        self._times_s = array("d", stored.by_number_s)  # A lost frame has the time of the next one.
        self._compared_s = array("d", stored.compared_s)
        self._utc_offsets_s = array("d", stored.utc_offsets_s)
        self._utc_frames = 0

    def as_times(self) -> Times:
        arrays = (self._times_s, self._compared_s, self._utc_offsets_s)
        return Times(self.frame_count, *(values.tobytes() for values in arrays))

    def add(self, frames: Frames) -> None:
        """Note the times of the next block of frames, or of a track."""
        numbers, times_s, utc_ns = frames["number"], frames["time_s"], frames["utc_ns"]
        self.frame_count += len(frames)
        has_lost = len(frames) and numbers[-1] - len(self._times_s) != len(frames)
        by_number_s = np.repeat(times_s, np.diff(numbers, prepend=len(self._times_s))) if has_lost else times_s
        self._times_s.frombytes(by_number_s.tobytes())
        if len(timed := (utc_ns > 0).nonzero()[0]):
            self._compare(times_s[timed], utc_ns[timed] / 1e9 - times_s[timed])

    def _compare(self, times_s: NDArray[np.float64], offsets_s: NDArray[np.float64]) -> None:
        """Note the host clock's offset. A frame can arrive late but never early, so the smallest is the truest."""
        owed = -self._utc_frames % _CLOCK_FRAMES
        self._utc_frames += len(times_s)
        if owed:
            self._utc_offsets_s[-1] = min(self._utc_offsets_s[-1], offsets_s[:owed].min())
        if owed < len(times_s):
            firsts = np.arange(owed, len(times_s), _CLOCK_FRAMES)
            self._utc_offsets_s.frombytes(np.minimum.reduceat(offsets_s, firsts).tobytes())
            self._compared_s.frombytes(times_s[firsts].tobytes())

    @property
    def times_s(self) -> NDArray[np.float64]:
        """A copy of every frame's time, by frame number."""
        return np.frombuffer(self._times_s.tobytes())

    @property
    def last_number(self) -> int:
        return len(self._times_s)

    @property
    def duration_s(self) -> float:
        """The time up to the end of the last frame."""
        return self._times_s[-1] + 1 / self.fps if self._times_s else 0.0

    def time_at(self, number: int) -> float:
        return self._times_s[max(number, 1) - 1] if max(number, 1) <= self.last_number else self.duration_s

    def in_seconds(self, spans: Iterable[FrameSpan]) -> list[Span]:
        return [(self.time_at(first), self.time_at(last + 1)) for first, last in spans]

    def numbers_until(self, time_s: float) -> int:
        """Return how many frames, lost ones included, have come by exactly this time."""
        return bisect_right(self._times_s, time_s)

    def number_at(self, time_s: float) -> int:
        """Return the number of the last frame at or before this time."""
        return max(self.numbers_until(time_s + 1e-6), 1)

    def times_at(self, numbers: NDArray[np.integer[Any]]) -> NDArray[np.float64]:
        return np.append(self.times_s, self.duration_s).take(numbers - 1, mode="clip")

    def numbers_at(self, times_s: NDArray[np.float64]) -> NDArray[np.int64]:
        return np.maximum(np.searchsorted(self.times_s, times_s + 1e-6, "right"), 1)

    def nearest_numbers(self, times_s: NDArray[np.float64]) -> NDArray[np.int64]:
        """Return the frame nearest to each time. Beyond the recording's ends, numbers go on at the usual rate."""
        before = self.numbers_at(times_s)
        after = self.numbers_at(self.times_at(before + 1))
        numbers = np.where(abs(self.times_at(after) - times_s) < abs(self.times_at(before) - times_s), after, before)
        for edge, is_beyond in ((self.last_number, times_s >= self.time_at(self.last_number)), (1, times_s < 0)):
            beyond_s = (times_s[is_beyond] - self.time_at(edge)).clip(-MAX_DURATION_S, MAX_DURATION_S)
            numbers[is_beyond] = edge + np.rint(beyond_s * self.fps)
        return numbers

    @property
    def knows_utc(self) -> bool:
        return bool(self._compared_s)

    def utc(self, time_s: float) -> str:
        return utc_text(time_s + self._utc_offsets_s[max(bisect_right(self._compared_s, time_s) - 1, 0)])


class RegularClock(Clock):
    """An even clock for labels that come without their frames. A `frame_count` of 0 is unknown, and sets no end."""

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

    def times_at(self, numbers: NDArray[np.integer[Any]]) -> NDArray[np.float64]:
        return np.asarray((numbers - 1).clip(0, self.frame_count) / self.fps)

    def numbers_at(self, times_s: NDArray[np.float64]) -> NDArray[np.int64]:
        return (times_s * self.fps + 1e-6).clip(0, self.frame_count - 1).astype(np.int64) + 1


def clock_of(recording: Recording) -> Clock:
    if measures := recording.extras.measures():
        return Clock(recording.details().fps, measures.times)
    clock = Clock(recording.details().fps)
    for frames in recording.without_orientations().raw_frames():
        clock.add(frames)
    return clock


def utc_text(epoch_s: float) -> str:
    return datetime.fromtimestamp(epoch_s, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
