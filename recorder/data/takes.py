"""Knowing a recording by its frames, whatever its name, place or format."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.data.recording import Recording
from recorder.errors import InputError

_OPENING_FRAMES = 100
_UPPER_JOINTS = 12  # An export leaves out legs that the sensor only guessed at.
_SHARE_IN_A_COPY = 0.95  # An export's regular grid may skip a frame here and there.


def fingerprint(recording: Recording) -> str:
    """Of the first tracked frames. Model cards and baselines store it, so its values must never change."""
    return hashlib.sha256(b"".join(islice(_poses(_raw(recording)), _OPENING_FRAMES))).hexdigest()[:12]


def is_same_take(a: Recording, b: Recording) -> bool:
    return Take(a).is_same(Take(b))


@dataclass(frozen=True)
class Take:
    """A recording that is to be compared with many. Only its opening is read, until that matches another's."""

    recording: Recording

    def is_same(self, other: "Take") -> bool:
        a, b = self.recording, other.recording
        if not (a.has_frames and b.has_frames):
            return a.name == b.name and _labelled_frames(a) == _labelled_frames(b)
        if self._start_ns and other._start_ns and self._start_ns != other._start_ns:
            return False  # Demos and rehearsals repeat the same poses.
        if not (self._opening or other._opening):
            return self._start_ns == other._start_ns != 0
        return (
            self.shares_frames(other)
            and a.details().kind.mark == b.details().kind.mark
            # An export holds whoever was followed in the end.
            and (_are_alike(_raw(a), _raw(b)) or _are_alike(a.frames(), b.frames()))
        )

    def shares_frames(self, other: "Take") -> bool:
        """Also true of a rehearsal, and of a copy that was cut short."""
        return not self._opening.isdisjoint(other._opening)

    @cached_property
    def _opening(self) -> set[int]:
        readings = (_raw(self.recording), self.recording.frames())
        return {hash(pose) for blocks in readings for pose in islice(_poses(blocks), _OPENING_FRAMES)}

    @cached_property
    def _start_ns(self) -> int:
        return next((int(frames["utc_ns"][0]) for frames in _raw(self.recording)), 0)

    def _worth(self) -> tuple[float, ...]:
        """People's work on this copy: corrections, other labels, then details. An original beats its export."""
        try:
            labels, details = self.recording.labels(), self.recording.details()
            corrected = labels.reviewed or () if labels and labels.name == "corrected" else ()
            entered = (details.participant, details.notes, details.earlier_baseline, *details.markers, *details.phases)
            return (
                round(sum(last + 1 - first for first, last in corrected) / self.recording.frame_count(), 2)
                if corrected
                else 0,
                labels is not None,
                len(list(filter(None, entered))),
                self.recording.has_frames,
                self.recording.has_frames and self._start_ns > 0,
            )
        except InputError:
            return ()


def copies_among(
    recordings: Iterable[Recording],
    match: Callable[[Take, Take], bool] = Take.is_same,
    beside: Iterable[Recording] = (),
) -> dict[str, Recording]:
    """The origin of each to leave out, with the one that stands for it: one `beside`, or that with the most work."""
    fixed = [Take(recording) for recording in beside]
    groups = [[take] for take in fixed]
    for take in map(Take, recordings):
        for group in groups:
            with suppress(InputError):  # One that can't be read fails where it is used.
                if match(take, group[0]):
                    group.append(take)
                    break
        else:
            groups.append([take])
    copies: dict[str, Recording] = {}
    for index, group in enumerate(groups):
        if len(group) > 1:
            kept = group[0] if index < len(fixed) else max(group, key=Take._worth)
            copies |= {take.recording.origin: kept.recording for take in group if take is not kept}
    return copies


def _raw(recording: Recording) -> Iterator[Frames]:
    return getattr(recording, "raw_frames", recording.frames)()


def _poses(blocks: Iterable[Frames]) -> Iterator[bytes]:
    """The followed person's, to the millimetre."""
    for frames in blocks:
        joints = followed_joints(frames)[frames["followed"] != NOBODY, :_UPPER_JOINTS]
        yield from map(np.ndarray.tobytes, np.nan_to_num(joints * 1000).round().astype("<i4"))


def _are_alike(*readings: Iterable[Frames]) -> bool:
    fewer, more = sorted((set(map(hash, _poses(blocks))) for blocks in readings), key=len)
    return fewer <= more and len(fewer) >= _SHARE_IN_A_COPY * len(more)


def _labelled_frames(recording: Recording) -> list[tuple[str, int, int]] | None:
    labels = recording.labels()
    return [(event.label, event.start_frame, event.end_frame) for event in labels.events] if labels else None
