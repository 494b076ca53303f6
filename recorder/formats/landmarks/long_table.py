"""Landmarks in a table with a row per point, as COCO's often are: frame, person, keypoint, x, y."""

from collections.abc import Iterator, Sequence

import numpy as np

from recorder.data.recording import Recording
from recorder.files import limits
from recorder.files.headed_tables import columns_like
from recorder.files.hints import Hints
from recorder.files.loose_rows import LooseRows, Top, column_of
from recorder.files.number_rows import BLOCK_ROWS, numbers_in
from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.formats.landmarks.landmark_file import LandmarkFile
from recorder.formats.landmarks.layouts import LAYOUTS, Poses, are_landmarks, landmark_named, layout_of, poses_of
from recorder.formats.landmarks.wide_table import VISIBILITY
from recorder.formats.skeletons.time_columns import TimeColumns, stated_fps
from recorder.formats.skeletons.time_stamps import StampReader

_COLUMNS = {
    "point": "(keypoint|landmark|kpt?|joint|point|(body)?part)(id|idx|index|name|no|number)?|name",
    "x": "x|xpx|xpixels?",
    "y": "y|ypx|ypixels?",
    "z": "z",
    "visibility": VISIBILITY,
}


def recognise(file: File, surroundings: Surroundings) -> Recording | None:
    top = surroundings.top_of(file)
    for index, (line, header) in enumerate(top.rows[: limits.MAX_METADATA_ROWS]):
        if not any(cell[:1] in ("x", "X") for cell in header):
            continue
        found = {key: columns_like(header, pattern) for key, pattern in _COLUMNS.items()}
        columns = {key: header.index(names[0]) for key, names in found.items() if names}
        if columns.keys() >= {"point", "x", "y"}:
            cells = {"".join(cells[columns["point"] :][:1]) for _, cells in top.rows[index + 1 :]}
            names = _names_of(
                cells - {"", header[columns["point"]]}, header[columns["point"]], has_depth="z" in columns
            )
            return None if names is None else LandmarkRows(top, surroundings.hints, line, header, columns, names)
    return None


def _names_of(cells: set[str], heading: str, *, has_depth: bool) -> dict[str, str] | None:
    """Return the name of the point that each cell stands for, or None if the cells are not a pose estimator's."""
    if not cells or not all(cell.isdecimal() and len(cell) < 3 for cell in cells):
        return {cell: cell for cell in cells} if are_landmarks(list(cells), has_visibility=False) else None
    first = 0 if "0" in cells else 1
    count = max(map(int, cells)) + 1 - first
    if count != 33 and (has_depth or "joint" in heading.lower()):
        return None  # A depth sensor's.
    names = next((names for size, (_, names) in LAYOUTS.items() if 12 < count <= size), None)
    return {str(first + index): name for index, name in enumerate(names)} if names else None


class LandmarkRows(LandmarkFile):
    has_several_people = True

    def __init__(
        self, top: Top, hints: Hints, above: int, header: Sequence[str], columns: dict[str, int], names: dict[str, str]
    ) -> None:
        super().__init__(top.file, top.file.place.stem, hints)
        self.layout = layout_of(list(names.values()))
        self.stated_fps = stated_fps([cells for line, cells in top.rows if line < above])
        self._columns, self._names = columns, names
        self._others = {column: name for column, name in enumerate(header) if column not in columns.values()}
        self._rows = LooseRows(top, above, len(header), range(columns["x"], max(columns.values()) + 1))

    def stored_poses(self) -> Iterator[Poses]:
        """Yield the poses. One ends where a point comes round again, or the frame or the person changes."""
        clock = self._clock()
        if clock.stamp is None:
            raise self.file.error(self._rows.above, "no column gives each row's frame or time")
        self.stamps_are_counts = clock.are_counts
        read_stamps = StampReader(self._rows.top, clock.stamp)
        places = {place: self._columns[key] for place, key in enumerate(list(_COLUMNS)[1:]) if key in self._columns}
        known = dict(LAYOUTS.values())[self.layout]
        index_of = {landmark_named(name): index for index, name in enumerate(known) if landmark_named(name) is not None}
        poses: list[tuple[float, dict[int, list[float]]]] = []
        last = None
        for rows in self._rows.blocks(BLOCK_ROWS * len(known)):
            values = np.tile([0.0, 0.0, 0.0, 1.0], (len(rows), 1))
            values[:, list(places)] = numbers_in(self.file, rows, list(places.values()))
            people = [""] * len(rows) if clock.tracking_id is None else column_of(rows, clock.tracking_id)
            cells = column_of(rows, self._columns["point"])
            for stamp, person, cell, point in zip(
                read_stamps(rows).tolist(), people, cells, values.tolist(), strict=True
            ):
                if np.isnan(stamp):
                    continue
                index = index_of.get(landmark_named(self._names.get(cell, cell)))
                if (stamp, person) != last or index in poses[-1][1]:
                    if len(poses) == BLOCK_ROWS:
                        yield _block(poses, known)
                        poses = []
                    poses.append((stamp, {}))
                    last = stamp, person
                if index is not None:
                    poses[-1][1][index] = point
        yield _block(poses, known)

    def _clock(self) -> TimeColumns:
        """Return the columns of the time and the person, as the rows of one point show them."""
        rows = next(self._rows.blocks(BLOCK_ROWS * len(self._names)), [])
        cells = column_of(rows, self._columns["point"])
        return TimeColumns.among(self._others, [row for row, cell in zip(rows, cells, strict=True) if cell == cells[0]])


def _block(rows: list[tuple[float, dict[int, list[float]]]], names: Sequence[str]) -> Poses:
    points = np.full((len(rows), len(names), 4), np.nan)
    for pose, (_, by_index) in zip(points, rows, strict=True):
        if by_index:
            pose[list(by_index)] = list(by_index.values())
    poses = poses_of(points, names)
    poses["stamp"] = [stamp for stamp, _ in rows]
    return poses
