"""Knowing a recording by its frames, whatever its name, place or format."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from recorder.data.clock import clock_of
from recorder.data.details import Kind
from recorder.data.frames import NOBODY, Frames, followed_joints
from recorder.data.labels import LabelSet, Role, name_key
from recorder.data.recording import Recording
from recorder.errors import InputError

_OPENING_FRAMES = 100
_UPPER_JOINTS = 12  # An export leaves out legs that the sensor only guessed at.
_SHARE_IN_A_COPY = 0.95  # An export's regular grid may skip a frame here and there.


def fingerprint(recording: Recording) -> str:
    """Of the first tracked frames. Model cards and baselines store it, so its values must never change."""
    measures = recording.measures()
    return measures.fingerprint if measures else fingerprint_of(recording.raw_frames())


def fingerprint_of(raw_frames: Iterable[Frames]) -> str:
    return hashlib.sha256(b"".join(islice(_poses(raw_frames), _OPENING_FRAMES))).hexdigest()[:12]


def is_same_take(a: Recording, b: Recording) -> bool:
    return RecordingIdentity(a).is_same(RecordingIdentity(b))


@dataclass(frozen=True)
class RecordingIdentity:
    """A recording that is to be compared with many. Only its opening is read, until that matches another's."""

    recording: Recording

    def is_same(self, other: "RecordingIdentity") -> bool:
        a, b = self.recording, other.recording
        if not (a.has_frames and b.has_frames):
            return a.name == b.name and _gestures(*a.label_sets()) == _gestures(*b.label_sets())
        if self.start_ns and other.start_ns and self.start_ns != other.start_ns:
            return False  # Demos and rehearsals repeat the same poses.
        if not (self._opening or other._opening):
            return self.start_ns == other.start_ns != 0
        return (
            self.shares_frames(other)
            and a.details().kind.mark == b.details().kind.mark
            # An export holds whoever was followed in the end.
            and (_are_alike(a.raw_frames(), b.raw_frames()) or _are_alike(a.frames(), b.frames()))
        )

    def is_copy(self, other: "RecordingIdentity") -> bool:
        """The same take, even if one of them was cut short."""
        has_frames = self.recording.has_frames and other.recording.has_frames
        return (has_frames and self.start_ns == other.start_ns != 0 and self.shares_frames(other)) or self.is_same(
            other
        )

    def rehearses(self, other: "RecordingIdentity") -> bool:
        """Whether it was recorded while the other, of a real person, was played."""
        ours, theirs = (take.recording.details().kind.source for take in (self, other))
        is_played = ours == Kind.REHEARSAL and not theirs.mark
        return is_played and self.recording.has_frames and other.recording.has_frames and self.shares_frames(other)

    def shares_frames(self, other: "RecordingIdentity") -> bool:
        """Also true of a rehearsal, and of a copy that was cut short."""
        return not self._opening.isdisjoint(other._opening)

    @cached_property
    def _opening(self) -> set[int]:
        readings = [self.recording.raw_frames()]
        if self.recording.follow_corrections():
            readings.append(self.recording.frames())
        return {hash(pose) for blocks in readings for pose in islice(_poses(blocks), _OPENING_FRAMES)}

    @cached_property
    def start_ns(self) -> int:
        return self.recording.start_ns()

    def _worth(self, wanted: str | None) -> tuple[int, ...]:
        """The `wanted` labels, corrections, other labels, frames, then details. An original beats its export."""
        recording = self.recording
        try:
            label_sets = recording.label_sets()
            details = recording.details()
            events = {labels.name: _gestures(labels) for labels in label_sets}
            coded = [labels for labels in label_sets if labels.role in (Role.CODING, Role.AGREED)]
            entered = (details.participant, details.notes, details.earlier_baseline, *details.markers, *details.phases)
            entered += tuple(details.variables)
            return (
                name_key(wanted or "") in map(name_key, events),
                sum(len(events[labels.name] ^ events.get(labels.based_on or "", set())) for labels in coded),
                sum(last + 1 - first for labels in coded for first, last in labels.reviewed),
                len(recording.follow_corrections()),
                any(labels.is_editable for labels in label_sets),
                any(labels.reviewed for labels in label_sets),
                clock_of(recording).frame_count if recording.has_frames and self.start_ns else 0,
                len(list(filter(None, entered))),
                recording.has_frames,
                recording.has_frames and recording.seek(1) is not None,
            )
        except InputError:
            return ()


def copies_among(
    recordings: Iterable[Recording],
    match: Callable[[RecordingIdentity, RecordingIdentity], bool] = RecordingIdentity.is_copy,
    beside: Iterable[Recording] = (),
    labels_name: str | None = None,
) -> dict[str, Recording]:
    """The origin of each to leave out, with the one that stands for it: one `beside`, or that with the most work."""
    fixed, groups = [RecordingIdentity(recording) for recording in beside], _Groups(match)
    for take in fixed:
        groups.begin(take)
    for take in map(RecordingIdentity, recordings):
        groups.add(take)
    copies: dict[str, Recording] = {}
    for index, group in enumerate(groups.members):
        if len(group) > 1:
            kept = group[0] if index < len(fixed) else max(group, key=lambda take: take._worth(labels_name))
            copies |= {take.recording.origin: kept.recording for take in group if take is not kept}
    return copies


class _Groups:
    """A take is compared only with those that share its name, its start or an opening pose, as any match does."""

    def __init__(self, match: Callable[[RecordingIdentity, RecordingIdentity], bool]) -> None:
        self.members: list[list[RecordingIdentity]] = []
        self._match = match
        self._marked: defaultdict[object, list[int]] = defaultdict(list)
        self._needs_poses = (
            match is not RecordingIdentity.is_copy
        )  # Copies that know their starts are told by those, unread.

    def add(self, take: RecordingIdentity) -> None:
        for index in sorted({index for mark in self._marks(take) for index in self._marked.get(mark, ())}):
            with suppress(InputError):  # One that can't be read fails where it is used.
                if self._match(take, self.members[index][0]):
                    self.members[index].append(take)
                    return
        self.begin(take)

    def begin(self, take: RecordingIdentity) -> None:
        marks = self._marks(take)
        self.members.append([take])
        self._file_under(marks, len(self.members) - 1)

    def _marks(self, take: RecordingIdentity) -> list[object]:
        marks: list[object] = [take.recording.name]
        with suppress(InputError):
            if take.recording.has_frames:
                marks += [("start", take.start_ns)] if take.start_ns else []
                if not (take.start_ns or self._needs_poses):
                    self._needs_poses = True
                    for index, (first, *_) in enumerate(self.members):
                        self._file_under(self._marks(first), index)
                marks += take._opening if self._needs_poses else ()
        return marks

    def _file_under(self, marks: Iterable[object], index: int) -> None:
        for mark in marks:
            self._marked[mark].append(index)


def _poses(blocks: Iterable[Frames]) -> Iterator[bytes]:
    """The followed person's, to the millimetre."""
    for frames in blocks:
        joints = followed_joints(frames)[frames["followed"] != NOBODY, :_UPPER_JOINTS]
        yield from map(np.ndarray.tobytes, np.nan_to_num(joints * 1000).round().astype("<i4"))


def _are_alike(*readings: Iterable[Frames]) -> bool:
    fewer, more = sorted((set(map(hash, _poses(blocks))) for blocks in readings), key=len)
    return fewer <= more and len(fewer) >= _SHARE_IN_A_COPY * len(more)


def _gestures(*label_sets: LabelSet) -> set[tuple[str, int, int]]:
    return {(event.label, event.start_frame, event.end_frame) for labels in label_sets for event in labels.events}
