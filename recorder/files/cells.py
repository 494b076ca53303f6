"""Numbers out of comma-separated text, with no Python object made for a row or a cell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from decoder.kernel import kernel
from recorder.files.paths import File
from recorder.files.tables import parse_number

# Missing values as R and spreadsheets write them, and 1.#INF, -1.#IND00 and -nan(ind) as Windows prints them.
MISSING = re.compile(r"|NA|#?N/A|NULL|None|#NAME\?|#NUM!|[-+]?(1[.,]#[A-Z]+\d*|nan\(\w+\)|∞)", re.IGNORECASE)
_COMMA, _NEWLINE = b",\n"

Numbers = NDArray[np.float64]


class Cells:
    """Where the cells lie in `text`, whose rows each end in a newline. Only those asked for are ever parsed."""

    def __init__(self, file: File, text: bytes, lines: Sequence[int]) -> None:
        """`lines` has each row's line in the file, for messages."""
        self._file = file
        self._text = text
        self._lines = lines
        characters = np.frombuffer(text, np.uint8)
        ends = np.packbits((characters == _COMMA) | (characters == _NEWLINE), bitorder="little")
        self._starts, firsts = _starts_of(characters, np.append(ends, np.zeros(-len(ends) % 8, np.uint8)).view("<u8"))
        self._firsts = firsts[:-1]  # Each row's first cell.
        self.widths = np.diff(firsts)

    @classmethod
    def of_rows(cls, file: File, rows: Sequence[tuple[int, str]]) -> Self:
        """Each row is its line's number and its text."""
        return cls(file, "\n".join([*(row for _, row in rows), ""]).encode(), [line for line, _ in rows])

    def __len__(self) -> int:
        return len(self.widths)

    def lengths(self, start: int, stop: int) -> NDArray[np.int32]:
        """For each row, the characters in those columns."""
        return self._starts[self._firsts + stop] - self._starts[self._firsts + start] - (stop - start)

    def drop_first_column(self) -> None:
        self._firsts = self._firsts + 1
        self.widths = self.widths - 1

    def numbers(self, columns: Sequence[int]) -> Numbers:
        """`[row, column]`, with NaN for missing values."""
        rising = np.array(sorted(set(columns)))
        order = rising.searchsorted(columns)
        if (is_short := self.widths <= rising[-1]).any():
            raise self._file.error(self._lines[is_short.argmax()], f"value {rising[-1] + 1} is missing")
        cells = self._firsts[:, None] + rising
        edges = np.empty((*cells.shape, 2), np.int32)
        edges[..., 0] = self._starts.take(cells)
        edges[..., 1] = self._starts[1:].take(cells) - 1
        with suppress(ValueError):
            return _parsed(self._text, edges).take(order, axis=1)
        # A mistake, whose line must be named, or a number as only Python reads it.
        rows = zip(self._lines, edges[:, order].tolist(), strict=False)
        return np.array([[self._number(line, *cell) for cell in zip(columns, row, strict=True)] for line, row in rows])

    def _number(self, line: int, column: int, edges: Sequence[int]) -> float:
        cell = self._text[slice(*edges)].decode()
        if (value := number_or_missing(cell)) is None:
            raise self._file.error(line, f"value {column + 1} should be a number, not {cell.strip()[:40]!r}")
        return value


def number_or_missing(cell: str) -> float | None:
    """NaN for a missing value, and None for any other text."""
    return np.nan if MISSING.fullmatch(cell.strip()) else parse_number(cell)


@kernel
def _starts_of(text: NDArray[np.uint8], ends: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each cell's first character and each row's first cell. Both end with one past the last.

    `ends` has a bit for each character, set where it ends a cell. Going by those takes a third of the time.
    """
    starts = np.empty(len(text) + 1, np.int32)
    firsts = np.empty(len(text) + 1, np.int32)
    starts[0] = firsts[0] = cells = rows = 0
    for word, bits in enumerate(ends):
        while bits:
            end = 64 * word + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            cells += 1
            starts[cells] = end + 1
            if text[end] == _NEWLINE:
                rows += 1
                firsts[rows] = cells
    return starts[: cells + 1], firsts[: rows + 1]


def _parsed(text: bytes, edges: NDArray[np.int32]) -> Numbers:
    """Arrow sees the text in place as strings: each cell at `edges[..., start or stop]`, then a null up to the next."""
    import pyarrow as arrow  # Slow to load, and most commands read no long table.

    is_valid = np.zeros(edges.shape, bool)
    is_valid[..., 0] = is_filled = edges[..., 0] < edges[..., 1]
    buffers = map(arrow.py_buffer, (np.packbits(is_valid, bitorder="little"), edges, text))
    strings = arrow.Array.from_buffers(arrow.string(), edges.size - 1, list(buffers))
    try:
        numbers = _cast(strings)
    except ValueError:
        numbers = _cast(_tidied(strings))
    values = np.frombuffer(numbers.buffers()[1], np.float64, len(numbers))[::2]
    return np.where(is_filled, values.reshape(is_filled.shape), np.nan)


def _cast(strings: Any) -> Any:
    """As `strings.cast` does, which would first spend 40 ms on loading all of `pyarrow.compute`."""
    import pyarrow as arrow

    batch = arrow.RecordBatch.from_arrays([strings], ["cell"])
    reader = arrow.RecordBatchReader.from_batches(batch.schema, [batch])
    return reader.cast(arrow.schema([("cell", "float64")])).read_next_batch()[0]


def _tidied(strings: Any) -> Any:
    from pyarrow import compute

    trimmed = compute.ascii_trim_whitespace(strings)
    is_missing = compute.match_substring_regex(trimmed, f"^({MISSING.pattern})$", ignore_case=True)
    return compute.if_else(is_missing, "nan", trimmed)
