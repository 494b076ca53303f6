"""BORIS's exports: aggregated events, with a row per event, and tabular ones, with a row per start and stop."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath

from recorder.data.annotations import Annotation, LabelFile, TimeBase
from recorder.files.headed_tables import HeadedTable, NamedRow, columns_like, find_table
from recorder.files.paths import File

_BEHAVIOUR = "behaviou?r"
_STATUS = "status|behaviou?rtype"  # Version 8 renamed it.
_OFFSET = "timeoffsets"  # BORIS adds it to the film's time.
_NOBODY = "No focal subject"


def read_aggregated(file: File) -> LabelFile | None:
    table = find_table(file, lambda header: _has(header, "observationid", _BEHAVIOUR, "starts", "stops"))
    if table is None:
        return None
    annotations = []
    for row in table.rows():
        if "UNPAIRED" in (row.text("stops").upper(), row.text("durations").upper()):
            raise row.error(f"{row.text(_BEHAVIOUR)!r} starts and never stops. In BORIS, use Fix unpaired events")
        start_s = _seconds(row, "starts")
        end_s = start_s if row.text(_STATUS).upper() == "POINT" else _seconds(row, "stops")
        annotations.append(_annotation(table, row, start_s, end_s))
    return _label_file(annotations)


def read_tabular(file: File) -> LabelFile | None:
    table = find_table(file, lambda header: _has(header, "time", _BEHAVIOUR, _STATUS))
    return _label_file(list(_paired(table))) if table else None


def _has(header: list[str], *patterns: str) -> bool:
    return all(columns_like(header, pattern) for pattern in patterns)


def _seconds(row: NamedRow, pattern: str) -> float:
    return row.time_s(columns_like(row.cells, pattern)[-1])


def _paired(table: HeadedTable) -> Iterator[Annotation]:
    begun: dict[tuple[str, ...], tuple[NamedRow, Annotation]] = {}
    # A table that was sorted in a spreadsheet still pairs up. At one moment, rows keep their order.
    for row in sorted(table.rows(), key=lambda row: _seconds(row, "time")):
        time_s, status = _seconds(row, "time"), row.text(_STATUS).upper()
        one = _annotation(table, row, time_s, time_s)
        key = (one.observation, one.subject, one.text, one.modifiers)
        if status == "POINT":
            yield one
        elif status == "START" and key not in begun:
            begun[key] = (row, one)
        elif status == "STOP" and key in begun:
            first_row, started = begun.pop(key)
            yield replace(started, seconds=(_seconds(first_row, "time"), time_s))
        elif status in ("START", "STOP"):
            problem = "starts again before it has stopped" if status == "START" else "stops without having started"
            raise row.error(f"{one.text!r} {problem}. In BORIS, use Fix unpaired events")
        else:
            raise row.error(f"the status should be START, STOP or POINT, not {status[:40]!r}")
    for row, one in begun.values():
        raise row.error(f"{one.text!r} starts and never stops. In BORIS, use Fix unpaired events")


def _annotation(table: HeadedTable, row: NamedRow, start_s: float, end_s: float) -> Annotation:
    """Up to version 7, a tabular export has above its header what later ones have in every row."""
    facts = NamedRow(row.file, row.line, table.facts | row.cells)
    modifiers = "|".join(row.cells[column] for column in columns_like(table.header, r"modifiers?\d*"))
    # Several films play one after another, and times count from the first.
    films = facts.text("source") or facts.text("player1") or facts.text("mediafile(path|name)?")
    film = PureWindowsPath(re.split("[;|]", re.sub(r"(?i)^player #\d+:", "", films))[0].strip()).name
    return Annotation(
        row.text(_BEHAVIOUR),
        f"line {row.line}",
        (start_s, end_s),
        subject=row.text("subject") or _NOBODY,
        observation=facts.text("observationid"),
        modifiers="|".join(part.strip() for part in modifiers.split("|") if part.strip() not in ("", "None", "NA")),
        film="" if film.upper() in ("NA", "LIVE") else film,
        film_offset_s=-_seconds(facts, _OFFSET) if facts.text(_OFFSET) else 0.0,
    )


def _label_file(annotations: list[Annotation]) -> LabelFile:
    """A live observation was timed by a stopwatch, which need not be the film's clock."""
    first_films: dict[str, str] = {}
    for one in sorted(annotations, key=lambda one: one.seconds or ()):
        first_films.setdefault(one.observation, one.film)
    timed = tuple(replace(one, film=first_films[one.observation]) for one in annotations)
    return LabelFile(timed, TimeBase.FILM if all(first_films.values()) else None)
