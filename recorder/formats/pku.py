"""PKU-MMD's own text files: two bodies a row, with no tracking IDs."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from recorder.data.classes import GestureClass
from recorder.data.details import Details, Kind
from recorder.data.frames import SENSOR_FPS, Frames, empty_frames
from recorder.data.labels import LabelSet
from recorder.data.skeleton import JOINT_COUNT, Joint, JointState
from recorder.errors import InputError
from recorder.files.number_rows import data_rows, number_blocks
from recorder.files.paths import File
from recorder.files.tables import read_table, separator_of, split_row
from recorder.tracking.cleaning import Metres
from recorder.tracking.participant import Follower

_BODIES = 2
_ROW_WIDTH = _BODIES * JOINT_COUNT * 3
PKU_CLASSES = tuple(GestureClass(number, f"pku_{number}", f"PKU-MMD action {number}") for number in range(1, 52))
_TORSO = [Joint.SPINE_BASE, Joint.SPINE_MID, Joint.SPINE_SHOULDER]
_LONGEST_STEP_M = 0.35
_REMEMBERED_FRAMES = 15


def looks_like_pku(file: File) -> bool:
    try:
        with closing(file.lines()) as lines:
            return any(len(split_row(line, separator_of(line))) == _ROW_WIDTH for _, line in islice(lines, 5))
    except InputError:
        return False


@dataclass(frozen=True)
class PkuFile:
    skeleton: File
    label_file: File | None

    @property
    def name(self) -> str:
        return self.skeleton.place.stem

    @property
    def origin(self) -> str:
        return str(self.skeleton)

    def details(self) -> Details:
        return Details(Kind.ARCHIVE, SENSOR_FPS)

    def frame_count(self) -> int:
        return sum(1 for _ in data_rows(self.skeleton, _ROW_WIDTH))

    def frames(self) -> Iterator[Frames]:
        in_metres, tracker, follower = Metres(self.skeleton), _Tracker(), Follower()
        done = 0
        for values in number_blocks(self.skeleton, _ROW_WIDTH, range(_ROW_WIDTH)):
            bodies = in_metres(values.reshape(len(values), _BODIES, JOINT_COUNT, 3))
            frames = empty_frames(len(bodies))
            frames["number"] = done + 1 + np.arange(len(bodies))
            frames["time_s"] = (frames["number"] - 1) / SENSOR_FPS
            frames["joints"][:, :_BODIES] = bodies
            frames["joint_states"][:, :_BODIES] = np.isfinite(bodies[..., 0]) * JointState.TRACKED
            frames["tracking_ids"][:, :_BODIES] = [
                tracker.identify(places) for places in bodies[:, :, _TORSO].mean(axis=2)
            ]
            follower.apply(frames)
            done += len(frames)
            yield frames

    def labels(self) -> LabelSet | None:
        if self.label_file is None:
            return None
        frame_count = self.frame_count()
        events = []
        for row in read_table(self.label_file, ("class", "start", "end", "confidence"), optional=1):
            number, start, end = (row.whole_number(column) for column in ("class", "start", "end"))
            if not 1 <= number <= len(PKU_CLASSES):
                raise row.error(f"PKU-MMD's classes run from 1 to {len(PKU_CLASSES)}, not to {number}")
            if not 0 <= start <= end < frame_count:
                raise row.error(f"frames {start} to {end} are no stretch of the recording's 0 to {frame_count - 1}")
            events.append(Event(f"pku_{number}", start + 1, end + 1, start / SENSOR_FPS, end / SENSOR_FPS))
        return LabelSet("archive", PKU_CLASSES, tuple(sorted(events, key=lambda event: event.start_frame)))


class _Tracker:
    """Stands in for the sensor's tracking IDs: a body is whoever was just there."""

    def __init__(self) -> None:
        self._new_ids = count(1)
        self._recent: dict[int, tuple[NDArray[np.float32], int]] = {}  # ID to place and frames since.

    def identify(self, places: NDArray[np.float32]) -> list[int]:
        # From left to right, so that the order of the slots makes no difference.
        slots = sorted(np.flatnonzero(np.isfinite(places[:, 0])).tolist(), key=lambda slot: places[slot, 0])
        self._recent = {key: (place, age + 1) for key, (place, age) in self._recent.items() if age < _REMEMBERED_FRAMES}
        steps = [
            (float(np.linalg.norm(places[slot] - place)), slot, key)
            for slot in slots
            for key, (place, _) in self._recent.items()
        ]
        ids = [0] * len(places)
        for step_m, slot, key in sorted(steps, key=itemgetter(0)):
            if step_m < _LONGEST_STEP_M and not ids[slot] and key not in ids:
                ids[slot] = key
        for slot in slots:
            ids[slot] = ids[slot] or next(self._new_ids)
            self._recent[ids[slot]] = (places[slot], 0)
        return ids
