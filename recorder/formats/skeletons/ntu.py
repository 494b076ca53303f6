"""NTU RGB+D's .skeleton files: a count of frames, and for each a count of bodies, each with a line per joint."""

import logging
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

import numpy as np

from recorder.data.frames import BODY_SLOTS, SENSOR_FPS
from recorder.data.recording import Recording
from recorder.data.skeleton import JOINT_COUNT
from recorder.files.hints import Hints
from recorder.files.loose_rows import Rows, Top, cells_of
from recorder.files.number_rows import BLOCK_ROWS, numbers_in
from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.formats.skeletons.skeleton_file import SkeletonFile
from recorder.formats.skeletons.time_columns import TimeColumns, tracking_id_of
from recorder.tracking.assembly import Bodies, empty_bodies

log = logging.getLogger(__name__)

_BODY_VALUES, _JOINT_VALUES = 10, 12
_POSITION_AND_STATE = (0, 1, 2, 11)


def recognise(file: File, surroundings: Surroundings) -> Recording | None:
    top = surroundings.top_of(file)
    rows = [cells for _, cells in top.rows]
    if len(rows) < 2 or not all(len(cells) == 1 and cells[0].isdecimal() for cells in rows[:2]):
        return None
    widths = [len(cells) for cells in rows[1:] if cells != ["0"]]
    is_ntu = file.place.suffix.lower() == ".skeleton" or widths[:4] == [1, _BODY_VALUES, 1, _JOINT_VALUES]
    return NtuFile(file, surroundings.hints) if is_ntu else None


class NtuFile(SkeletonFile):
    joints = range(JOINT_COUNT)
    stated_fps = SENSOR_FPS
    marks_lost_tracking = True

    def __init__(self, file: File, hints: Hints) -> None:
        super().__init__(file, hints)
        self._top = Top(file, " ")

    @cached_property
    def time_columns(self) -> TimeColumns:
        return TimeColumns(are_counts=True)

    def stored_bodies(self) -> Iterator[Bodies]:
        heads: list[tuple[int, int, int]] = []  # The frame's line and number, and the body's tracking ID or 0.
        rows: Rows = []
        for line, number, bodies in self._frames():
            heads += [(line, number, tracking_id) for tracking_id, _ in bodies] or [(line, number, 0)]
            rows += [row for _, joints in bodies for row in joints]
            if len(heads) >= BLOCK_ROWS:
                yield self._block(heads, rows)
                heads, rows = [], []
        if heads:
            yield self._block(heads, rows)

    def _block(self, heads: list[tuple[int, int, int]], rows: Rows) -> Bodies:
        bodies = empty_bodies(len(heads))
        bodies[["line", "stamp", "tracking_id"]] = heads
        if rows:
            values = numbers_in(self.file, rows, _POSITION_AND_STATE).reshape(-1, JOINT_COUNT, 4)
            bodies["joints"][bodies["tracking_id"] > 0] = values[..., :3]
            bodies["states"][bodies["tracking_id"] > 0] = np.nan_to_num(values[..., 3]).clip(0, 2)
        return bodies

    def _frames(self) -> Iterator[tuple[int, int, list[tuple[int, Rows]]]]:
        """Yield each frame's line and number, and its bodies' tracking IDs and rows."""

        def next_row(width: int) -> tuple[int, str]:
            line, row = next(rows, (0, ""))
            found = row.count(",") + 1
            if (found < width and not row.endswith("\n")) or not line:
                raise EOFError
            if found != width and (found := len(cells_of(row))) != width:
                raise self.file.error(line, f"expected {width} values, but found {found}")
            return line, row.rstrip(",\n")

        def count(what: str, allowed: range) -> tuple[int, int]:
            line, text = next_row(1)
            if not (text.isdecimal() and len(text) < 10 and int(text) in allowed):
                raise self.file.error(line, f"expected the number of {what}, but found {text[:40]!r}")
            return line, int(text)

        def body() -> tuple[int, Rows]:
            tracking_id = tracking_id_of(next_row(_BODY_VALUES)[1].partition(",")[0])
            count("joints, 25", range(JOINT_COUNT, JOINT_COUNT + 1))
            return tracking_id, [next_row(_JOINT_VALUES) for _ in range(JOINT_COUNT)]

        with closing(self._top.below(0)) as rows:
            _, frame_count = count("frames", range(10**9))
            for number in range(frame_count):
                try:
                    line, body_count = count("bodies", range(BODY_SLOTS + 1))
                    yield line, number, [body() for _ in range(body_count)]
                except EOFError:
                    log.warning("%s is cut short: it has %d of its %d frames.", self.file, number, frame_count)
                    return
            if surplus := next(rows, None):
                raise self.file.error(surplus[0], f"the first line counts only {frame_count} frames")
