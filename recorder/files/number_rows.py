"""Skeleton text files: long tables of numbers, read a block at a time."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from recorder.errors import InputError
from recorder.files import limits
from recorder.files.paths import File
from recorder.files.tables import is_heading, parse_number, separator_of, split_row

log = logging.getLogger(__name__)

BLOCK_ROWS = 512
# 1.#INF, -1.#IND00, 1.#QNAN and -nan(ind) as Windows prints them, and what a spreadsheet makes of them.
_NOT_FINITE = re.compile(r"[-+]?(1\.#[A-Z]+\d*|nan\(\w+\)|∞)|#NAME\?|#NUM!", re.IGNORECASE)


def number_blocks(file: File, width: int, columns: Sequence[int]) -> Iterator[NDArray[np.float64]]:
    """The given columns of a table `width` values wide, as blocks of `[row, column]`."""
    rows = data_rows(file, width)
    while block := list(islice(rows, BLOCK_ROWS)):
        try:
            yield np.loadtxt([line for _, line in block], delimiter=",", usecols=columns, ndmin=2, comments=None)
        except ValueError:
            yield np.array([_parse_slowly(file, number, line, columns) for number, line in block])


def data_rows(file: File, width: int) -> Iterator[tuple[int, str]]:
    """Each frame's line number, and its `width` values separated by commas."""
    lines = file.lines()
    column_numbers = [[str(first + column) for column in range(width)] for first in (0, 1)]
    for number, line in islice(lines, limits.MAX_HEADING_ROWS):
        separator = separator_of(line)
        cells = split_row(line, separator)
        if not is_heading(cells, separator, width) and cells not in column_numbers:
            first_row = (number, line)
            break
    else:
        raise InputError(f"{file} has no rows of numbers.")

    for number, line in chain([first_row], lines):
        if '"' in line or separator == " ":
            row = ",".join(cell.replace(",", ".") for cell in split_row(line, separator))
        else:
            row = line if separator == "," else line.replace(",", ".").replace(separator, ",")
        count = row.count(",") + 1
        if count > width:
            row = row.rstrip(", \n")
            count = max(row.count(",") + 1, width)
        if count == width:
            yield number, row
        elif count < width and not line.endswith("\n") and number != first_row[0]:
            log.warning("%s, line %d: the last row is cut short, so that frame is left out.", file, number)
        else:
            raise file.error(number, f"expected {width} values, but found {count}")


def _parse_slowly(file: File, number: int, line: str, columns: Sequence[int]) -> list[float]:
    cells = _NOT_FINITE.sub("nan", line).split(",")
    values = []
    for column in columns:
        value = parse_number(cells[column])
        if value is None:
            raise file.error(number, f"value {column + 1} should be a number, not {cells[column].strip()[:40]!r}")
        values.append(value)
    return values
