"""ELAN's tab-delimited export, and any other table of times and labels that has no header."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from decoder.categorical import Categorical, derived
from recorder.data.annotations import GESTURES, Annotations, LabelFile, TimeBase, Unit
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.headed_tables import columns_like, find_table
from recorder.files.paths import File
from recorder.files.tables import (
    CLOCK_TIME,
    MAY_HAVE_THOUSANDS,
    SEPARATORS,
    cells_alone,
    parse_number,
    parse_seconds,
    top_lines,
    trimmed,
)

if TYPE_CHECKING:
    from recorder.files.columns import Columns

# The words before the dash are in the language of ELAN's menus.
_TIME_COLUMN = re.compile(r"(.+) - (hh:mm:ss\.ms|ss\.msec|msec|.*(?:PAL|NTSC).*)", re.IGNORECASE)
_TIMECODE = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")
_OFFSET = r" -- offset: (\d+)"  # Into the film, in a line above the table.
_DOCUMENT = r"(?i:.*\.eaf)"
_NO_TIMECODES = "a timecode depends on a frame rate. Export the times as hh:mm:ss.ms, ss.msec or msec"
_ROUNDING_S = 0.0015
_SHORTEST_MS = 100  # No gesture is so few milliseconds long, and few are so many seconds.
_SAMPLE_ROWS = 60


def read_columns(file: File) -> LabelFile | None:
    """With a header, and a column for each tier."""
    table = find_table(file, lambda header: len(_time_columns(header)) >= 2)
    if table is None:
        return None
    begin, end = _time_columns(table.header)[:2]
    if not all(name.lower().endswith(("ms", "msec")) for name in (begin, end)):
        raise file.error(table.line, _NO_TIMECODES)
    rows = table.rows(is_quoted=False)
    everywhere = range(len(table.header))
    is_kept = np.ones(len(rows), bool)
    is_alone = np.sum([rows.is_filled(place) for place in everywhere], axis=0) == 1
    for place in everywhere:
        is_kept[is_alone] &= ~rows.take(is_alone).match(place, f"{_DOCUMENT}|#.+{_OFFSET}.*")
    observations = _carried_on(_documents(rows, everywhere)).take(is_kept)
    rows = rows.take(is_kept)
    seconds = np.column_stack([rows.times_s(name, in_ms=name.lower().endswith(" msec")) for name in (begin, end)])
    if columns_like([end], "duration.*"):
        seconds[:, 1] += seconds[:, 0]
    sources, tiers, texts = _by_tier(rows, [name for name in table.header if name and not _TIME_COLUMN.fullmatch(name)])
    timed = {"seconds": seconds[sources], "observation": observations.take(sources)}
    return _label_file(file, Annotations.of(texts, rows.lines[sources], tier=tiers, **timed))


def _by_tier(rows: Columns, names: list[str]) -> tuple[NDArray[np.int64], Categorical[str], Categorical[str]]:
    """Each annotation's row, tier and text."""
    if (tier := columns_like(names, "tier")) and (text := columns_like(names, "annotation")):
        return np.arange(len(rows)), rows.texts(tier[-1]), rows.texts(text[-1])
    tiers = [name for name in dict.fromkeys(names) if not columns_like([name], "file(name|path)?")]
    has_text = np.array([rows.is_filled(name) for name in tiers], bool).reshape(len(tiers), len(rows))
    has_text[:1] |= ~has_text.any(axis=0)  # A row is there for some annotation's sake, even if that one is empty.
    texts = Categorical.chained([rows.take(own).texts(name) for name, own in zip(tiers, has_text, strict=True)])
    codes, sources = np.nonzero(has_text)
    order = np.argsort(sources, kind="stable")
    return sources[order], Categorical(tiers, codes[order].astype(np.int32)), texts.take(order)


def read_rows(file: File) -> LabelFile | None:
    """With no header. ELAN writes a tier, a participant, the times and the text; the first two are optional."""
    from recorder.files.splitting import split_table

    lines = top_lines(file, _SAMPLE_ROWS)
    for separator in SEPARATORS:
        top = {number: trimmed(cells_alone(line, separator)) for number, line in lines}
        if layout := _layout(file, list(top.values())):
            first_line = next(number for number, cells in top.items() if layout.fits(cells))
            titles = [number for number, cells in top.items() if number < first_line and layout.may_be_title(cells)]
            annotations = _annotations(split_table(file, separator, is_quoted=False), layout, titles)
            return _label_file(file, annotations) if layout.is_elans else LabelFile(annotations)
    return None


def _time_columns(header: Sequence[str]) -> list[str]:
    """One each for the begin, the end and the duration. In another language, they are taken in ELAN's order."""
    columns: dict[str, str] = {}
    for match in filter(None, map(_TIME_COLUMN.fullmatch, header)):
        columns.setdefault(match[1], match[0])
    english = {"begin time": 0, "end time": 1}
    return [columns[name] for name in sorted(columns, key=lambda name: english.get(name.casefold(), 2))]


@dataclass(frozen=True)
class _Layout:
    """After `lead` cells come `times` times: begin, end and perhaps duration, each written in `ways` ways."""

    lead: int
    times: int
    ways: int

    @property
    def text_place(self) -> int:
        return self.lead + self.times * self.ways

    @property
    def is_elans(self) -> bool:
        return self.lead == 2 or self.ways > 1

    def may_be_title(self, cells: list[str]) -> bool:
        return not any(cell[:1].isdigit() for cell in cells[self.lead + 1 : self.text_place])

    def fits(self, cells: list[str]) -> bool:
        timed = cells[self.lead : self.text_place]
        if len(timed) < self.times * self.ways or (not self.lead and len(cells) == self.text_place):
            return False
        groups = [timed[first : first + self.ways] for first in range(0, len(timed), self.ways)]
        values = [value for first, *others in groups if (value := _one_time(first, others)) is not None]
        if len(values) < self.times or values[1] < values[0]:
            return False
        return self.times == 2 or abs(values[1] - values[0] - values[2]) < _ROUNDING_S


def _one_time(first: str, others: list[str]) -> float | None:
    """The first cell's value, if the others say the same in seconds, in milliseconds or as a timecode."""
    value = parse_seconds(first)
    if value is None:
        return None
    for cell in others:
        other = parse_number(cell)
        is_same = other is not None and min(abs(other - value), abs(other / 1000 - value)) < _ROUNDING_S
        if not (is_same or _TIMECODE.fullmatch(cell)):
            return None
    return value


def _layout(file: File, rows: list[list[str]]) -> _Layout | None:
    """The one that explains the most cells in most rows."""
    rows = [cells for cells in rows if _has_times(cells)]
    layouts = [_Layout(*shape) for shape in product((2, 1, 0), (3, 2), (4, 3, 2, 1))]
    fitting = [layout for layout in layouts if 2 * sum(map(layout.fits, rows)) > len(rows)]
    if not fitting:
        if any(_TIMECODE.fullmatch(cell) for cells in rows for cell in cells):
            raise file.error(1, _NO_TIMECODES)
        return None
    best = max(fitting, key=lambda layout: layout.times * layout.ways)
    if not best.is_elans and all(parse_seconds(cell) is not None for cell in rows[0]):
        raise file.error(1, "every cell is a number. Add a header, such as label,start_frame,end_frame")
    return best


def _has_times(cells: list[str]) -> bool:
    return len([cell for cell in cells if parse_seconds(cell) is not None or _TIMECODE.fullmatch(cell)]) >= 2


def _annotations(rows: Columns, layout: _Layout, title_lines: list[int]) -> Annotations:
    rows = rows.named({"start": layout.lead, "end": layout.lead + layout.ways})
    is_kept = ~np.isin(rows.lines, title_lines)
    is_alone = rows.widths == 1
    is_kept[is_alone] &= ~rows.take(is_alone).match(0, "#.*")
    beyond = range(layout.text_place + 1, int(rows.widths.max()))
    observations = _carried_on(_documents(rows, [*beyond, 0])).take(is_kept)
    rows = rows.take(is_kept)
    empty = Categorical.throughout("", len(rows))
    tiers, subjects = (rows.texts(place) if place < layout.lead else empty for place in (0, 1))
    has_text_last = layout.is_elans or (rows.widths > layout.text_place).any()
    texts, tiers = (rows.texts(layout.text_place), tiers) if has_text_last else (tiers, empty)
    if unit := _unit(rows, layout):
        times = {
            "seconds": np.column_stack([rows.times_s(name, in_ms=unit == Unit.MILLISECONDS) for name in rows.places])
        }
    else:
        times = {"bare": np.column_stack([rows.whole_numbers(name) for name in rows.places])}
    return Annotations.of(texts, rows.lines, tier=tiers, subject=subjects, observation=observations, **times)


def _unit(rows: Columns, layout: _Layout) -> Unit | None:
    """None if the times are whole numbers that could be anything."""

    def match(pattern: str) -> NDArray[np.bool_]:
        return np.array([rows.match(name, pattern) for name in rows.places])

    if layout.ways > 1 or match(CLOCK_TIME.pattern).any():
        return Unit.SECONDS
    starts, ends = values = np.array([rows.numbers_if_any(name) for name in rows.places])
    is_timed = starts <= ends  # Any other row is refused later.
    rows, values = rows.take(is_timed), values[:, is_timed]
    is_marked = match(MAY_HAVE_THOUSANDS.pattern)
    if is_marked.any() and not is_marked.all() and (is_marked | match(r"\d{1,3}")).all():
        raise InputError(f"{rows.file} has times that may be seconds, or milliseconds with a separator. Add a header.")
    if (values != np.floor(values)).any():
        return Unit.SECONDS
    longest = np.diff(values, axis=0).max(initial=0)
    if match(r"\d+").all():
        return Unit.MILLISECONDS if layout.is_elans and longest >= _SHORTEST_MS else None
    return Unit.SECONDS if longest < _SHORTEST_MS else None


def _documents(rows: Columns, places: Iterable[int]) -> Categorical[str]:
    """An export of several files names each, in its rows or above them. This is the first in each row, if any."""
    found, sources = [Categorical.of([""])], np.zeros(len(rows), np.int32)
    unnamed = np.arange(len(rows))
    for place in places:
        reaching = unnamed[rows.widths[unnamed] > place]
        named = reaching[rows.take(reaching).match(place, _DOCUMENT)]
        sources[named] = sum(map(len, found)) + np.arange(len(named))
        found.append(derived(lambda cell: PureWindowsPath(cell.lstrip("#")).stem, rows.take(named).texts(place)))
        unnamed = unnamed[sources[unnamed] == 0]
    return Categorical.chained(found).take(sources)


def _carried_on(names: Categorical[str]) -> Categorical[str]:
    """A row without one has the last before it."""
    return names.take(np.maximum.accumulate(np.where(names.where(bool), np.arange(len(names)), 0)))


def _label_file(file: File, annotations: Annotations) -> LabelFile:
    """The times are the film's, unless the document had an offset into it, as those that smglive writes can."""
    offsets = (one for block in file.blocks_of_lines(limits.MAX_TABLE_BYTES) for one in re.findall(_OFFSET, block))
    may_have_offset = any(map(int, offsets)) or annotations.tier.where(GESTURES.__eq__).any()
    return LabelFile(annotations, None if may_have_offset else TimeBase.FILM)
