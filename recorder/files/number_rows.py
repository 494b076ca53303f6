"""Skeleton text files: long tables of numbers, a row to a frame, read a block at a time."""

import codecs
import csv
import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from recorder.errors import InputError
from recorder.files import limits
from recorder.files.cells import MISSING, Cells, Numbers
from recorder.files.cells import number_or_missing as number_or_missing
from recorder.files.paths import File
from recorder.files.tables import SEPARATORS, is_heading, split_row

log = logging.getLogger(__name__)

BLOCK_ROWS = 512
_PIECE_BYTES = 2**20  # Small enough to stay in the processor's cache.
_NO_VALUE = SEPARATORS + '"\n'


class _Layout(NamedTuple):
    above: int  # The number of lines above the first frame.
    separator: str
    is_numbered: bool  # Whether each row begins with its own number.


@dataclass(frozen=True)
class NumberRows:
    """A row of empty cells is a missing frame, unless `stated_count` shows it to be a spreadsheet's padding."""

    file: File
    width: int
    stated_count: int | None = None

    def fits(self) -> bool:
        """Whether the file begins as a table of this width."""
        try:
            with closing(self._tidied_rows(self._layout.above)) as rows:
                return any(row.strip(",") for _, row in rows)
        except InputError:
            return False

    @property
    def frame_count(self) -> int:
        filled, empty = self._counts
        return filled if filled == self.stated_count else filled + empty

    def blocks(self, columns: Sequence[int]) -> Iterator[Numbers]:
        """The given columns as blocks of `[row, column]`, with NaN for missing values."""

        def frames_in(cells: Cells) -> Numbers:
            numbers, is_filled = cells.numbers(columns), cells.lengths(0, self.width) > 0
            return numbers if is_filled.all() or self._counts[0] != self.stated_count else numbers[is_filled]

        return _in_blocks(map(frames_in, self._pieces()))

    @cached_property
    def _counts(self) -> tuple[int, int]:
        """Of the rows that hold a value, and of those that don't."""
        filled = empty = 0
        for cells in self._pieces():
            lengths = cells.lengths(0, self.width)
            filled += int((lengths > 0).sum())
            empty += int((lengths == 0).sum())
        if self.stated_count and filled < self.stated_count < filled + empty:
            raise InputError(
                f"{self.file} should have {self.stated_count} frames, but has {filled} rows of numbers and "
                f"{empty} of empty cells. Delete the empty rows that are not missing frames."
            )
        return filled, empty

    @cached_property
    def _layout(self) -> _Layout:
        column_numbers = [[str(first + column) for column in range(self.width)] for first in (0, 1)]
        header: list[str] = []
        above = 0
        with closing(self.file.lines()) as lines:
            filled = ((number, line) for number, line in enumerate(lines, 1) if line.lstrip(_NO_VALUE))
            for number, line in islice(filled, limits.MAX_HEADING_ROWS):
                separator = next((separator for separator in SEPARATORS if separator in line), " ")
                cells = split_row(line, separator)
                values = ["nan" if MISSING.fullmatch(cell) else cell for cell in cells if cell]
                if is_heading(values, separator, self.width) or cells[-self.width :] in column_numbers:
                    header = cells
                    above = number
                    continue
                # With no count to go by, empty rows under a title set it apart. Under a header they are frames.
                is_titled = self.stated_count is None and 0 < len(header) < self.width
                is_numbered = len(header) == self.width + 1 and not header[0]
                return _Layout(number - 1 if is_titled else above, separator, is_numbered)
        raise InputError(f"{self.file} has no rows of numbers.")

    def _pieces(self) -> Iterator[Cells]:
        """Every row: straight from the file's bytes for as long as none needs tidying, and from there on by lines."""
        done = self._layout.above
        with self.file.open() as stream:
            heading = [stream.readline(limits.MAX_ROW_CHARACTERS) for _ in range(done)]
            if all(line.endswith(b"\n") and b"\r" not in line[:-2] for line in heading):
                while text := stream.read(_PIECE_BYTES) + stream.readline(limits.MAX_ROW_CHARACTERS):
                    if len(text) < _PIECE_BYTES:  # The file's end.
                        text = text.rstrip(b"\r\n") + b"\n"
                    if not (cells := self._if_tidy(text.removeprefix(codecs.BOM_UTF8), done)):
                        break
                    done += len(cells)
                    yield cells
                else:
                    return
        with closing(self._tidied_rows(done)) as rows:
            while piece := list(islice(rows, BLOCK_ROWS)):
                yield Cells.of_rows(self.file, piece)

    def _if_tidy(self, text: bytes, done: int) -> Cells | None:
        """The rows after line `done`, if they are ASCII, unquoted, unpadded, of full width and mostly filled."""
        _, separator, is_numbered = self._layout
        if separator != ",":
            text = text.translate(bytes.maketrans(f",{separator}".encode(), b".,"))
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n")
        if not (text.isascii() and text.endswith(b"\n")) or any(character in text for character in b'\0\r" '):
            return None
        cells = Cells(self.file, text, range(done + 1, done + 1 + len(text)))
        if is_numbered:
            cells.drop_first_column()
        width = int(cells.widths[0])
        if width < self.width or (cells.widths != width).any() or cells.lengths(self.width, width).any():
            return None
        lengths = cells.lengths(0, self.width)
        are_padded = separator == " " and (is_numbered or width > self.width)
        are_within_limits = 2 * np.count_nonzero(lengths) > len(cells) and lengths.max() < limits.MAX_ROW_CHARACTERS
        return cells if are_within_limits and not are_padded else None

    def _tidied_rows(self, done: int) -> Generator[tuple[int, str], None, None]:
        """For each row after line `done`, its line's number and its `width` values, separated by commas."""
        above, separator, is_numbered = self._layout
        for number, line in islice(enumerate(self.file.lines(), 1), done, None):
            row = with_commas(line, separator, self.width)
            if is_numbered:
                row = row.partition(",")[2]
            surplus = row.count(",") + 1 - self.width
            if surplus > 0 and len(row.rstrip(", ").split(",")) <= self.width:
                row = row.rsplit(",", surplus)[0]
                surplus = 0
            if surplus == 0:
                yield number, row if row.lstrip(", ") else "," * (self.width - 1)
            elif not line.lstrip(_NO_VALUE):
                continue
            elif surplus < 0 and not line.endswith("\n") and number > above + 1:
                log.warning("%s, line %d: the last row is cut short, so that frame is left out.", self.file, number)
            else:
                raise self.file.error(number, f"expected {self.width} values, but found {self.width + surplus}")


def with_commas(line: str, separator: str, width: int = 0) -> str:
    """The line's cells, unquoted and separated by commas. A comma inside one becomes a point.

    Spaces are taken to pad the columns, unless they part exactly `width` cells, of which some may then be empty.
    """
    row = line.rstrip("\n")
    if '"' in row:
        cells = next(csv.reader([row.strip(" ")], delimiter=separator, skipinitialspace=True))
        return ",".join(cell.replace(",", ".") for cell in cells)
    if separator == " " and row.count(" ") != width - 1:
        return ",".join(row.replace(",", ".").split())
    return row if separator == "," else row.replace(",", ".").replace(separator, ",")


def numbers_in(file: File, rows: Sequence[tuple[int, str]], columns: Sequence[int]) -> Numbers:
    """`[row, column]`, with NaN for missing values. Each row is its line's number and its text `with_commas`."""
    return Cells.of_rows(file, rows).numbers(columns)


def _in_blocks(pieces: Iterable[Numbers]) -> Iterator[Numbers]:
    """The first block is what units and axes are judged by, so its length must not depend on how rows are written."""
    held: list[Numbers] = []
    for piece in pieces:
        held.append(piece)
        while sum(map(len, held)) >= BLOCK_ROWS:
            rows = np.concatenate(held)
            yield rows[:BLOCK_ROWS]
            held = [rows[BLOCK_ROWS:]]
    if sum(map(len, held)):
        yield np.concatenate(held)
