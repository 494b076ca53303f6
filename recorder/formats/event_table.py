"""A plain table of events under a header, in seconds, milliseconds or frames. smglive's own is one."""

import re
from typing import Any

from recorder.data.annotations import Annotation, LabelFile
from recorder.files.headed_tables import HeadedTable, columns_like, find_table
from recorder.files.paths import File
from recorder.files.tables import DURATION, END, FRAMES, SECONDS, START, Row

_WHOLE = r"\d+(\.0)?"
_MILLISECONDS = "(time)?(in)?(ms|msecs?|milliseconds)"
_UNITS = {"frames": FRAMES, "seconds": SECONDS, "ms": _MILLISECONDS, "bare": "(time)?"}
# Each is tried in turn, so that a column called "event" or "name" is the label only where there is no better one.
_LABEL = ("label", "class|gesture|behaviou?r", "(class|gesture|label)(name|id)|annotation|code|action", "event|name")
_GROUPINGS = {"tier": "tier", "subject": "subject|participant|person", "observation": "observation(id)?|recording"}


def read(file: File) -> LabelFile | None:
    table = find_table(file, _is_header)
    if table is None:
        return None
    label = next(filter(None, map(table.column, _LABEL)), None)
    timing = {unit: columns for unit in _UNITS if (columns := _timing(table, unit))}
    if label is None or not timing:
        lacking = "a label" if label is None else "an end or a duration, in the unit of the start"
        raise file.error(table.line, f"the header lacks {lacking}. It has {', '.join(table.header)[:100]}")
    rows = table.rows()
    if len(timing) > 1:
        timing.pop("bare", None)
    elif "bare" in timing and not all(re.fullmatch(_WHOLE, row.cells[name]) for row in rows for name in timing["bare"]):
        timing = {"seconds": timing["bare"]}
    groupings = {field: name for field, pattern in _GROUPINGS.items() if (name := table.column(pattern))}
    annotations = []
    for row in rows:
        if not row.cells[label]:
            raise row.error(f"{label} is empty")
        given: dict[str, Any] = {unit: _span(row, unit, *columns) for unit, columns in timing.items()}
        if "ms" in given:
            given.setdefault("seconds", given.pop("ms"))
        given |= {field: row.cells[name] for field, name in groupings.items()}
        annotations.append(Annotation(row.cells[label], row.place, **given))
    return LabelFile(annotations, has_class_numbers=True)


def _is_header(names: list[str]) -> bool:
    """It names a start and one thing more, which a title that happens to hold "from" does not."""
    ends = (_pattern(edge, unit) for edge in (END, DURATION) for unit in _UNITS)
    has_start = any(columns_like(names, _pattern(START, unit)) for unit in _UNITS)
    return has_start and any(columns_like(names, pattern) for pattern in (*ends, *_LABEL))


def _pattern(edge: str, unit: str) -> str:
    return f"{edge}{_UNITS[unit]}" + {"frames": f"|frame{edge}", "bare": f"|(t|time){edge}"}.get(unit, "")


def _timing(table: HeadedTable, unit: str) -> tuple[str, str] | None:
    """The columns of the start, and of the end or else the duration. Only the start need name the unit."""
    start = table.column(_pattern(START, unit))
    units = (unit,) if table.column(_pattern(START, "bare")) else (unit, "bare")
    patterns = (_pattern(edge, stated) for stated in units for edge in (END, DURATION))
    end = start and next(filter(None, map(table.column, patterns)), None)
    return (start, end) if start and end else None


def _span(row: Row, unit: str, *columns: str) -> tuple[float, float]:
    is_counted = unit in ("frames", "bare")
    start, end = (row.whole_number(name) if is_counted else row.time_s(name, in_ms=unit == "ms") for name in columns)
    if not columns_like(columns[1:], f"{DURATION}.*"):
        return start, end
    if unit == "bare":
        raise row.error(f"{' and '.join(columns)} have no unit. Name it, as in start_s or start_frame")
    return start, start + end - (unit == "frames")
