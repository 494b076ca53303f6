"""Small tables, as people and spreadsheets save them."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass

from recorder.errors import InputError
from recorder.files import limits
from recorder.files.paths import File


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


def separator_of(line: str) -> str:
    """Commas come last because they may be decimal marks."""
    return next((separator for separator in "\t;," if separator in line), " ")


def split_row(line: str, separator: str) -> list[str]:
    cells = [cell.strip() for cell in next(csv.reader([line.strip("\n")], delimiter=separator, skipinitialspace=True))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_heading(cells: Sequence[str], separator: str, width: int) -> bool:
    """A title or a header, as opposed to a row of `width` values with a mistake in it."""
    numeric = [parse_number(cell) is not None for cell in cells]
    if len(cells) == width and separator != " ":
        return not any(numeric)
    return 2 * sum(numeric) <= len(cells) and (separator == " " or not any(numeric[:1]))


def read_table(file: File, columns: Sequence[str], *, optional: int = 0, named: bool = False) -> list[Row]:
    """The rows of a table whose last `optional` columns may be absent.

    A header may give the columns in any order and add others. Without one they are taken in order,
    unless `named` requires it.
    """
    lines = list(file.lines(limits.MAX_TABLE_BYTES))
    required = columns[: len(columns) - optional]
    for index, (number, line) in enumerate(lines[: limits.MAX_HEADING_ROWS]):
        separator = _widest_split(line)
        cells = split_row(line, separator)
        names = [cell.casefold().replace(" ", "_") for cell in cells]
        is_data = not is_heading(cells, separator, len(columns))
        if not is_data and len(set(names) & set(columns)) >= 2:
            if not named:
                # A column under another name keeps its meaning where the rest leave no doubt.
                absent = [column for column in columns if column not in names]
                if len(names) == len(columns):
                    names = [name if name in columns else absent.pop(0) for name in names]
            if absent := [column for column in required if column not in names]:
                raise file.error(number, f"the header lacks the column {absent[0]}")
            return _rows(file, lines[index + 1 :], separator, names, required)
        if is_data and not named:
            return _rows(file, lines[index:], separator, columns, required)
    if lines or named:
        raise file.error(lines[0][0] if lines else 1, f"expected a table of {', '.join(required)}")
    return []


def _widest_split(line: str) -> str:
    """A tab or semicolon separates, unless it is only a character in one of several cells."""
    separator = separator_of(line)
    return "," if len(split_row(line, separator)) <= 2 < len(split_row(line, ",")) else separator


def _rows(
    file: File, lines: list[tuple[int, str]], separator: str, names: Sequence[str], required: Sequence[str]
) -> list[Row]:
    rows = []
    for number, line in lines:
        cells = split_row(line, separator)
        row = Row(file, number, dict(zip(names, cells, strict=False)))
        if len(cells) > len(names) or not all(row.cells.get(column) for column in required):
            raise row.error(f"expected {', '.join(names)}, but found {line.strip()[:60]!r}")
        rows.append(row)
    return rows
