"""What is sound in a damaged session, copied into memory. The file is only ever read."""

import sqlite3
import weakref
from contextlib import closing, suppress
from typing import Any

import msgspec

from recorder.data.classes import Classes
from recorder.data.details import Condition, EarlierBaseline, Kind
from recorder.data.film import MOST_DRIFT, NEAREST_POINTS_S
from recorder.data.frames import BODY_SLOTS, FRAME, NOBODY, SENSOR_FPS
from recorder.data.labels import Role
from recorder.data.spans import FRAMES, subtracted
from recorder.files.limits import MAX_DURATION_S, MAX_FRAME_NUMBER
from recorder.files.paths import File
from recorder.session.database import blank_session, has_log, opened, version_of
from recorder.session.label_rows import Blinding
from recorder.session.pages import leaf_rows
from recorder.session.rows import BODY_BLOBS, insert

_PAGE_BYTES = 4096
_MOST_LOST_IN_A_ROW = 2000
_MOST_NAMED = 8
# What stands in for a lost detail. "Archive" claims nothing about where the frames came from.
_NEEDED_INFO = {"kind": Kind.ARCHIVE, "fps": SENSOR_FPS, "participant": "", "notes": "", "earlier_baseline": "null"}
_JSON_TYPES: dict[str, Any] = {"classes": Classes, "baseline": EarlierBaseline | None, "variables": dict[str, str]}


def _typed(sql_type: str, *columns: str) -> str:
    return " AND ".join(f"typeof({column}) = '{sql_type}'" for column in columns)


def _rising(most: int, *columns: str) -> str:
    return " AND ".join(f"{low} <= {high}" for low, high in zip((0, *columns), (*columns, most), strict=True))


_BLOBS_FIT = " AND ".join(f"length({blob}) = {FRAME[blob].itemsize // BODY_SLOTS}" for blob in BODY_BLOBS)
_SPAN_FITS = f"{_typed('integer', 'first_frame', 'last_frame')} AND first_frame <= last_frame"
_ID_FITS = f"tracking_id GLOB '[0-9]*' AND tracking_id NOT GLOB '*[^0-9]*' AND tracking_id + 0 <= {2.0**64}"
_EVENT_FITS = f"""{_typed("integer", "start_frame", "end_frame")} AND {_typed("real", "confidence")}
    AND {_rising(MAX_FRAME_NUMBER, "start_frame", "end_frame")} AND {_rising(MAX_DURATION_S, "start_s", "end_s")}
    AND {_typed("text", "label")}"""
_REMARK_FITS = f"{_typed('text', 'label', 'text')} AND {_typed('integer', 'start_frame', 'end_frame')}"
_SOUND_IN_FORMAT_2 = {
    "label_origins": f"{_typed('text', 'label_set', 'author')} AND role IN {tuple(map(str, Role))}",
    "holes": _SPAN_FITS,
    "aside_events": _EVENT_FITS,
    "aside_reviewed": _SPAN_FITS,
    "film": f"""{_typed("blob", "path", "relative_path")} AND {_typed("integer", "size")}
        AND abs(time_s) + abs(film_s) < 1e9 AND {_typed("real", "time_s", "film_s")}
        AND (coalesce(second_time_s, second_film_s) IS NULL OR {_typed("real", "second_time_s", "second_film_s")}
        AND abs(second_time_s - time_s) >= {NEAREST_POINTS_S}
        AND abs((second_film_s - film_s) / (second_time_s - time_s) - 1) <= {MOST_DRIFT})""",
    "blinding": f"step IN {tuple(map(str, Blinding))}",
    "event_notes": _REMARK_FITS,
    "decisions": _REMARK_FITS,
    "late_classes": f"{_SPAN_FITS} AND {_typed('text', 'label')}",
}
_SOUND_IN_FORMAT_3 = {
    "ratings": f"""{_typed("text", "rater")} AND {_typed("real", "start_s", "end_s")} AND start_s <= end_s
        AND condition IN {tuple(map(str, Condition))}""",
    "unblinded": _typed("text", "coder"),
}
_FIRST_FORMAT = dict.fromkeys(_SOUND_IN_FORMAT_2, 2) | dict.fromkeys(_SOUND_IN_FORMAT_3, 3)
# For each table, what holds for a sound row.
_SOUND = {
    "info": f"""{_typed("text", "key", "value")} AND CASE key
        WHEN 'kind' THEN value IN {tuple(map(str, Kind))}
        WHEN 'fps' THEN CAST(value AS REAL) = value AND value + 0 > 0
        WHEN 'variables' THEN decodes(value, 'variables')
        WHEN 'earlier_baseline' THEN decodes(value, 'baseline') ELSE 1 END""",
    "frames": f"""number BETWEEN 1 AND {MAX_FRAME_NUMBER} AND {_rising(MAX_DURATION_S, "time_s")}
        AND {_typed("integer", "sensor_ticks", "utc_ns", "followed")} AND followed BETWEEN {NOBODY} AND {BODY_SLOTS - 1}
        AND {_typed("blob", "floor")} AND length(floor) = {FRAME["floor"].itemsize}""",
    "bodies": f"""{_typed("integer", "frame", "slot")} AND {_rising(BODY_SLOTS - 1, "slot")} AND {_ID_FITS}
        AND {_typed("blob", *BODY_BLOBS)} AND {_BLOBS_FIT} AND frame IN (SELECT number FROM frames)""",
    "markers": f"{_typed('real', 'time_s')} AND {_typed('text', 'text')}",
    "phases": f"""{_typed("text", "name")} AND {_typed("real", "start_s", "coalesce(end_s, 0.0)")}
        AND coalesce(condition, '') IN {("", *map(str, Condition))}""",
    "label_sets": f"{_typed('text', 'name')} AND decodes(classes, 'classes')",
    "events": f"{_EVENT_FITS} AND label_set IN (SELECT name FROM label_sets)",
    "reviewed": _SPAN_FITS,
    "interruptions": _SPAN_FITS,
    "follow_corrections": f"{_SPAN_FITS} AND {_ID_FITS}",
    **_SOUND_IN_FORMAT_2,
    **_SOUND_IN_FORMAT_3,
}
# In this order, so that a time which leapt ahead doesn't take the frames after it along.
_UNSOUND_FRAMES = (
    """SELECT number FROM (SELECT *, lag(time_s, 1, -1) OVER w AS earlier, lead(time_s) OVER w AS later
    FROM frames WINDOW w AS (ORDER BY number)) WHERE earlier < later AND later <= time_s""",
    """SELECT number FROM (SELECT *, max(time_s) OVER (ORDER BY number ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    AS latest FROM frames) WHERE time_s <= latest""",
    """SELECT number FROM frames
    WHERE followed >= 0 AND NOT EXISTS (SELECT 1 FROM bodies WHERE frame = number AND slot = followed)""",
)


class Salvage:
    """`database` may be read from any thread. `lost` says in words what it lacks."""

    def __init__(self, file: File, source: sqlite3.Connection) -> None:
        self.database = copy = blank_session()
        weakref.finalize(self, copy.close)
        copy.create_function("decodes", 2, _decodes)
        source.execute("PRAGMA writable_schema = ON")  # Makes SQLite read on where it would refuse the file.
        losses = _copy_frames(_contents(file, source), copy)
        for table in _tables_of(source):
            if table not in ("frames", "bodies") and not _copy_table(source, copy, table):
                losses.append(f"some of its {table.replace('_', ' ')}")
        stored = {key for (key,) in copy.execute("SELECT key FROM info")}
        losses += [f"its {key.replace('_', ' ')}" for key in _NEEDED_INFO if key not in stored]
        copy.executemany("INSERT OR IGNORE INTO info VALUES (?, ?)", _NEEDED_INFO.items())
        copy.commit()
        self.lost = "; ".join(losses) or "nothing, as far as can be told"


def salvage_if_damaged(file: File) -> Salvage | None:
    with opened(file, leaving_log=True) as database:
        return None if _is_whole(file, database) else Salvage(file, database)


def _tables_of(database: sqlite3.Connection) -> list[str]:
    return [table for table in _SOUND if _FIRST_FORMAT.get(table, 0) <= version_of(database)]


def _is_whole(file: File, database: sqlite3.Connection) -> bool:
    database.create_function("decodes", 2, _decodes)
    faults = [
        "SELECT 1 FROM frames AS a JOIN frames AS b ON b.number = a.number + 1 WHERE b.time_s <= a.time_s",
        *(f"SELECT 1 WHERE '{key}' NOT IN (SELECT key FROM info)" for key in _NEEDED_INFO),
    ]
    # SQLite fills the rest of a last page with zeros, and may not notice that it was cut.
    size = len(database.serialize()) if file.inside else file.path.stat().st_size
    try:
        faults += [f"SELECT 1 FROM {table} WHERE ({_SOUND[table]}) IS NOT TRUE" for table in _tables_of(database)]
        with closing(blank_session()) as blank:
            has_columns = all(_columns(database, table) == _columns(blank, table) for table in _tables_of(database))
        return (
            has_columns
            and database.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
            and not any(database.execute(f"{fault} LIMIT 1").fetchall() for fault in faults)
            and size % database.execute("PRAGMA page_size").fetchone()[0] == 0
        )
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise
        return False
    except UnicodeDecodeError:  # SQLite's own message quoted the damage.
        return False


def _columns(database: sqlite3.Connection, table: str) -> list[str]:
    return [column for _, column, *_ in database.execute(f"PRAGMA table_info({table})")]


def _decodes(text: str, type_name: str) -> bool:
    try:
        msgspec.json.decode(text, type=_JSON_TYPES[type_name])
    except (msgspec.DecodeError, TypeError, ValueError):
        return False
    return True


def _contents(file: File, source: sqlite3.Connection) -> bytes:
    if has_log(file):
        return source.serialize()
    with file.open() as stream:
        return stream.read()


def _copy_frames(contents: bytes, copy: sqlite3.Connection) -> list[str]:
    """Returns what is lost. A frame goes with its participant's body, but outlives a bystander's."""
    bodies = set()
    for row_id, values in leaf_rows(contents, _PAGE_BYTES):
        if len(values) == 6:
            copy.execute("INSERT OR IGNORE INTO frames VALUES (?, ?, ?, ?, ?, ?)", (row_id, *values[1:]))
        elif len(values) == 7 and row_id not in bodies:
            bodies.add(row_id)
            copy.execute("INSERT OR IGNORE INTO bodies VALUES (?, ?, ?, ?, ?, ?, ?)", values)
    _delete_unsound(copy, "frames")
    (last,) = copy.execute(
        f"""SELECT coalesce(max(number), 0) FROM (SELECT number FROM frames UNION ALL SELECT frame FROM bodies
        WHERE {_typed("integer", "frame")} AND frame <= {max(bodies, default=0)})"""
    ).fetchone()
    lost_bodies = _delete_unsound(copy, "bodies")
    for unsound in _UNSOUND_FRAMES:
        copy.execute(f"DELETE FROM frames WHERE number IN ({unsound})")
    _delete_unsound(copy, "bodies")

    spans = subtracted([(1, last)], copy.execute("SELECT number, number FROM frames"), FRAMES)
    named = [f"frame {first}" if first == last else f"frames {first}-{last}" for first, last in spans]
    losses = [*named[:_MOST_NAMED], *([f"{len(named) - _MOST_NAMED} more stretches"] if named[_MOST_NAMED:] else [])]
    if lost_bodies and not losses:
        losses.append("a bystander in some frames")
    if len(contents) < int.from_bytes(contents[28:32]) * _PAGE_BYTES:  # The header's count of pages.
        losses.append(f"any frames after {last}, as the file is cut short")
    return losses


def _copy_table(source: sqlite3.Connection, copy: sqlite3.Connection, table: str) -> bool:
    """Returns whether every row came through."""
    rows, is_whole = _readable_rows(source, table)
    for row in rows:
        try:
            insert(copy, table, [row])
        except sqlite3.Error:
            is_whole = False
    return not _delete_unsound(copy, table) and is_whole


def _readable_rows(source: sqlite3.Connection, table: str) -> tuple[list[Any], bool]:
    with suppress(sqlite3.Error, UnicodeDecodeError):
        return source.execute(f"SELECT * FROM {table}").fetchall(), True
    rows = {}
    wanted = failures = 0
    while failures < _MOST_LOST_IN_A_ROW:
        try:
            row = source.execute(f"SELECT rowid, * FROM {table} WHERE rowid >= ? LIMIT 1", (wanted,)).fetchone()
        except (sqlite3.Error, UnicodeDecodeError, OverflowError):
            failures += 1
        else:
            if row is None:
                break
            failures = failures + 1 if row[0] in rows else 0
            rows[row[0]] = row[1:]
            wanted = max(wanted, row[0])
        wanted += 1
    return list(rows.values()), False


def _delete_unsound(copy: sqlite3.Connection, table: str) -> int:
    return copy.execute(f"DELETE FROM {table} WHERE ({_SOUND[table]}) IS NOT TRUE").rowcount
