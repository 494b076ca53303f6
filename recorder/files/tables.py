"""Small tables, as people and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from recorder.errors import InputError
from recorder.files import limits
from recorder.files.paths import File
from recorder.files.writing import unguarded

SEPARATORS = "\t;|, "  # Commas come late because they may be decimal marks.

START, END, DURATION = "(start|begin|onset|first|from)", "(end|stop|offset|last|to)", "(duration|length)"
SECONDS, FRAMES = "(time)?(in)?(s|secs?|seconds)", "(in)?frames?"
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
class Row:
    file: File
    line: int
    cells: dict[str, str]

    def number(self, column: str) -> float:
        value = parse_number(self.cells[column])
        if value is None or not math.isfinite(value):
            raise self.error(f"{column} should be a number, not {self.cells[column][:40]!r}")
        return value

    def whole_number(self, column: str) -> int:
        text, value = self.cells[column], self.number(column)
        # "2.000" is two in one country and two thousand in the next.
        if not value.is_integer() or (text.endswith((".000", ",000")) and 0 < abs(value) < 1000):
            raise self.error(f"{column} should be a whole number with no separator, not {text!r}")
        return int(value)

    def error(self, problem: str) -> InputError:
        return self.file.error(self.line, problem)


def parse_number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def split_row(line: str, separator: str) -> list[str]:
    return _trimmed(next(csv.reader([line.strip("\n")], delimiter=separator, skipinitialspace=True)))


def is_heading(cells: Sequence[str], separator: str, width: int) -> bool:
    """A title or a header, as opposed to a row of `width` values with a mistake in it."""
    numeric = [parse_number(cell) is not None for cell in cells]
    if len(cells) == width and separator != " ":
        return not any(numeric)
    return 2 * sum(numeric) <= len(cells) and (separator == " " or not any(numeric[:1]))


def read_table(file: File, columns: Sequence[str], *, optional: int = 0, extras: Sequence[str] = ()) -> list[Row]:
    """The rows of a table whose last `optional` columns may be absent, and are not read.

    A header may give the columns in any order and add others. Without one they are taken in order.
    `extras` come last, and are read as empty where they are absent.
    """
    lines = list(file.lines(limits.MAX_TABLE_BYTES))
    required = columns[: len(columns) - optional]
    separator = _separator(lines, len(required))
    filled = list(records(file, lines, separator))
    for index, (number, cells) in enumerate(filled[: limits.MAX_HEADING_ROWS]):
        if is_heading(cells, separator, len(columns)):
            below = filled[index + 1 :]
            following = below[0][1] if below else []
            is_over_data = len(following) == len(cells) and not is_heading(following, separator, len(cells))
            has_names = not all(_NAMELESS.fullmatch(letters(name)) for name in cells)
            known = [column for column in columns if _places(cells, column)]
            if len(known) >= 2 or (is_over_data and has_names):
                present = [*required, *(column for column in extras if _places(cells, column))]
                return _rows(file, below, cells, dict(_place(file, number, cells, name) for name in present), extras)
        else:
            header = (*columns, *extras)
            places = {column: header.index(column) for column in (*required, *extras)}
            return _rows(file, filled[index:], header, places, extras)
    if filled:
        raise file.error(filled[0][0], f"expected a table of {', '.join(required)}")
    return []


def _separator(lines: Sequence[str], width: int) -> str:
    """The one that gives the most rows of numbers, since titles and names may hold any of them."""
    top = [line for line in lines if line.strip(SEPARATORS + "\n")][: 2 * limits.MAX_HEADING_ROWS]

    def fit(separator: str) -> tuple[int, ...]:
        rows = [cells for line in top if len(cells := split_row(line, separator)) >= width]
        numeric = sum(any(parse_number(cell) is not None for cell in cells) for cells in rows)
        return numeric > 0 and separator != " ", numeric, len(rows), sum(separator in line for line in top)

    return max(SEPARATORS, key=fit)


def records(file: File, lines: Sequence[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if "".join(cells).strip(SEPARATORS):
                yield number, _trimmed(cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise file.error(number, "a quotation mark is not closed at the end of its cell") from error


def _trimmed(cells: Sequence[str]) -> list[str]:
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _places(header: Sequence[str], column: str) -> list[tuple[str, int]]:
    """Where the header has the column, or else the best stand-in for it, and which of those it is."""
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


def _rows(
    file: File,
    filled: list[tuple[int, list[str]]],
    header: Sequence[str],
    places: dict[str, int],
    extras: Sequence[str],
) -> list[Row]:
    rows = []
    for number, cells in filled:
        texts = {column: cells[place] for column, place in places.items() if place < len(cells)}
        if len(cells) > len(header) or not all(texts.get(column) or column in extras for column in places):
            raise file.error(number, f"expected {', '.join(header)}, but found {', '.join(cells)[:60]!r}")
        rows.append(Row(file, number, {column: unguarded(texts.get(column, "")) for column in (*places, *extras)}))
    return rows
