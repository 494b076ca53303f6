"""A long column of a few values, such as labels. Work on it is done once for each value, and not for each row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value", bound=Hashable)
Result = TypeVar("Result", bound=Hashable)
Mask = NDArray[np.bool_]
Selection = Mask | NDArray[np.integer[Any]]  # Of rows: a mask, or their indexes.


@dataclass(frozen=True, eq=False)
class Categorical(Generic[Value]):
    values: Sequence[Value]  # Each once. Not all need be in use.
    codes: NDArray[np.int32]  # Each row's index in `values`.

    @staticmethod
    def of(rows: Iterable[Result]) -> Categorical[Result]:
        known: dict[Result, int] = {}
        codes = np.fromiter((known.setdefault(value, len(known)) for value in rows), np.int32)
        return Categorical(list(known), codes)

    @staticmethod
    def throughout(value: Result, count: int) -> Categorical[Result]:
        return Categorical([value], np.zeros(count, np.int32))

    @staticmethod
    def chained(parts: Sequence[Categorical[Result]]) -> Categorical[Result]:
        values = Categorical.of(value for part in parts for value in part.values)
        firsts = accumulate((len(part.values) for part in parts), initial=0)
        codes = [values.codes[first:][part.codes] for part, first in zip(parts, firsts, strict=False)]
        return Categorical(values.values, np.concatenate([np.empty(0, np.int32), *codes]))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Value:
        return self.values[int(self.codes[row])]

    def __iter__(self) -> Iterator[Value]:
        return map(self.values.__getitem__, self.codes.tolist())

    def take(self, rows: Selection) -> Categorical[Value]:
        return Categorical(self.values, self.codes[rows])

    def where(self, test: Callable[[Value], object]) -> Mask:
        return np.array([bool(test(value)) for value in self.values], bool)[self.codes]

    def counts(self) -> Counter[Value]:
        """In the order in which they first come."""
        totals = np.bincount(self.codes, minlength=len(self.values)).tolist()
        used = self.codes[_first_rows(self.codes, len(self.values))].tolist()
        return Counter({self.values[code]: totals[code] for code in used})


def derived(function: Callable[..., Result], *columns: Categorical[Any]) -> Categorical[Result]:
    """The function of each row's values. It is called once for each combination, in the order in which they come."""
    codes: NDArray[Any] = columns[0].codes
    size = len(columns[0].values)
    for column in columns[1:]:
        if len(column.values) > 1:
            codes = codes * np.int64(len(column.values)) + column.codes
            size *= len(column.values)
        if size > len(codes):
            used, codes = np.unique(codes, return_inverse=True)
            size = len(used)
    rows = _first_rows(codes, size)
    results = Categorical.of(map(function, *(column.take(rows) for column in columns)))
    recoded = np.zeros(size, np.int32)
    recoded[codes[rows]] = results.codes
    return Categorical(results.values, recoded[codes])


def _first_rows(codes: NDArray[np.integer[Any]], size: int) -> NDArray[np.int32]:
    """Those in which a code comes for the first time."""
    firsts = np.full(size, len(codes), np.int32)
    np.minimum.at(firsts, codes, np.arange(len(codes), dtype=np.int32))
    return np.sort(firsts[firsts < len(codes)])
