"""Tables that are known by their header, whose columns are found by name and may be empty."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from recorder.files.paths import File
from recorder.files.tables import SEPARATORS, letters, split_row, top_lines

if TYPE_CHECKING:
    from recorder.files.columns import Columns

_MOST_ROWS_ABOVE = 200  # BORIS gives a row to each film and each of a study's variables.


@dataclass(frozen=True)
class HeadedTable:
    file: File
    line: int  # The header's.
    header: list[str]
    separator: str
    facts: dict[str, str]  # The rows above the header that give a name and a value. The first of a name counts.

    def column(self, pattern: str) -> str | None:
        found = columns_like(self.header, pattern)
        if len(found) > 1:
            raise self.file.error(self.line, f"the columns {' and '.join(found)} mean the same. Remove or rename one")
        return found[0] if found else None

    def rows(self, *, is_quoted: bool = True) -> Columns:
        """Without repeats of the header, as files that were joined have."""
        from recorder.files.splitting import split_table

        width = len(self.header)
        rows = split_table(self.file, self.separator, self.line + 1, is_quoted=is_quoted)
        rows.refuse(rows.widths > width, lambda at: f"there are {rows.widths[at]} cells under a header of {width}")
        repeats = np.flatnonzero(rows.widths == width)
        for place, name in reversed(list(enumerate(self.header))):
            repeats = repeats[rows.take(repeats).has(place, name)]
        is_kept = np.ones(len(rows), bool)
        is_kept[repeats] = False
        return rows.take(is_kept).named({name: place for place, name in enumerate(self.header)})


def find_table(file: File, is_header: Callable[[list[str]], bool]) -> HeadedTable | None:
    top = top_lines(file, _MOST_ROWS_ABOVE)
    for separator in SEPARATORS:
        facts: dict[str, str] = {}
        for number, line in top:
            if is_header(cells := split_row(line, separator)):
                return HeadedTable(file, number, cells, separator, facts)
            if len(cells) > 1:
                facts.setdefault(cells[0], cells[1])
    return None


def columns_like(names: Iterable[str], pattern: str) -> list[str]:
    """`pattern` is over a name's letters and digits, in lower case."""
    return [name for name in names if _fits(name, pattern)]


@lru_cache(4096)
def _fits(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, letters(name)))
