"""Long tables as home-made recorders write them: numbers among words, in rows that are not all of one length."""

import logging
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice

from recorder.errors import InputError
from recorder.files import limits
from recorder.files.number_rows import BLOCK_ROWS, with_commas
from recorder.files.paths import File
from recorder.files.tables import parse_number

log = logging.getLogger(__name__)

_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".skeleton")
_BETWEEN_JOINTS = ",;"  # As in x,y,z;x,y,z.
_VECTOR = re.compile(r"[(\[]([^()\[\],; ]+[,; ][^()\[\]]+)[)\]]")  # A position printed as (x, y, z).
_TOP_ROWS = limits.MAX_METADATA_ROWS + 60  # Two frames more, where each joint has a row.
_NO_VALUE = ',;\t| "\n'

Rows = list[tuple[int, str]]  # Each one's line number, and its cells separated by commas.


@dataclass(frozen=True)
class Top:
    """The first rows of a text file that hold anything, as cells. Any other file has none."""

    file: File
    separator: str = ","
    rows: Sequence[tuple[int, list[str]]] = ()

    @classmethod
    def of(cls, file: File) -> "Top":
        if file.name.lower().endswith(_SUFFIXES):
            with suppress(InputError), closing(file.lines()) as lines:
                filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip(_NO_VALUE))
                top = list(islice(filled, _TOP_ROWS))
                separator = _separator([line for _, line in top])
                return cls(file, separator, [(number, cells_of(_row(line, separator))) for number, line in top])
        return cls(file)

    def below(self, above: int) -> Generator[tuple[int, str], None, None]:
        """Yield every row after a line. One that the file's end has cut off still ends in no newline."""
        with closing(self.file.lines()) as lines:
            for number, line in islice(enumerate(lines, 1), above, None):
                if line.strip(" \n"):
                    yield number, _row(line, self.separator) + ("\n" if line.endswith("\n") else "")


@dataclass(frozen=True)
class LooseRows:
    top: Top
    above: int  # The number of lines above the first row of values.
    width: int
    needed: range  # From the first column that holds a position to the last one that is read.

    def blocks(self, size: int = BLOCK_ROWS) -> Iterator[Rows]:
        """Yield blocks of rows, each row with `width` cells."""
        with closing(self._rows()) as rows:
            while block := list(islice(rows, size)):
                yield block

    def _rows(self) -> Generator[tuple[int, str], None, None]:
        file = self.top.file
        headings = {",".join(cells) for number, cells in self.top.rows if number <= self.above}
        starts = tuple(heading.partition(",")[0] for heading in headings if heading[0] != ",")
        for number, text in self.top.below(self.above):
            row = text.rstrip("\n")
            if row.startswith(starts) and ",".join(cells_of(row)) in headings:
                continue  # The recorder was started again on the same file.
            if row.count(",") + 1 == self.width:
                yield number, row
                continue
            cells, count = cells_of(row), row.count(",") + 1
            if not cells and count < self.width:
                continue
            if count < self.needed.stop:
                if 2 * count_numbers(cells) < len(cells) and len(cells) > self.needed.start:
                    log.warning("%s has rows of text among its frames, which are left out.", file)
                    continue
                if not text.endswith("\n"):
                    log.warning("%s, line %d: the last row is cut short, so it is left out.", file, number)
                    continue
            # A recorder may write only the time while nobody is in view, and a remark after the last column.
            if self.needed.start < len(cells) <= count < self.needed.stop or count_numbers(cells[self.width :]):
                raise file.error(number, f"expected {self.width} values, but found {len(cells)}")
            yield number, ",".join([*cells, *[""] * self.width][: self.width])


def cells_of(row: str) -> list[str]:
    """Return a row's cells, without the empty ones at the end."""
    return [cell.strip() for cell in filled.split(",")] if (filled := row.rstrip(", \n")) else []


def count_numbers(cells: Sequence[str]) -> int:
    return sum(parse_number(cell) is not None for cell in cells)


def column_of(rows: Rows, column: int) -> list[str]:
    return [row.split(",", column + 1)[column].strip() for _, row in rows]


def _row(line: str, separator: str) -> str:
    if "(" in line or "[" in line:
        line = _VECTOR.sub(r"\1", line)
    if separator == _BETWEEN_JOINTS:
        return with_commas(line.replace(";", ","), ",")
    return with_commas(line, separator)


def _separator(lines: Sequence[str]) -> str:
    """Return the separator that leaves the least text that is no number. Commas may be decimals, so come late."""
    last = lines[-3:]
    if any(re.search(r"\d\.\d+, ?-?\d+\.\d+[^;]*; ?-?\d+\.\d+,", line) for line in last):
        return _BETWEEN_JOINTS

    def fit(separator: str) -> int:
        cells = (cell for line in last for cell in _row(line, separator).split(","))
        return sum(len(re.findall(r"\d", cell)) for cell in cells if parse_number(cell) is not None)

    present = [separator for separator in "\t;|, " if any(separator in line for line in last)]
    if " " in present and any(re.search(r", |,[^ ]*,", line) for line in last):
        present.remove(" ")
    return max(present, key=fit, default=",")
