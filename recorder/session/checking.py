"""Whether a session is sound: its pages, and every row by its table's rule."""

import sqlite3
from contextlib import closing, suppress
from enum import IntEnum
from functools import lru_cache
from typing import Any

import msgspec

from recorder.data.classes import Classes
from recorder.data.details import Condition, EarlierBaseline, Kind
from recorder.data.film import MOST_DRIFT, NEAREST_POINTS_S
from recorder.data.frames import BODY_SLOTS, FRAME, NOBODY, SENSOR_FPS
from recorder.data.labels import Role
from recorder.files.limits import MAX_DURATION_S, MAX_FRAME_NUMBER
from recorder.files.paths import File
from recorder.session.database import blank_session, has_log, version_of
from recorder.session.label_rows import Blinding
from recorder.session.rows import BODY_BLOBS, measured_rate


class Depth(IntEnum):
    """The frames' rows take a third of a second for each hour, so stored measures put that off until they are read."""

    NONE = 0
    LABELS = 1  # Every table but the frames'.
    PAGES = 2  # Also the pages that hold the frames.
    FRAMES = 3  # Also each of their rows.


FRAME_TABLES = ("frames", "bodies")
_INDEXED_TABLES = ("info", "label_sets", "label_origins", "events")
_sound_schemas: set[object] = set()
_TIME_RUNS_BACK = "SELECT 1 FROM frames AS a JOIN frames AS b ON b.number = a.number + 1 WHERE b.time_s <= a.time_s"
# What stands in for a lost detail. "Archive" claims nothing about where the frames came from.
NEEDED_INFO = {"kind": Kind.ARCHIVE, "fps": SENSOR_FPS, "participant": "", "notes": "", "earlier_baseline": "null"}
_JSON_TYPES: dict[str, Any] = {"classes": Classes, "baseline": EarlierBaseline | None, "variables": dict[str, str]}


def typed(sql_type: str, *columns: str) -> str:
    return " AND ".join(f"typeof({column}) = '{sql_type}'" for column in columns)


def _rising(most: int, *columns: str) -> str:
    return " AND ".join(f"{low} <= {high}" for low, high in zip((0, *columns), (*columns, most), strict=True))


_BLOBS_FIT = " AND ".join(f"length({blob}) = {FRAME[blob].itemsize // BODY_SLOTS}" for blob in BODY_BLOBS)
_SPAN_FITS = f"{typed('integer', 'first_frame', 'last_frame')} AND first_frame <= last_frame"
_ID_FITS = f"tracking_id GLOB '[0-9]*' AND tracking_id NOT GLOB '*[^0-9]*' AND tracking_id + 0 <= {2.0**64}"
_EVENT_FITS = f"""{typed("integer", "start_frame", "end_frame")} AND {typed("real", "confidence")}
    AND {_rising(MAX_FRAME_NUMBER, "start_frame", "end_frame")} AND {_rising(MAX_DURATION_S, "start_s", "end_s")}
    AND {typed("text", "label")}"""
_REMARK_FITS = f"{typed('text', 'label', 'text')} AND {typed('integer', 'start_frame', 'end_frame')}"
_SOUND_IN_FORMAT_2 = {
    "label_origins": f"{typed('text', 'label_set', 'author')} AND role IN {tuple(map(str, Role))}",
    "holes": _SPAN_FITS,
    "aside_events": _EVENT_FITS,
    "aside_reviewed": _SPAN_FITS,
    "film": f"""{typed("blob", "path", "relative_path")} AND {typed("integer", "size")}
        AND abs(time_s) + abs(film_s) < 1e9 AND {typed("real", "time_s", "film_s")}
        AND (coalesce(second_time_s, second_film_s) IS NULL OR {typed("real", "second_time_s", "second_film_s")}
        AND abs(second_time_s - time_s) >= {NEAREST_POINTS_S}
        AND abs((second_film_s - film_s) / (second_time_s - time_s) - 1) <= {MOST_DRIFT})""",
    "blinding": f"step IN {tuple(map(str, Blinding))}",
    "event_notes": _REMARK_FITS,
    "decisions": _REMARK_FITS,
    "late_classes": f"{_SPAN_FITS} AND {typed('text', 'label')}",
}
_SOUND_IN_FORMAT_3 = {
    "ratings": f"""{typed("text", "rater")} AND {typed("real", "start_s", "end_s")} AND start_s <= end_s
        AND condition IN {tuple(map(str, Condition))}""",
    "unblinded": typed("text", "coder"),
    "measures": "1",  # They have a checksum, and nothing is lost with them.
}
_FIRST_FORMAT = dict.fromkeys(_SOUND_IN_FORMAT_2, 2) | dict.fromkeys(_SOUND_IN_FORMAT_3, 3)
# For each table, what holds for a sound row.
SOUND = {
    "info": f"""{typed("text", "key", "value")} AND CASE key
        WHEN 'kind' THEN value IN {tuple(map(str, Kind))}
        WHEN 'fps' THEN CAST(value AS REAL) = value AND value + 0 > 0
        WHEN 'variables' THEN decodes(value, 'variables')
        WHEN 'earlier_baseline' THEN decodes(value, 'baseline') ELSE 1 END""",
    "frames": f"""number BETWEEN 1 AND {MAX_FRAME_NUMBER} AND {_rising(MAX_DURATION_S, "time_s")}
        AND {typed("integer", "sensor_ticks", "utc_ns", "followed")} AND followed BETWEEN {NOBODY} AND {BODY_SLOTS - 1}
        AND {typed("blob", "floor")} AND length(floor) = {FRAME["floor"].itemsize}""",
    "bodies": f"""{typed("integer", "frame", "slot")} AND {_rising(BODY_SLOTS - 1, "slot")} AND {_ID_FITS}
        AND {typed("blob", *BODY_BLOBS)} AND {_BLOBS_FIT} AND frame IN (SELECT number FROM frames)""",
    "markers": f"{typed('real', 'time_s')} AND {typed('text', 'text')}",
    "phases": f"""{typed("text", "name")} AND {typed("real", "start_s", "coalesce(end_s, 0.0)")}
        AND coalesce(condition, '') IN {("", *map(str, Condition))}""",
    "label_sets": f"{typed('text', 'name')} AND decodes(classes, 'classes')",
    "events": f"{_EVENT_FITS} AND label_set IN (SELECT name FROM label_sets)",
    "reviewed": _SPAN_FITS,
    "interruptions": _SPAN_FITS,
    "follow_corrections": f"{_SPAN_FITS} AND {_ID_FITS}",
    **_SOUND_IN_FORMAT_2,
    **_SOUND_IN_FORMAT_3,
}


def checked_depth(file: File, database: sqlite3.Connection, depth: Depth) -> Depth | None:
    """To which it is sound, and None if it is damaged. One without measures is always checked in full."""
    add_functions(database)
    with suppress(sqlite3.Error, UnicodeDecodeError):  # The full check meets it again.
        if depth < Depth.FRAMES and _is_sound(file, database, depth):
            return depth
    try:
        return Depth.FRAMES if _is_sound(file, database, Depth.FRAMES) else None
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise
        return None
    except UnicodeDecodeError:  # SQLite's own message quoted the damage.
        return None


def tables_of(database: sqlite3.Connection) -> list[str]:
    version = version_of(database)
    return [table for table in SOUND if _FIRST_FORMAT.get(table, 0) <= version]


def add_functions(database: sqlite3.Connection) -> None:
    """Those that the rules call."""
    with suppress(sqlite3.OperationalError):  # It has them already, and another thread is reading it.
        database.create_function("decodes", 2, _decodes)


def _is_sound(file: File, database: sqlite3.Connection, depth: Depth) -> bool:
    # A log would be folded into the file by the next reader, and that must not happen to a damaged one.
    if depth < Depth.FRAMES and (has_log(file) or measured_rate(database) is None):
        return False
    tables = [table for table in tables_of(database) if depth == Depth.FRAMES or table not in FRAME_TABLES]
    checks = {
        Depth.LABELS: [f"integrity_check({table})" for table in tables],
        Depth.PAGES: ["quick_check(1)", *(f"integrity_check({table})" for table in _INDEXED_TABLES)],
        Depth.FRAMES: ["integrity_check(1)"],
    }[depth]
    faults = [
        *(f"SELECT 1 WHERE '{key}' NOT IN (SELECT key FROM info)" for key in NEEDED_INFO),
        *(f"SELECT 1 FROM {table} WHERE ({SOUND[table]}) IS NOT TRUE" for table in tables),
        *([_TIME_RUNS_BACK] if depth == Depth.FRAMES else []),
    ]
    # SQLite fills the rest of a last page with zeros, and may not notice that it was cut.
    size = len(database.serialize()) if file.inside else file.path.stat().st_size
    return (
        _has_its_columns(database)
        and all(database.execute(f"PRAGMA {check}").fetchall() == [("ok",)] for check in checks)
        and not database.execute(f"{' UNION ALL '.join(faults)} LIMIT 1").fetchall()
        and size % database.execute("PRAGMA page_size").fetchone()[0] == 0
    )


def _has_its_columns(database: sqlite3.Connection) -> bool:
    """Nearly every session has one of a few schemas, so each is looked into only once."""
    schema = (version_of(database), *database.execute("SELECT sql FROM sqlite_schema"))
    if schema not in _sound_schemas:
        with closing(blank_session()) as blank:
            pairs = ((_columns(database, table), _columns(blank, table)) for table in tables_of(database))
            if any(
                own != (wanted if version_of(database) > 3 else wanted[: max(len(own), 1)]) for own, wanted in pairs
            ):
                return False
        _sound_schemas.add(schema)
    return True


def _columns(database: sqlite3.Connection, table: str) -> list[str]:
    return [column for _, column, *_ in database.execute(f"PRAGMA table_info({table})")]


@lru_cache(maxsize=64)
def _decodes(text: str, type_name: str) -> bool:
    try:
        msgspec.json.decode(text, type=_JSON_TYPES[type_name])
    except (msgspec.DecodeError, TypeError, ValueError):
        return False
    return True
