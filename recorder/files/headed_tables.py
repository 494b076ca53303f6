"""Tables that are known by their header, whose columns are found by name and may be empty."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from recorder.files import limits
from recorder.files.paths import File
from recorder.files.tables import SEPARATORS, Row, letters, parse_number, records, split_row
from recorder.files.writing import unguarded

_MOST_ROWS_ABOVE = 200  # BORIS gives a row to each film and each of a study's variables.
_CLOCK_TIME = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
MAY_HAVE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class NamedRow(Row):
    def text(self, pattern: str) -> str:
        """The cell of the last column whose name fits, or nothing."""
        found = columns_like(self.cells, pattern)
        return self.cells[found[-1]] if found else ""

    def time_s(self, column: str, *, in_ms: bool = False) -> float:
        cell = self.cells[column]
        if in_ms and MAY_HAVE_THOUSANDS.fullmatch(cell):
            raise self.error(f"{column} should be milliseconds with no separator, not {cell!r}")
        value = self.number(column) / 1000 if in_ms else parse_seconds(cell)
        if value is None:
            raise self.error(f"{column} should be seconds or hh:mm:ss.ms, not {cell[:40]!r}")
        return value


@dataclass(frozen=True)
class HeadedTable:
    file: File
    line: int  # The header's.
    header: list[str]
    separator: str
    lines: list[str]

    @cached_property
    def facts(self) -> dict[str, str]:
        """The rows above the header that give a name and a value. The first of a name counts."""
        above = (split_row(line, self.separator) for line in reversed(self.lines[: self.line - 1]))
        return {cells[0]: cells[1] for cells in above if len(cells) > 1}

    def column(self, pattern: str) -> str | None:
        found = columns_like(self.header, pattern)
        if len(found) > 1:
            raise self.file.error(self.line, f"the columns {' and '.join(found)} mean the same. Remove or rename one")
        return found[0] if found else None

    def rows(self, *, is_quoted: bool = True) -> Iterator[NamedRow]:
        """Where cells are not `is_quoted`, a quotation mark never carries one over to the next line."""
        below = [*[""] * self.line, *self.lines[self.line :]]
        by_line = ((number, split_alone(line, self.separator)) for number, line in enumerate(below, 1))
        for number, cells in records(self.file, below, self.separator) if is_quoted else by_line:
            if len(cells) > len(self.header):
                raise self.file.error(number, f"there are {len(cells)} cells under a header of {len(self.header)}")
            if cells and cells != self.header:
                padded = [*map(unguarded, cells), *[""] * len(self.header)]
                yield NamedRow(self.file, number, dict(zip(self.header, padded, strict=False)))


def find_table(file: File, is_header: Callable[[list[str]], bool]) -> HeadedTable | None:
    lines = list(file.lines(limits.MAX_TABLE_BYTES))
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip(SEPARATORS + '"\n')]
    for separator in SEPARATORS:
        for number, line in filled[:_MOST_ROWS_ABOVE]:
            if is_header(header := split_row(line, separator)):
                return HeadedTable(file, number, header, separator, lines)
    return None


def split_alone(line: str, separator: str) -> list[str]:
    """ELAN quotes no cell between tabs, so a quotation mark that is not closed is the annotation's own."""
    is_unclosed = line.count('"') % 2 == 1
    return [cell.strip() for cell in line.rstrip().split(separator)] if is_unclosed else split_row(line, separator)


def columns_like(names: Iterable[str], pattern: str) -> list[str]:
    """`pattern` is over a name's letters and digits, in lower case."""
    return [name for name in names if _fits(name, pattern)]


@lru_cache(4096)
def _fits(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, letters(name)))


def parse_seconds(text: str) -> float | None:
    """From a number, or from a clock's reading."""
    if clock := _CLOCK_TIME.fullmatch(text):
        hours, minutes, seconds = (parse_number(part or "0") or 0.0 for part in clock.groups())
        return 3600 * hours + 60 * minutes + seconds
    value = parse_number(text)
    return value if value is not None and math.isfinite(value) else None
