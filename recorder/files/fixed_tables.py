"""Tables whose columns are known beforehand, so that they need no header."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from recorder.files import limits
from recorder.files.paths import File
from recorder.files.tables import (
    DURATION,
    END,
    FRAMES,
    SECONDS,
    SEPARATORS,
    START,
    Row,
    is_heading,
    letters,
    parse_number,
    records,
    split_row,
    table_rows,
    top_lines,
)

_CLASS = "(file|class|gesture|label|action)(id|number|name)?|id"
# Other names for a column, as patterns over a header's letters and digits.
_SPELLINGS = {
    "start": f"{START}({FRAMES})?|frame{START}",
    "end": f"{END}({FRAMES})?|frame{END}",
    "start_s": START + SECONDS,
    "end_s": END + SECONDS,
    "duration": DURATION,
    "duration_s": DURATION + SECONDS,
    "duration_frames": f"({DURATION}|n|num)?{FRAMES}",
    "file_id": _CLASS,
    "class": _CLASS,
    "label": "class|gesture",
    "id": "(file|class|gesture)id|number",
    "name": "displayname|description",
    "micro_gesture": "(is)?micro(gesture)?",
    "key": "(hot|shortcut)key|shortcut",
    "state": "condition|stress(state)?|label",
    "frames": "(n|num|numberof|total)frames|framecount",
    "fps": "(frame)?rate",
}
# Columns that say the same in another way, the most exact first.
_STAND_INS = {"start": ("start_s",), "end": ("end_s", "duration_frames", "duration_s", "duration")}
_NAMELESS = re.compile(r"(v|x|var|col|column|field|unnamed)\d+")  # What R, Excel and pandas call a column.


@dataclass(frozen=True)
class _ColumnOrder:
    separator: str
    above: int  # The last line of the header or titles.
    header: Sequence[str]
    places: Mapping[str, int]


def read_table(file: File, columns: Sequence[str], *, optional: int = 0, extras: Sequence[str] = ()) -> Iterator[Row]:
    """Yield the rows of a table whose last `optional` columns may be absent, and are not read.

    A header may give the columns in any order and add others. Without one they are taken in order.
    `extras` come last, and are read as empty where they are absent.
    """
    layout = _layout(file, columns, optional, extras)
    for number, cells in table_rows(file, layout.separator, layout.above):
        texts = {column: cells[place] for column, place in layout.places.items() if place < len(cells)}
        if len(cells) > len(layout.header) or not all(texts.get(name) or name in extras for name in layout.places):
            raise file.error(number, f"expected {', '.join(layout.header)}, but found {', '.join(cells)[:60]!r}")
        yield Row(file, number, {column: texts.get(column, "") for column in (*layout.places, *extras)})


def _layout(file: File, columns: Sequence[str], optional: int, extras: Sequence[str]) -> _ColumnOrder:
    required = columns[: len(columns) - optional]
    separator = _separator([line for _, line in top_lines(file, 2 * limits.MAX_HEADING_ROWS)], len(required))
    with closing(file.lines(limits.MAX_TABLE_BYTES)) as lines:
        top = list(islice(records(file, lines, separator), limits.MAX_HEADING_ROWS + 1))
    header = (*columns, *extras)
    in_order = {column: header.index(column) for column in (*required, *extras)}
    for index, (number, cells) in enumerate(top[: limits.MAX_HEADING_ROWS]):
        if not is_heading(cells, separator, len(columns)):
            return _ColumnOrder(separator, number - 1, header, in_order)
        below, following = top[index + 1] if index + 1 < len(top) else (limits.MAX_TABLE_BYTES, [])
        is_over_data = len(following) == len(cells) and not is_heading(following, separator, len(cells))
        has_names = not all(_NAMELESS.fullmatch(letters(name)) for name in cells)
        known = [column for column in columns if _places(cells, column)]
        if len(known) >= 2 or (is_over_data and has_names):
            present = [*required, *(column for column in extras if _places(cells, column))]
            return _ColumnOrder(
                separator, below - 1, cells, dict(_place(file, number, cells, name) for name in present)
            )
    if top:
        raise file.error(top[0][0], f"expected a table of {', '.join(required)}")
    return _ColumnOrder(separator, 0, header, in_order)


def _separator(top: Sequence[str], width: int) -> str:
    """Return the separator that gives the most rows of numbers, since titles and names may hold any of them."""

    def fit(separator: str) -> tuple[int, ...]:
        rows = [cells for line in top if len(cells := split_row(line, separator)) >= width]
        numeric = sum(any(parse_number(cell) is not None for cell in cells) for cells in rows)
        return numeric > 0 and separator != " ", numeric, len(rows), sum(separator in line for line in top)

    return max(SEPARATORS, key=fit)


def _places(header: Sequence[str], column: str) -> list[tuple[str, int]]:
    """Return where the header has the column, or else the best stand-in for it, and which of those it is."""
    for candidate in (column, *_STAND_INS.get(column, ())):
        for pattern in (letters(candidate), _SPELLINGS.get(candidate, candidate)):
            if found := [place for place, name in enumerate(header) if re.fullmatch(pattern, letters(name))]:
                return [(candidate, place) for place in found]
    return []


def _place(file: File, number: int, header: Sequence[str], column: str) -> tuple[str, int]:
    found = _places(header, column)
    if not found:
        names = " or ".join((column, *_STAND_INS.get(column, ())))
        raise file.error(number, f"the header lacks the column {names}. It has {', '.join(header)[:100]}")
    if len(found) > 1:
        raise file.error(number, f"{' and '.join(header[place] for _, place in found)} could each be the {column}")
    return found[0]
