"""A long table, read a column at a time. Arrow is slow to load, so import this late.

Arrow settles the usual cells. Any other goes to its `Row`, which has the last word and knows what to tell the user.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from decoder.categorical import Categorical, Mask, Selection
from recorder.files.arrow_arrays import Texts, one_text, only, taken, to_numpy
from recorder.files.paths import File
from recorder.files.tables import CLOCK_TIME, MAY_HAVE_THOUSANDS, WHOLE_OR_THOUSANDS, Row, parse_number, parse_seconds
from recorder.files.writing import unguarded

Floats = NDArray[np.float64]

_BLOCK_ROWS = 2**15
_USUAL_NUMBER = r"-?\d+([.,]\d+)?"
_LARGEST_WHOLE = 10**15  # Far past any limit, and sums of two can't overflow.


@dataclass(frozen=True)
class Columns:
    """The rows that hold anything. A column is given by its name or its place, and is empty past a row's end."""

    file: File
    lines: NDArray[np.int32]  # On which each row starts.
    widths: NDArray[np.int32]  # Up to its last cell that holds anything.
    _firsts: NDArray[np.int32]  # Its first cell's index in `_cells`.
    _cells: Texts  # The first is empty, and belongs to no row.
    places: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def named(self, places: Mapping[str, int]) -> Columns:
        return replace(self, places=places)

    def take(self, rows: Selection | slice) -> Columns:
        if not isinstance(rows, slice) and rows.dtype == bool and rows.all():
            return self
        return replace(self, lines=self.lines[rows], widths=self.widths[rows], _firsts=self._firsts[rows])

    def blocks(self) -> Iterator[tuple[slice, Columns]]:
        """For work that needs much memory. Arrow keeps all that it has once needed, so it is never given more."""
        for first in range(0, len(self), _BLOCK_ROWS):
            yield (part := slice(first, first + _BLOCK_ROWS)), self.take(part)

    def cells_in(self, index: int) -> list[str]:
        return list(self._cells.slice(int(self._firsts[index]), int(self.widths[index])).to_pylist())

    def row(self, index: int) -> Row:
        cells = dict(enumerate(map(unguarded, self.cells_in(index))))
        return Row(self.file, int(self.lines[index]), {name: cells.get(at, "") for name, at in self.places.items()})

    def refuse(self, is_wrong: Mask, problem: Callable[[int], str]) -> None:
        """Raises for the first row that is wrong. `problem` is given its index."""
        if is_wrong.any():
            index = int(is_wrong.argmax())
            raise self.file.error(int(self.lines[index]), problem(index))

    def texts(self, column: str | int) -> Categorical[str]:
        return Categorical.chained([_encoded(block._column(column)) for _, block in self.blocks()])

    def is_filled(self, column: str | int) -> Mask:
        return self._each(column, bool, lambda texts: to_numpy(pc.binary_length(texts)))

    def has(self, column: str | int, text: str) -> Mask:
        return self._each(column, bool, lambda texts: to_numpy(pc.equal(texts, one_text(text)[0])))

    def match(self, column: str | int, pattern: str) -> Mask:
        return self._each(column, bool, partial(_match, pattern))

    def numbers_if_any(self, column: str | int) -> Floats:
        """NaN where a cell is none."""
        return self._each(column, float, _numbers)

    def numbers(self, column: str) -> Floats:
        return self._settled(self.numbers_if_any(column), lambda row: row.number(column))

    def whole_numbers(self, column: str) -> NDArray[np.int64]:
        values = self._settled(self._each(column, float, _whole_numbers), lambda row: row.whole_number(column))
        return values.clip(-_LARGEST_WHOLE, _LARGEST_WHOLE, out=values).astype(np.int64)

    def times_s(self, column: str, *, in_ms: bool = False) -> Floats:
        values = self._each(column, float, _seconds_from_ms if in_ms else _seconds)
        return self._settled(values, lambda row: row.time_s(column, in_ms=in_ms))

    def _settled(self, values: Floats, read: Callable[[Row], float]) -> Floats:
        for index in np.flatnonzero(~np.isfinite(values)):
            values[index] = read(self.row(int(index)))
        return values

    def _each(self, column: str | int, kind: type, read: Callable[[Texts], NDArray[Any]]) -> NDArray[Any]:
        values: NDArray[Any] = np.empty(len(self), kind)
        for part, block in self.blocks():
            values[part] = read(block._column(column))
        return values

    def _column(self, column: str | int) -> Texts:
        place = self.places[column] if isinstance(column, str) else column
        return taken(self._cells, np.where(place < self.widths, self._firsts + place, 0))


def _encoded(texts: Texts) -> Categorical[str]:
    encoded = texts.dictionary_encode()
    return Categorical.of(map(unguarded, encoded.dictionary.to_pylist())).take(to_numpy(encoded.indices))


def _match(pattern: str, texts: Texts) -> Mask:
    return to_numpy(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


# These give NaN for a cell that is in doubt.


def _numbers(texts: Texts) -> Floats:
    try:
        return _cast(texts)
    except pa.ArrowInvalid:
        return _parsed(texts, _USUAL_NUMBER, _cast, parse_number)


def _whole_numbers(texts: Texts) -> Floats:
    values = _numbers(texts)
    may_be_thousands = np.any([to_numpy(pc.ends_with(texts, ending)) for ending in WHOLE_OR_THOUSANDS], axis=0)
    is_doubtful = (values != np.floor(values)) | (may_be_thousands & (abs(values) < 1000))
    return np.where(is_doubtful, np.nan, values)


def _seconds_from_ms(texts: Texts) -> Floats:
    return np.where(_match(MAY_HAVE_THOUSANDS.pattern, texts), np.nan, _numbers(texts) / 1000)


def _seconds(texts: Texts) -> Floats:
    is_clock = to_numpy(pc.match_substring(texts, ":"))
    values = np.empty(len(texts))
    values[~is_clock] = _numbers(only(texts, ~is_clock))
    values[is_clock] = _parsed(only(texts, is_clock), CLOCK_TIME.pattern, _clock_seconds, parse_seconds)
    return values


def _clock_seconds(texts: Texts) -> Floats:
    parts = pc.split_pattern(texts, ":")
    values, ends = _cast(parts.flatten()), to_numpy(parts.offsets)
    hours = np.where(np.diff(ends) == 3, values[ends[1:] - 3], 0)
    return np.asarray(3600 * hours + 60 * values[ends[1:] - 2] + values[ends[1:] - 1])


def _cast(texts: Texts) -> Floats:
    return to_numpy(pc.replace_substring(texts, ",", ".").cast(pa.float64()))


def _parsed(
    texts: Texts, usual: str, parse_usual: Callable[[Texts], Floats], parse: Callable[[str], float | None]
) -> Floats:
    is_usual = _match(usual, texts)
    others = _encoded(only(texts, ~is_usual))
    values = np.empty(len(texts))
    values[is_usual] = parse_usual(only(texts, is_usual))
    values[~is_usual] = np.array(list(map(parse, others.values)), float)[others.codes]
    return values
