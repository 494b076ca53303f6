"""A row per frame or per body, under a header that names the joints."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from recorder.data.recording import Recording
from recorder.files import limits
from recorder.files.loose_rows import Top, count_numbers
from recorder.files.paths import File
from recorder.files.surroundings import Surroundings
from recorder.formats.frame_rows import FrameRows
from recorder.formats.joint_names import JointColumns, bodies_named, joint_named

_FEWEST_JOINTS = 3
_VALUES = ("x", "y", "z", "state")


def recognise(file: File, surroundings: Surroundings) -> Recording | None:
    top = surroundings.top_of(file)
    found = find_header(top)
    return FrameRows(top, surroundings.hints, *found).checked() if found else None


def find_header(top: Top) -> tuple[int, list[str], list[JointColumns]] | None:
    """Its last line, a name for each column, and the bodies in it."""
    for index in range(min(len(top.rows), limits.MAX_METADATA_ROWS)):
        for line, header in _readings(top.rows[index : index + 2]):
            bodies = [body for body in bodies_named(header) if len(body.positions) >= _FEWEST_JOINTS]
            if bodies:
                return line, header, bodies
    return None


def _readings(rows: Sequence[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """The ways in which the first of two rows may be a header."""
    (line, names), (next_line, below) = rows[0], rows[-1]
    if len(names) < _FEWEST_JOINTS or 2 * count_numbers(names) > len(names):
        return
    if len(below) == len(names) + 1 and [cells[0] for _, cells in rows[1:]] == ["1"]:
        yield line, ["", *names]  # R numbers the rows, and gives that column no name.
    yield line, names
    are_joints = [joint_named(name) is not None for name in names]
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
        parts = ([name] if joint_named(name) is None else [f"{name} {value}" for value in values] for name in named)
        yield line, [name for part in parts for name in part]
