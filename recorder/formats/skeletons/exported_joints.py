"""The joints.csv that smglive exports. It keeps its frames' numbers, and its unit and axes are known."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from recorder.data.details import Details, Kind
from recorder.data.frames import SENSOR_FPS
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.headed_tables import find_table
from recorder.files.hints import Hints
from recorder.files.loose_rows import Rows
from recorder.files.number_rows import numbers_in
from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.formats.skeletons.joint_states import StateReader
from recorder.formats.skeletons.named_joints import find_header
from recorder.formats.skeletons.skeleton_file import NoSkeletonError
from recorder.formats.skeletons.time_columns import TimeColumns
from recorder.formats.skeletons.wide_table import WideTable
from recorder.tracking.assembly import Bodies

_ENDING = "joints.csv"
_FIRST_COLUMNS = ["frame", "time_s", "spine_base_x"]
_CAMERA_COLUMN, _CAMERA_BIDS_ENDING = "spine_base_x_heights", "_tracksys-camera_motion.tsv"


def recognise(file: File, surroundings: Surroundings) -> Recording | None:
    names = (cell for _, cells in surroundings.top_of(file).rows[:1] for cell in cells)
    if file.name.endswith(_CAMERA_BIDS_ENDING) or _CAMERA_COLUMN in names:
        raise NoSkeletonError(
            f"{file} is exported from a camera's recording. It holds picture heights and lacks the face, "
            "so it can't be read back: use the session, video or landmark file that it came from."
        )
    found = find_header(surroundings.top_of(file)) if file.name.lower().endswith(f".{_ENDING}") else None
    if found is None or found[1][: len(_FIRST_COLUMNS)] != _FIRST_COLUMNS:
        return None
    joints = ExportedJoints(surroundings.top_of(file), Hints(length_unit="m", axes="x,y,z"), *found)
    joints.summary = surroundings.files_in(file.place.parent).get("summary.csv")
    joints.stated_fps = SENSOR_FPS  # For a recording of one frame.
    return joints


class ExportedJoints(WideTable):
    summary: File | None = None
    marks_lost_tracking = True

    @property
    def name(self) -> str:
        return self.file.name[: -len(_ENDING) - 1]

    @cached_property
    def time_columns(self) -> TimeColumns:
        return TimeColumns(stamp=1, unit_s=1.0)

    def details(self) -> Details:
        return replace(super().details(), purpose=self._kind.purpose)

    def bodies_in(self, rows: Rows, read_states: StateReader) -> Bodies:
        bodies = super().bodies_in(rows, read_states)
        bodies["number"] = np.nan_to_num(numbers_in(self.file, rows, [0])).clip(0, limits.MAX_FRAME_NUMBER)
        return bodies

    @cached_property
    def _kind(self) -> Kind:
        """The kind in the summary that was exported with it, so that a demo or a rehearsal stays marked."""
        with suppress(InputError):
            if table := self.summary and find_table(self.summary, {"recording", "kind"}.issubset):
                for row in table.rows():
                    if row.cells["recording"] == self.name and row.cells["kind"] in (Kind.DEMO, Kind.REHEARSAL):
                        return Kind(row.cells["kind"])
        return Kind.ARCHIVE
