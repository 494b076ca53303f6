"""BORIS's exports: aggregated events, with a row per event, and tabular ones, with a row per start and stop."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from decoder.categorical import Categorical, derived
from recorder.data.annotations import Annotations, LabelFile, TimeBase
from recorder.files.headed_tables import HeadedTable, columns_like, find_table
from recorder.files.paths import File
from recorder.files.tables import Row

if TYPE_CHECKING:
    from recorder.files.columns import Columns

_BEHAVIOUR = "behaviou?r"
_STATUS = "status|behaviou?rtype"  # Version 8 renamed it.
_OFFSET = "timeoffsets"  # BORIS adds it to the film's time.
_FILMS = ("source", "player1", "mediafile(path|name)?")
_NOBODY = "No focal subject"
_UNPAIRED = "{!r} {}. In BORIS, use Fix unpaired events"


def read_aggregated(file: File) -> LabelFile | None:
    table = find_table(file, lambda header: _has(header, "observationid", _BEHAVIOUR, "starts", "stops"))
    if table is None:
        return None
    rows = table.rows()
    annotations = _untimed(table, rows)
    for column in (*columns_like(table.header, "stops")[-1:], *columns_like(table.header, "durations")[-1:]):
        is_unpaired = rows.match(column, "(?i:unpaired)")
        rows.refuse(is_unpaired, lambda at: _UNPAIRED.format(annotations.text[at], "starts and never stops"))
    seconds = np.column_stack([rows.times_s(_last(table, "starts"))] * 2)
    lasts = _texts(table, rows, _STATUS).where(lambda status: status.upper() != "POINT")
    seconds[lasts, 1] = rows.take(lasts).times_s(_last(table, "stops"))
    return _label_file(annotations, seconds)


def read_tabular(file: File) -> LabelFile | None:
    table = find_table(file, lambda header: _has(header, "time", _BEHAVIOUR, _STATUS))
    if table is None:
        return None
    rows = table.rows()
    times_s = rows.times_s(_last(table, "time"))
    # A table that was sorted in a spreadsheet still pairs up. At one moment, rows keep their order.
    order = np.argsort(times_s, kind="stable")
    rows = rows.take(order)
    annotations = _untimed(table, rows)
    pairs = _paired(rows, annotations, derived(str.upper, _texts(table, rows, _STATUS)))
    return _label_file(annotations.take(pairs[:, 0]), times_s[order][pairs])


def _has(header: list[str], *patterns: str) -> bool:
    return all(columns_like(header, pattern) for pattern in patterns)


def _last(table: HeadedTable, pattern: str) -> str:
    return columns_like(table.header, pattern)[-1]


def _texts(table: HeadedTable, rows: Columns, pattern: str) -> Categorical[str]:
    return rows.texts(_last(table, pattern)) if _has(table.header, pattern) else Categorical.throughout("", len(rows))


def _facts(table: HeadedTable, rows: Columns, pattern: str) -> Categorical[str]:
    """Up to version 7, a tabular export has above its header what later ones have in every row."""
    if (above := columns_like(table.facts, pattern)) and not _has(table.header, pattern):
        return Categorical.throughout(table.facts[above[-1]], len(rows))
    return _texts(table, rows, pattern)


def _paired(rows: Columns, annotations: Annotations, statuses: Categorical[str]) -> NDArray[np.int64]:
    """The rows at which each event starts and stops, in the order of their stops."""
    is_point, is_start, is_stop = (statuses.where(status.__eq__) for status in ("POINT", "START", "STOP"))
    rows.refuse(
        ~(is_point | is_start | is_stop),
        lambda at: f"the status should be START, STOP or POINT, not {statuses[at][:40]!r}",
    )
    names = (annotations.observation, annotations.subject, annotations.text, annotations.modifiers)
    kinds = derived(lambda *kind: kind, *names).codes
    # Among the rows of one kind, starts and stops take turns.
    edges = np.flatnonzero(~is_point)
    edges = edges[np.argsort(kinds[edges], kind="stable")]
    is_open = np.zeros(len(rows), bool)
    is_open[edges[1:]] = is_start[edges[:-1]] & (np.diff(kinds[edges]) == 0)
    is_last = np.zeros(len(rows), bool)
    is_last[edges] = np.diff(kinds[edges], append=-1) != 0

    def out_of_turn(at: int) -> str:
        problem = "starts again before it has stopped" if is_start[at] else "stops without having started"
        return _UNPAIRED.format(annotations.text[at], problem)

    rows.refuse(~is_point & (is_start == is_open), out_of_turn)
    rows.refuse(is_start & is_last, lambda at: _UNPAIRED.format(annotations.text[at], "starts and never stops"))
    pairs = np.concatenate([edges, np.flatnonzero(is_point).repeat(2)]).reshape(-1, 2)
    return pairs[np.argsort(pairs[:, 1])]


def _untimed(table: HeadedTable, rows: Columns) -> Annotations:
    modifiers = [rows.texts(column) for column in columns_like(table.header, r"modifiers?\d*")]
    return Annotations.of(
        _texts(table, rows, _BEHAVIOUR),
        rows.lines,
        subject=derived(lambda name: name or _NOBODY, _texts(table, rows, "subject")),
        observation=_facts(table, rows, "observationid"),
        modifiers=derived(_joined, Categorical.throughout("", len(rows)), *modifiers),
        film=derived(_first_film, *(_facts(table, rows, pattern) for pattern in _FILMS)),
        film_offsets_s=-_offsets_s(table, rows),
    )


def _joined(*modifiers: str) -> str:
    parts = map(str.strip, "|".join(modifiers).split("|"))
    return "|".join(part for part in parts if part not in ("", "None", "NA"))


def _first_film(*sources: str) -> str:
    """Several films play one after another, and times count from the first."""
    films = re.sub(r"(?i)^player #\d+:", "", next(filter(None, sources), ""))
    film = PureWindowsPath(re.split("[;|]", films)[0].strip()).name
    return "" if film.upper() in ("NA", "LIVE") else film


def _offsets_s(table: HeadedTable, rows: Columns) -> NDArray[np.float64]:
    offsets_s = np.zeros(len(rows))
    if _has(table.header, _OFFSET):
        is_given = rows.is_filled(_last(table, _OFFSET))
        offsets_s[is_given] = rows.take(is_given).times_s(_last(table, _OFFSET))
    elif above := columns_like(table.facts, _OFFSET):
        offsets_s[:] = Row(table.file, table.line, table.facts).time_s(above[-1]) if table.facts[above[-1]] else 0
    return offsets_s


def _label_file(annotations: Annotations, seconds: NDArray[np.float64]) -> LabelFile:
    """A live observation was timed by a stopwatch, which need not be the film's clock."""
    order = np.lexsort(seconds.T[::-1])
    pairs = derived(lambda *pair: pair, annotations.observation.take(order), annotations.film.take(order))
    first_films = dict(reversed(pairs.values))
    timed = replace(annotations, seconds=seconds, film=derived(first_films.__getitem__, annotations.observation))
    return LabelFile(timed, TimeBase.FILM if all(first_films.values()) else None)
