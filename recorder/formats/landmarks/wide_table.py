"""Landmarks in a table with a row per pose: MediaPipe's, with the hands in a file beside it, and DeepLabCut's."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recorder.data.landmarks import HandLandmark
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.hints import Hints
from recorder.files.loose_rows import LooseRows, Top
from recorder.files.number_rows import numbers_in
from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.files.tables import letters
from recorder.formats.landmarks.landmark_file import LandmarkFile
from recorder.formats.landmarks.layouts import (
    LAYOUTS,
    Poses,
    are_landmarks,
    has_shoulders,
    landmark_named,
    layout_of,
    poses_of,
)
from recorder.formats.skeletons.skeleton_file import NoSkeletonError
from recorder.formats.skeletons.time_columns import TimeColumns, stated_fps
from recorder.formats.skeletons.time_stamps import StampReader

VISIBILITY = "visibility|vis|confidence|conf|score|likelihood|v|c"
_VALUE = f"[xyz]|{VISIBILITY}"
_VALUE_AND_NAME = (  # The first that fits counts: LEFT_INDEX ends in an x, but is no value.
    re.compile(rf"(?P<value>{_VALUE})(?:[\W_]+|(?=\d))(?P<name>.+)", re.IGNORECASE),
    re.compile(rf"(?P<name>.+?)[\W_]*(?P<value>{_VALUE})", re.IGNORECASE),
)
_NUMBERED = re.compile(r"(?:pose|body)?(?:landmark|lm|keypoint|kpt?|point)?\d+")
_PART = re.compile(r"(.+?)[_ -](body|hands|body_world)(\.\w+)", re.IGNORECASE)


class _Point(NamedTuple):
    name: str
    columns: dict[str, int]  # By value: "x", "y", and perhaps "z" and a word for its visibility.


def recognise(file: File, surroundings: Surroundings) -> Recording | None:
    top, stem, hands = surroundings.top_of(file), file.place.stem, None
    if part := _PART.fullmatch(file.name):
        beside = surroundings.files_in(file.place.parent)
        start = file.name[: part.start(2)]
        body, hands = (beside.get(f"{start}{name}{part[3]}".casefold()) for name in ("body", "hands"))
        if part[2].lower() == "body":
            stem = part[1]
        elif body and (recording := recognise(body, surroundings)):
            if part[2].lower() == "hands":
                return recording
            raise NoSkeletonError(f"{file} is the same recording as {body.name}, which is read in its place.")
        else:
            hands = None
    if table := _deeplabcut(top) or _named(top):
        return LandmarkTable(table, stem, surroundings.hints, hands)
    return None


class _Table:
    """A table whose header names points. Its other columns may hold a time and a person."""

    def __init__(self, top: Top, above: int, header: Sequence[str], points: Sequence[_Point]) -> None:
        self.top, self.above, self.points = top, above, points
        self._read = sorted(column for point in points for column in point.columns.values())
        self._rows = LooseRows(top, above, len(header), range(self._read[0], self._read[-1] + 1))
        self._others = {column: name for column, name in enumerate(header) if column not in self._read}

    @cached_property
    def time_columns(self) -> TimeColumns:
        return TimeColumns.among(self._others, next(self._rows.blocks(), []))

    def blocks(self) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        """Yield the rows' stamps, and `[row, point, xyz and visibility]`."""
        column = self.time_columns.stamp
        read_stamps = None if column is None else StampReader(self.top, column)
        for rows in self._rows.blocks():
            values = np.empty((len(rows), self._rows.width))
            values[:, self._read] = numbers_in(self.top.file, rows, self._read)
            points = np.tile([0.0, 0.0, 0.0, 1.0], (len(rows), len(self.points), 1))
            for index, point in enumerate(self.points):
                for value, place in point.columns.items():
                    points[:, index, "xyz".index(value) if value in ("x", "y", "z") else 3] = values[:, place]
            stamps = read_stamps(rows) if read_stamps else np.full(len(rows), np.nan)
            # Among rows with times, an empty one is a spreadsheet's, and no frame.
            is_frame = np.isfinite(stamps) | np.isfinite(points[..., 0]).any(axis=1) | (column is None)
            yield stamps[is_frame], points[is_frame]


class LandmarkTable(LandmarkFile):
    def __init__(self, table: _Table, stem: str, hints: Hints, hands: File | None) -> None:
        super().__init__(table.top.file, stem, hints)
        self._table, self._hands = table, hands
        self._names = [point.name for point in table.points]
        self.layout = layout_of(self._names)
        self.stated_fps = stated_fps([cells for line, cells in table.top.rows if line < table.above])

    def stored_poses(self) -> Iterator[Poses]:
        columns = self._table.time_columns
        self.stamps_are_counts = columns.are_counts
        self.has_several_people = None not in (columns.tracking_id, columns.stamp) and not self._hands
        hands = _hands_by_moment(self._hands) if self._hands else {}
        count, found = 0, 0
        for stamps, points in self._table.blocks():
            poses = poses_of(points, self._names)
            poses["stamp"] = stamps
            for index, moment in enumerate(_moments(stamps, count)):
                if (hand := hands.get(moment)) is not None:
                    poses["hands"][index], found = hand, found + 1
            count += len(poses)
            yield poses
        if 2 * found < len(hands):
            raise InputError(f"{self._hands} has other times than {self.file.name}. Both should be of one video.")


def _moments(stamps: NDArray[np.float64], rows_before: int) -> list[float]:
    """Return what pairs the rows of two files: their stamps or, without any, their places."""
    return list(np.where(np.isnan(stamps), -1.0 - rows_before - np.arange(len(stamps)), stamps).tolist())


def _hands_by_moment(file: File) -> dict[float, NDArray[np.float32]]:
    """Return `[side, landmark, xyz]` for each row with a hand. Its points go by their order, as names vary."""
    top = Top.of(file)
    for line, header in top.rows[: limits.MAX_METADATA_ROWS]:
        sides = [[one for one in _points_in(header) if side in one.name.lower()] for side in ("left", "right")]
        if all(len(side) == len(HandLandmark) for side in sides):
            hands, count = {}, 0
            for stamps, points in _Table(top, line, header, [*sides[0], *sides[1]]).blocks():
                points[~(np.isfinite(points[..., :2]).all(axis=-1) & points[..., :2].any(axis=-1))] = np.nan
                both = points[..., :3].reshape(len(points), 2, -1, 3).astype(np.float32)
                for moment, hand in zip(_moments(stamps, count), both, strict=True):
                    if not np.isnan(hand).all():
                        hands[moment] = hand.copy()
                count += len(points)
            return hands
    raise InputError(f"{file} should name 21 points of each hand, as in X_LEFT_WRIST. Mend it, or move it away.")


def _points_in(header: Sequence[str]) -> list[_Point]:
    """Return the points that have columns for x and y. A name that comes again is another point."""
    points: list[_Point] = []
    latest: dict[str, _Point] = {}
    for column, cell in enumerate(header):
        if match := next(filter(None, (pattern.fullmatch(cell) for pattern in _VALUE_AND_NAME)), None):
            key, value = letters(match["name"]), match["value"].lower()
            if key not in latest or value in latest[key].columns:
                latest[key] = _Point(match["name"], {})
                points.append(latest[key])
            latest[key].columns[value] = column
    return [point for point in points if {"x", "y"} <= point.columns.keys()]


def _named(top: Top) -> _Table | None:
    for line, header in top.rows[: limits.MAX_METADATA_ROWS]:
        if not any(cell[:1] in "xX" or cell[-1:] in "xX" for cell in header if cell):
            continue
        points = _points_in(header)
        names = [point.name for point in points]
        has_depth, has_visibility = (any(value in one.columns for one in points) for value in ("z", "visibility"))
        is_numbered = all(_NUMBERED.fullmatch(letters(name)) for name in names)
        is_named = are_landmarks(names, has_visibility=has_visibility)
        # Some of MediaPipe's scripts repeat the names of the eyes, so those files go by the order of their columns.
        is_by_order = len(set(names)) < len(names) if is_named else is_numbered
        if is_by_order and (len(points) == 33 or (len(points) == 17 and not has_depth)):
            ordered = zip(LAYOUTS[len(points)][1], points, strict=True)
            return _Table(top, line, header, [point._replace(name=name) for name, point in ordered])
        if is_named and is_by_order:
            raise NoSkeletonError(f"{top.file} names some landmarks twice. Give each person a row or a file.")
        if is_named:
            return _Table(top, line, header, points)
    return None


def _deeplabcut(top: Top) -> _Table | None:
    rows = {cells[0].lower(): (line, cells) for line, cells in top.rows[:5] if cells}
    if not {"bodyparts", "coords"} <= rows.keys():
        return None
    (_, parts), (line, values) = rows["bodyparts"], rows["coords"]
    header = ["frame", *(f"{value} {part}" for part, value in zip(parts[1:], values[1:], strict=False))]
    points = _points_in(header)
    names = [point.name for point in points]
    if len(set(names)) < len(names):
        raise NoSkeletonError(f"{top.file} is DeepLabCut's table of several individuals. Save one to a file.")
    unknown = [name for name in names if landmark_named(name) is None]
    if not has_shoulders(names) or any(re.search("wrist|elbow", name.lower()) for name in unknown):
        raise NoSkeletonError(
            f"{top.file} is DeepLabCut's table, but which joints these are can't be told: "
            f"{', '.join(unknown) or 'the shoulders'}. Name each with its side, as in left_shoulder and right_wrist."
        )
    return _Table(top, line, header, points)
