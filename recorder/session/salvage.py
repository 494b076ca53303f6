"""What is sound in a damaged session, copied into memory. The file is only ever read."""

import sqlite3
import weakref
from contextlib import suppress
from typing import Any

from recorder.data.spans import FRAMES, subtracted
from recorder.files.paths import File
from recorder.session.checking import FRAME_TABLES, NEEDED_INFO, SOUND, add_functions, tables_of, typed
from recorder.session.database import blank_session, has_log
from recorder.session.pages import leaf_rows
from recorder.session.rows import insert

_PAGE_BYTES = 4096
_MOST_LOST_IN_A_ROW = 2000
_MOST_NAMED = 8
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
        add_functions(copy)
        source.execute("PRAGMA writable_schema = ON")  # Makes SQLite read on where it would refuse the file.
        losses = _copy_frames(_contents(file, source), copy)
        for table in tables_of(source):
            if table not in (*FRAME_TABLES, "measures") and not _copy_table(source, copy, table):
                losses.append(f"some of its {table.replace('_', ' ')}")
        stored = {key for (key,) in copy.execute("SELECT key FROM info")}
        losses += [f"its {key.replace('_', ' ')}" for key in NEEDED_INFO if key not in stored]
        copy.executemany("INSERT OR IGNORE INTO info VALUES (?, ?)", NEEDED_INFO.items())
        copy.commit()
        self.lost = "; ".join(losses) or "nothing, as far as can be told"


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
        WHERE {typed("integer", "frame")} AND frame <= {max(bodies, default=0)})"""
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
            insert(copy, table, [(*row, "", 0) if table == "phases" and len(row) == 4 else row])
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
    return copy.execute(f"DELETE FROM {table} WHERE ({SOUND[table]}) IS NOT TRUE").rowcount
