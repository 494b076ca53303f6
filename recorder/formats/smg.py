"""A sample in the SMG archive layout."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from decoder.events import Event
from recorder.data.classes import SMG_CLASSES, Classes, GestureClass
from recorder.data.details import Condition, Details, Kind, Phase
from recorder.data.frames import Frames, one_person_frames
from recorder.data.labels import LabelSet
from recorder.data.skeleton import JOINT_COUNT
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.number_rows import data_rows, number_blocks
from recorder.files.paths import File
from recorder.files.tables import Row, read_table
from recorder.tracking.cleaning import Metres, without_frozen

log = logging.getLogger(__name__)

SMG_FPS = 28.0
VALUES_PER_JOINT = 11
ROW_WIDTH = JOINT_COUNT * VALUES_PER_JOINT
# Each joint's x, y, z, then its quaternion with w moved from first to last.
POSE_COLUMNS = [joint * VALUES_PER_JOINT + value for joint in range(JOINT_COUNT) for value in (0, 1, 2, 4, 5, 6, 3)]
PARTS = ("skeleton", "data", "finelabels", "stress", "tflabels_new", "reviewed", "origin")
_FPS_RANGE = (5, 240)
_YES_NO = {"yes": True, "true": True, "y": True, "1": True, "no": False, "false": False, "n": False, "0": False}


@dataclass(frozen=True)
class SmgSample:
    name: str
    parts: dict[str, File]
    class_file: File | None = None

    @property
    def origin(self) -> str:
        return str(self.parts.get("skeleton") or self.parts["finelabels"])

    def details(self) -> Details:
        phases = tuple(self._stress_phase(row) for row in self._table("stress", ("start", "end", "state")))
        return Details(self._kind(), self._fps, phases=phases)

    def frame_count(self) -> int:
        return self._last_frame

    def frames(self) -> Iterator[Frames]:
        if "skeleton" not in self.parts:
            raise InputError(f"{self.origin} has no {self.name}_skeleton.csv beside it.")
        return without_frozen(self._raw_frames())

    def labels(self) -> LabelSet | None:
        if "finelabels" not in self.parts:
            return None
        classes = read_classes(self.class_file) if self.class_file else SMG_CLASSES
        label_of = {gesture.file_id: gesture.label for gesture in classes}
        events = []
        for row in self._table("finelabels", ("file_id", "start", "end")):
            if (file_id := row.whole_number("file_id")) not in label_of:
                raise row.error(f"class {file_id} is not in {self.class_file or 'the SMG class list'}")
            start, end = self._frame_span(row)
            events.append(Event(label_of[file_id], start, end, (start - 1) / self._fps, (end - 1) / self._fps))
        events.sort(key=lambda event: (event.start_frame, event.end_frame))
        reviewed = tuple(map(self._frame_span, self._table("reviewed", ("start", "end"))))
        return LabelSet("archive", classes, tuple(events), reviewed=reviewed if "reviewed" in self.parts else None)

    def coded_phases(self, ses_code: int | None) -> tuple[Phase, ...]:
        """The episodes in SMG's own state file, where `code % 10 == ses_code` is the stressed state."""
        phases = []
        for row in self._table("tflabels_new", ("episode", "start", "end", "code")):
            if ses_code is None:
                raise InputError(
                    f"{row.file} codes the states as 1 and 2, and which is SES is not published. "
                    "Ask SMG's authors, then give it as --ses-code."
                )
            if (code := row.whole_number("code") % 10) not in (1, 2):
                raise row.error(f"the code should end in 1 or 2, not {code}")
            phases.append(self._phase(row, Condition.SES if code == ses_code else Condition.NES))
        return tuple(phases)

    def _raw_frames(self) -> Iterator[Frames]:
        skeleton = self.parts["skeleton"]
        in_metres = Metres(skeleton)
        count = 0
        for values in number_blocks(skeleton, ROW_WIDTH, POSE_COLUMNS):
            poses = values.reshape(len(values), JOINT_COUNT, -1)
            frames = one_person_frames(in_metres(poses[..., :3]), self._fps, first_number=count + 1)
            frames["orientations"][:, 0] = np.where(np.abs(poses[..., 3:]) < 2, poses[..., 3:], 0)
            count += len(frames)
            yield frames
        if self._data and (stated := self._data.whole_number("frames")) != count:
            log.warning("%s has %d frames, but %s says %d.", skeleton, count, self._data.file.name, stated)

    @cached_property
    def _data(self) -> Row | None:
        rows = self._table("data", ("frames", "fps", "max_depth"), optional=1)
        if len(rows) > 1:
            raise rows[1].error("expected one row only")
        return rows[0] if rows else None

    @cached_property
    def _fps(self) -> float:
        if self._data is None:
            if "skeleton" in self.parts:
                log.warning("%s has no _data.csv with its frame rate, so SMG's 28 fps is taken.", self.origin)
            return SMG_FPS
        if not _FPS_RANGE[0] <= (fps := self._data.number("fps")) <= _FPS_RANGE[1]:
            raise self._data.error(f"fps should lie between {_FPS_RANGE[0]} and {_FPS_RANGE[1]}, not {fps:g}")
        return fps

    @cached_property
    def _last_frame(self) -> int:
        if "skeleton" not in self.parts:
            return limits.MAX_FRAME_NUMBER
        return sum(1 for _ in data_rows(self.parts["skeleton"], ROW_WIDTH))

    def _kind(self) -> Kind:
        kinds = {row.cells["value"].casefold() for row in self._table("origin", ("key", "value"))}
        return next((kind for kind in (Kind.DEMO, Kind.REHEARSAL) if kind in kinds), Kind.ARCHIVE)

    def _table(self, part: str, columns: tuple[str, ...], optional: int = 0) -> list[Row]:
        return read_table(self.parts[part], columns, optional=optional) if part in self.parts else []

    def _frame_span(self, row: Row) -> tuple[int, int]:
        start, end = row.whole_number("start"), row.whole_number("end")
        if end < start:
            raise row.error(f"the end, {end}, comes before the start, {start}")
        if start < 1 or end > self._last_frame:
            raise row.error(f"frames {start} to {end} lie outside the recording's 1 to {self._last_frame}")
        return start, end

    def _stress_phase(self, row: Row) -> Phase:
        if (state := row.cells["state"].upper()) not in Condition.__members__:
            raise row.error(f"the state should be SES or NES, not {row.cells['state']!r}")
        return self._phase(row, Condition(state))

    def _phase(self, row: Row, condition: Condition) -> Phase:
        start, end = self._frame_span(row)
        return Phase("episode", (start - 1) / self._fps, end / self._fps, condition)


def read_classes(file: File) -> Classes:
    groups = {gesture.label: gesture.group for gesture in SMG_CLASSES}
    classes: list[GestureClass] = []
    for row in read_table(file, ("id", "label", "name", "micro_gesture")):
        file_id, label = row.whole_number("id"), row.cells["label"].lower()
        micro_gesture = _YES_NO.get(row.cells["micro_gesture"].lower().removesuffix(".0").removesuffix(",0"))
        if micro_gesture is None:
            raise row.error(f"micro_gesture should be yes or no, not {row.cells['micro_gesture']!r}")
        if any(file_id == known.file_id or label == known.label for known in classes):
            raise row.error(f"the id {file_id} or the label {label!r} is listed twice")
        if len(classes) == limits.MAX_CLASSES:
            raise row.error(f"past the limit of {limits.MAX_CLASSES} classes")
        classes.append(GestureClass(file_id, label, row.cells["name"], micro_gesture, groups.get(label)))
    if not classes:
        raise InputError(f"{file} lists no classes.")
    return tuple(classes)
