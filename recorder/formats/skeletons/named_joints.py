"""A row per frame or per body, with the joints named in a header or in the row itself."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import median_low

from recorder.data.recording import Recording
from recorder.files import limits
from recorder.files.loose_rows import Top, count_numbers
from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.files.tables import number_or_missing
from recorder.formats.skeletons.joint_names import JointColumns, bodies_named, is_joint_name
from recorder.formats.skeletons.wide_table import WideTable

_FEWEST_JOINTS = 3
_MOST_UNNAMED_COLUMNS = 4
_VALUES = ("x", "y", "z", "state")


def recognise(file: File, surroundings: Surroundings) -> Recording | None:
    top = surroundings.top_of(file)
    if (found := find_header(top)) is None:
        return None
    above, header, _ = found
    surplus = median_low([len(cells) for line, cells in top.rows if line > above] or [0]) - len(header)
    if not 0 < surplus <= _MOST_UNNAMED_COLUMNS:
        return WideTable(top, surroundings.hints, *found).checked()
    # Columns that the header leaves out, such as R's row numbers, may come before the others or after them.
    headers = ([*[""] * before, *header, *[""] * (surplus - before)] for before in range(surplus + 1))
    readings = [WideTable(top, surroundings.hints, above, names, _bodies(names)) for names in headers]
    return min(readings, key=WideTable.mean_bone).checked()


def find_header(top: Top) -> tuple[int, list[str], list[JointColumns]] | None:
    """Return the header's last line, a name for each column, and the bodies that it names."""
    for index in range(min(len(top.rows), limits.MAX_METADATA_ROWS)):
        for line, header in _readings(top.rows[index : index + 2]):
            if bodies := _bodies(header):
                next_line, below = next((row for row in top.rows if row[0] > line), (line, []))
                are_units = 2 * sum(number_or_missing(cell) is None for cell in below) > len(header)
                return next_line if are_units else line, header, bodies
    return None


def _bodies(header: Sequence[str]) -> list[JointColumns]:
    return [body for body in bodies_named(header) if len(body.positions) >= _FEWEST_JOINTS]


def _inline_header(cells: list[str]) -> list[str]:
    """Return a header for a row in which each joint's name, and perhaps its state, comes before its x, y, z."""
    header = [""] * len(cells)
    if len(cells) < len(_VALUES) * _FEWEST_JOINTS or 2 * count_numbers(cells) < len(cells):
        return []
    for column, name in enumerate(cells[:-3]):
        if number_or_missing(name) is None and is_joint_name(name):
            values = _VALUES[:3] if count_numbers([cells[column + 1]]) else ("state", *_VALUES[:3])
            header[column : column + 1 + len(values)] = ["joint", *(f"{name} {value}" for value in values)]
    return header if any(header) else []


def _readings(rows: Sequence[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """Yield the ways in which the first of two rows may be a header."""
    (line, names), (next_line, below) = rows[0], rows[-1]
    if inline := _inline_header(names):
        yield line - 1, inline
    if len(names) < _FEWEST_JOINTS or 2 * count_numbers(names) > len(names):
        return
    yield line, names
    are_joints = [is_joint_name(name) for name in names]
    if sum(are_joints) < _FEWEST_JOINTS:
        return
    first = are_joints.index(True)
    if 2 * count_numbers(below) < len(below):
        # Each joint is named once, over a row of axes.
        padded: list[str] = [*names, *[""] * len(below)]
        spread: Iterator[str] = accumulate(padded, lambda last, name: name or last)
        yield next_line, [f"{name} {axis}".strip() for name, axis in zip(spread, below, strict=False)]
        return
    named = [name for column, name in enumerate(names) if name or column < first]
    per_joint = (len(below) - len(named)) // sum(are_joints) + 1
    if per_joint in (3, 4):
        values = _VALUES[:per_joint]
        parts = ([f"{name} {value}" for value in values] if is_joint_name(name) else [name] for name in named)
        yield line, [name for part in parts for name in part]
