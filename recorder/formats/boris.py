"""BORIS's exports: aggregated events, with a row per event, and tabular ones, with a row per start and stop."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath

from recorder.data.annotations import Annotation, LabelFile, TimeBase
from recorder.files.headed_tables import HeadedTable, columns_like, find_table
from recorder.files.paths import File
from recorder.files.tables import Row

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
    annotations = []
    for row in _rows(table):
        if "UNPAIRED" in (_text(row, "stops").upper(), _text(row, "durations").upper()):
            raise row.error(_UNPAIRED.format(_text(row, _BEHAVIOUR), "starts and never stops"))
        start_s = _time_s(row, "starts")
        end_s = start_s if _text(row, _STATUS).upper() == "POINT" else _time_s(row, "stops")
        annotations.append(replace(_untimed(row), seconds=(start_s, end_s)))
    return _label_file(annotations)


def read_tabular(file: File) -> LabelFile | None:
    table = find_table(file, lambda header: _has(header, "time", _BEHAVIOUR, _STATUS))
    return _label_file(list(_paired(_rows(table)))) if table else None


def _paired(rows: list[Row]) -> Iterator[Annotation]:
    """Yield an annotation for each point, and for each start with the next stop of its kind."""
    started: dict[tuple[str, ...], Row] = {}
    # A table that was sorted in a spreadsheet still pairs up. At one moment, rows keep their order.
    for row in sorted(rows, key=lambda row: _time_s(row, "time")):
        one, status = _untimed(row), _text(row, _STATUS).upper()
        kind = (one.observation, one.subject, one.text, one.modifiers)
        if status not in ("START", "STOP", "POINT"):
            raise row.error(f"the status should be START, STOP or POINT, not {status[:40]!r}")
        if status == "START" and started.setdefault(kind, row) is not row:
            raise row.error(_UNPAIRED.format(one.text, "starts again before it has stopped"))
        if status == "STOP" and kind not in started:
            raise row.error(_UNPAIRED.format(one.text, "stops without having started"))
        if status != "START":
            first = started.pop(kind) if status == "STOP" else row
            yield replace(_untimed(first), seconds=(_time_s(first, "time"), _time_s(row, "time")))
    for row in started.values():
        raise row.error(_UNPAIRED.format(_text(row, _BEHAVIOUR), "starts and never stops"))


def _has(header: list[str], *patterns: str) -> bool:
    return all(columns_like(header, pattern) for pattern in patterns)


def _rows(table: HeadedTable) -> list[Row]:
    """Up to version 7, a tabular export has above its header what later ones have in every row."""
    facts = {
        name: table.facts[name] for name in columns_like(table.facts, "|".join(("observationid", _OFFSET, *_FILMS)))
    }
    return [replace(row, cells=facts | row.cells) for row in table.rows()]


def _text(row: Row, pattern: str) -> str:
    return row.cells[names[-1]] if (names := columns_like(row.cells, pattern)) else ""


def _time_s(row: Row, pattern: str) -> float:
    return row.time_s(columns_like(row.cells, pattern)[-1])


def _untimed(row: Row) -> Annotation:
    modifiers = "|".join(row.cells[name] for name in columns_like(row.cells, r"modifiers?\d*")).split("|")
    return Annotation(
        _text(row, _BEHAVIOUR),
        row.place,
        subject=_text(row, "subject") or _NOBODY,
        observation=_text(row, "observationid"),
        modifiers="|".join(part for part in map(str.strip, modifiers) if part not in ("", "None", "NA")),
        film=_first_film(next(filter(None, (_text(row, pattern) for pattern in _FILMS)), "")),
        film_offset_s=-_time_s(row, _OFFSET) if _text(row, _OFFSET) else 0.0,
    )


def _first_film(source: str) -> str:
    """Several films play one after another, and times count from the first."""
    film = PureWindowsPath(re.split("[;|]", re.sub(r"(?i)^player #\d+:", "", source))[0].strip()).name
    return "" if film.upper() in ("NA", "LIVE") else film


def _label_file(annotations: list[Annotation]) -> LabelFile:
    """A live observation was timed by a stopwatch, which need not be the film's clock."""
    films = {one.observation: one.film for one in sorted(annotations, key=lambda one: one.seconds or (), reverse=True)}
    filmed = [replace(one, film=films[one.observation]) for one in annotations]
    return LabelFile(filmed, TimeBase.FILM if all(films.values()) else None)
