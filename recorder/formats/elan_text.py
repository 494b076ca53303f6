"""ELAN's tab-delimited export, and any other table of times and labels that has no header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import PureWindowsPath

from recorder.data.annotations import GESTURES, Annotation, LabelFile, TimeBase, Unit
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.headed_tables import (
    MAY_HAVE_THOUSANDS,
    NamedRow,
    columns_like,
    find_table,
    parse_seconds,
    split_alone,
)
from recorder.files.paths import File
from recorder.files.tables import SEPARATORS, parse_number

# The words before the dash are in the language of ELAN's menus.
_TIME_COLUMN = re.compile(r"(.+) - (hh:mm:ss\.ms|ss\.msec|msec|.*(?:PAL|NTSC).*)", re.IGNORECASE)
_TIMECODE = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")
_MEDIA_LINE = re.compile(r"#(.+) -- offset: (\d+)")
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
    others = [name for name in table.header if name and not _TIME_COLUMN.fullmatch(name)]
    tiers = [name for name in others if not columns_like([name], "file(name|path)?")]
    has_tier_column = columns_like(others, "tier") and columns_like(others, "annotation")
    annotations = []
    observation = ""
    for row in table.rows(is_quoted=False):
        cells = list(filter(None, row.cells.values()))
        observation = _document_in(cells) or observation
        if len(cells) == 1 and (_document_in(cells) or _MEDIA_LINE.match(cells[0])):
            continue
        start_s, end_s = (row.time_s(name, in_ms=name.lower().endswith(" msec")) for name in (begin, end))
        if columns_like([end], "duration.*"):
            end_s += start_s
        texts = {row.text("tier"): row.text("annotation")} if has_tier_column else {t: row.cells[t] for t in tiers}
        # A row is there for some annotation's sake, even if that one is empty.
        filled = {tier: text for tier, text in texts.items() if text} or dict.fromkeys(list(texts)[:1], "")
        annotations += [
            Annotation(text, f"line {row.line}", (start_s, end_s), tier=tier, observation=observation)
            for tier, text in filled.items()
        ]
    return _label_file(file, annotations)


def read_rows(file: File) -> LabelFile | None:
    """With no header. ELAN writes a tier, a participant, the times and the text; the first two are optional."""
    lines = list(enumerate(file.lines(limits.MAX_TABLE_BYTES), 1))
    lines = [(number, line) for number, line in lines if line.strip(SEPARATORS + '"\n')]
    for separator in SEPARATORS:
        if layout := _layout(file, [split_alone(line, separator) for _, line in lines[:_SAMPLE_ROWS]]):
            annotations = list(_annotations(file, [(n, split_alone(line, separator)) for n, line in lines], layout))
            return _label_file(file, annotations) if layout.is_elans else LabelFile(tuple(annotations))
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


def _annotations(file: File, rows: list[tuple[int, list[str]]], layout: _Layout) -> Iterator[Annotation]:
    top = next(index for index, (_, cells) in enumerate(rows) if layout.fits(cells))
    places = {"start": layout.lead, "end": layout.lead + layout.ways}
    timed = [cells for _, cells in rows if layout.fits(cells)]
    unit = _unit(file, [cells[place] for cells in timed for place in places.values()], layout)
    has_text_last = layout.is_elans or any(len(cells) > layout.text_place for cells in timed)
    observation = ""
    for index, (number, cells) in enumerate(rows):
        observation = _document_in(cells[layout.text_place + 1 :] or cells[:1]) or observation
        is_title = index < top and not any(cell[:1].isdigit() for cell in cells[layout.lead + 1 : layout.text_place])
        if is_title or (len(cells) == 1 and cells[0].startswith("#")):
            continue
        cells += [""] * (layout.text_place + 1 - len(cells))
        row = NamedRow(file, number, {name: cells[place] for name, place in places.items()})
        tier, subject = (*cells[: layout.lead], "", "")[:2]
        text, tier = (cells[layout.text_place], tier) if has_text_last else (tier, "")
        one = Annotation(text, f"line {number}", tier=tier, subject=subject, observation=observation)
        if unit is None:
            yield replace(one, bare=(row.whole_number("start"), row.whole_number("end")))
        else:
            start_s, end_s = (row.time_s(name, in_ms=unit == Unit.MILLISECONDS) for name in places)
            yield replace(one, seconds=(start_s, end_s))


def _unit(file: File, times: list[str], layout: _Layout) -> Unit | None:
    """Of starts and ends in turn. None if they are whole numbers that could be anything."""
    values = [value for value in map(parse_number, times) if value is not None]
    if layout.ways > 1 or len(values) < len(times):
        return Unit.SECONDS
    unmarked = [cell for cell in times if not MAY_HAVE_THOUSANDS.fullmatch(cell)]
    if 0 < len(unmarked) < len(times) and all(cell.isdigit() and len(cell) <= 3 for cell in unmarked):
        raise InputError(f"{file} has times that may be seconds, or milliseconds with a separator. Add a header.")
    if not all(value.is_integer() for value in values):
        return Unit.SECONDS
    longest = max(end - start for start, end in zip(values[::2], values[1::2], strict=True))
    if all(map(str.isdigit, times)):
        return Unit.MILLISECONDS if layout.is_elans and longest >= _SHORTEST_MS else None
    return Unit.SECONDS if longest < _SHORTEST_MS else None


def _document_in(cells: Sequence[str]) -> str:
    """An export of several files names each, in its rows or above them."""
    return next((PureWindowsPath(cell.lstrip("#")).stem for cell in cells if cell.lower().endswith(".eaf")), "")


def _label_file(file: File, annotations: list[Annotation]) -> LabelFile:
    """The times are the film's, unless the document had an offset into it, as those that smglive writes can."""
    media = filter(None, map(_MEDIA_LINE.search, file.lines(limits.MAX_TABLE_BYTES)))
    may_have_offset = any(int(line[2]) for line in media) or any(one.tier == GESTURES for one in annotations)
    return LabelFile(tuple(annotations), None if may_have_offset else TimeBase.FILM)
