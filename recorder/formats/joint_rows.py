"""A row per joint, which a column names or numbers."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from recorder.data.recording import Recording
from recorder.data.skeleton import JOINT_COUNT, Joint, JointState
from recorder.files.hints import Hints
from recorder.files.loose_rows import LooseRows, Rows, Top, column_of, count_numbers
from recorder.files.number_rows import BLOCK_ROWS, numbers_in
from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.formats.foreign import ForeignFile, NoSkeletonError
from recorder.formats.joint_names import (
    SHOULDER_CENTRE,
    V1_JOINT_COUNT,
    joint_named,
    letters,
    position_columns,
    shoulder_centre_among,
)
from recorder.formats.joint_states import StateReader, with_numbered_states
from recorder.formats.row_marks import Marks, stated_fps, tracking_id_of
from recorder.formats.time_stamps import StampReader
from recorder.tracking.assembly import Bodies, empty_bodies
from recorder.tracking.cleaning import are_seen

_SAMPLE_ROWS = 2 * JOINT_COUNT
_WIDTHS = range(4, 40)
_FEWEST_JOINTS = 5


def recognise(file: File, surroundings: Surroundings) -> Recording | None:
    top = surroundings.top_of(file)
    sample = [cells for _, cells in top.rows[-_SAMPLE_ROWS:] if len(cells) in _WIDTHS and count_numbers(cells) >= 3]
    for column in range(min(map(len, sample), default=0)):
        cells = [row[column] for row in sample]
        if joints := _joints_of(cells):
            try:
                return JointRows(top, surroundings.hints, column, joints, max(map(len, sample))).checked()
            except NoSkeletonError:
                if not cells[0].isdecimal():
                    raise
    return None


def _joints_of(cells: Sequence[str]) -> dict[str, int]:
    """What each cell of a column means, if they are joints that come round again."""
    names = set(cells)
    if len(names) == len(cells):
        return {}
    for count in (JOINT_COUNT, V1_JOINT_COUNT):
        for first in (0, 1):
            if names == set(numbers := [str(first + joint) for joint in range(count)]):
                numbered = {number: joint for joint, number in enumerate(numbers)}
                return numbered | ({numbers[Joint.NECK]: SHOULDER_CENTRE} if count == V1_JOINT_COUNT else {})
    joints = {name: joint for name in names if (joint := joint_named(name)) is not None}
    return joints if len(joints) >= _FEWEST_JOINTS else {}


class JointRows(ForeignFile):
    def __init__(self, top: Top, hints: Hints, column: int, joints: dict[str, int], width: int) -> None:
        super().__init__(top.file, hints)
        centre, self.is_v1 = shoulder_centre_among(list(joints.values()))
        self._joints = {name: centre if joint == SHOULDER_CENTRE else joint for name, joint in joints.items()}
        self.joints = set(self._joints.values())
        self._column = column
        names_at = ("".join(cells[column : column + 1]) for _, cells in top.rows)
        first = next(index for index, name in enumerate(names_at) if name in joints or joint_named(name) is not None)
        self.stated_fps = stated_fps([cells for _, cells in top.rows[:first]])
        header = top.rows[first - 1][1] if first else []
        named = position_columns([(place, 0, letters(name)) for place, name in enumerate(header)])
        if named.positions:
            self._read = [*named.positions[0], *named.states.values()]
        else:
            header = []
            self._read = list(range(column + 1, column + (5 if width == column + 5 else 4)))
        names = dict.fromkeys(range(column), "") | dict(enumerate(header))
        self._others = {place: name for place, name in names.items() if place not in (column, *self._read)}
        needed = range(min(self._read), max(column, *self._read) + 1)
        self._rows = LooseRows(top, top.rows[first][0] - 1, max(width, len(header), needed.stop), needed)

    @cached_property
    def marks(self) -> Marks:
        rows = next(self._rows.blocks(BLOCK_ROWS * JOINT_COUNT))
        names = column_of(rows, self._column)
        return Marks.among(self._others, [row for row, name in zip(rows, names, strict=True) if name == names[0]])

    def stored_bodies(self) -> Iterator[Bodies]:
        """A body ends where a joint comes round again, or the tracking ID changes."""
        marks = self.marks
        read_stamps = None if marks.stamp is None else StampReader(self._rows.top, marks.stamp)
        read_states = StateReader()
        for rows, joints, starts in self._whole_bodies():
            values = numbers_in(self.file, with_numbered_states(rows), self._read)
            firsts = [rows[start] for start in starts]
            bodies = empty_bodies(len(starts))
            places = np.searchsorted(starts, np.arange(len(rows)), side="right") - 1, joints
            bodies["line"] = [line for line, _ in firsts]
            bodies["joints"][places] = values[:, :3]
            has_states = len(self._read) > 3
            bodies["states"][places] = read_states(values[:, 3], are_seen(values)) if has_states else JointState.TRACKED
            if read_stamps:
                bodies["stamp"] = read_stamps(firsts)
            if marks.tracking_id is not None:
                bodies["tracking_id"] = list(map(tracking_id_of, column_of(firsts, marks.tracking_id)))
            yield bodies

    def _whole_bodies(self) -> Iterator[tuple[Rows, list[int], list[int]]]:
        """Blocks of rows, with each row's joint, and the rows at which bodies start."""
        rows: Rows = []
        joints: list[int] = []
        starts: list[int] = []
        last_id = None
        id_column = self.marks.tracking_id
        for block in self._rows.blocks():
            names = column_of(block, self._column)
            owners = names if id_column is None else column_of(block, id_column)
            for row, name, owner in zip(block, names, owners, strict=True):
                if (joint := self._joints.get(name, joint_named(name))) is None or joint == SHOULDER_CENTRE:
                    continue  # Such as an ear, which other sensors have.
                is_another = id_column is not None and owner != last_id
                if not starts or is_another or joint in joints[starts[-1] :]:
                    if len(starts) == BLOCK_ROWS:
                        yield rows, joints, starts
                        rows, joints, starts = [], [], []
                    starts.append(len(rows))
                rows.append(row)
                joints.append(joint)
                last_id = owner
        if rows:
            yield rows, joints, starts
