"""Tables in which a row holds whole bodies, whether or not a header names their joints."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from recorder.data.skeleton import JointState
from recorder.files.hints import Hints
from recorder.files.loose_rows import LooseRows, Rows, Top, column_of
from recorder.files.number_rows import numbers_in
from recorder.formats.skeletons.joint_names import JointColumns
from recorder.formats.skeletons.joint_states import StateReader, with_numbered_states
from recorder.formats.skeletons.skeleton_file import SkeletonFile
from recorder.formats.skeletons.time_columns import TimeColumns, stated_fps, tracking_id_of
from recorder.formats.skeletons.time_stamps import StampReader
from recorder.tracking.assembly import Bodies, empty_bodies
from recorder.tracking.cleaning import are_seen


class WideTable(SkeletonFile):
    def __init__(
        self, top: Top, hints: Hints, above: int, header: Sequence[str], bodies: Sequence[JointColumns]
    ) -> None:
        """Open a table with `above` lines over its first frame. `header` has a name, or none, for every column."""
        super().__init__(top.file, hints)
        self.joints = bodies[0].layout.joints_from(bodies[0].positions)
        self.stated_fps = stated_fps([cells for line, cells in top.rows if line <= above])
        self._columns = bodies
        positions = [column for body in bodies for columns in body.positions.values() for column in columns]
        self._read = sorted({*positions, *(column for body in bodies for column in body.states.values())})
        self._rows = LooseRows(top, above, len(header), range(min(positions), self._read[-1] + 1))
        # A nameless column among the joints is theirs, and no clock.
        self._others = {
            column: name
            for column, name in enumerate(header)
            if column not in self._read and (name or column not in self._rows.needed)
        }

    @cached_property
    def time_columns(self) -> TimeColumns:
        return TimeColumns.among(self._others, next(self._rows.blocks(), []))

    def stored_bodies(self) -> Iterator[Bodies]:
        columns = self.time_columns
        read_stamps = None if columns.stamp is None else StampReader(self._rows.top, columns.stamp)
        read_states = StateReader()
        for rows in self._rows.blocks():
            bodies = self.bodies_in(rows, read_states)
            if read_stamps:
                bodies["stamp"] = read_stamps(rows)[:, None]
            if columns.tracking_id is not None and len(self._columns) == 1:
                bodies["tracking_id"][:, 0] = list(map(tracking_id_of, column_of(rows, columns.tracking_id)))
            yield bodies.ravel()

    def bodies_in(self, rows: Rows, read_states: StateReader) -> Bodies:
        """Return the bodies in some rows, as `[row, body]`."""
        has_states = any(body.states for body in self._columns)
        values = np.empty((len(rows), self._rows.width))
        values[:, self._read] = numbers_in(self.file, with_numbered_states(rows) if has_states else rows, self._read)
        bodies = empty_bodies(len(rows) * len(self._columns)).reshape(len(rows), -1)
        bodies["line"] = [[line] for line, _ in rows]
        for slot, body in enumerate(self._columns):
            points = np.full((len(rows), len(body.layout.points), 3), np.nan)
            points[:, list(body.positions)] = values[:, list(body.positions.values())]
            states = np.full(points.shape[:2], JointState.TRACKED, np.uint8)
            is_seen = are_seen(points[:, list(body.states)])
            states[:, list(body.states)] = read_states(values[:, list(body.states.values())], is_seen)
            bodies["joints"][:, slot], bodies["states"][:, slot] = body.layout.adapt(points, states, body.positions)
        return bodies
