"""Measures to and from their table. Any that may not be what the frames would give are passed over."""

import sqlite3
import zlib
from dataclasses import replace

import msgspec

from recorder.data.copies.identity import fingerprint_of
from recorder.data.measures import MEASURING_VERSION, Measures
from recorder.session.tables import rows


def select_measures(database: sqlite3.Connection) -> Measures | None:
    if rows.measured_rate(database) is None:
        return None
    checksum, contents = database.execute("SELECT checksum, CAST(contents AS BLOB) FROM measures").fetchone()
    if zlib.crc32(contents or b"") != checksum:
        return None
    try:
        measures = msgspec.msgpack.decode(contents, type=Measures)
    except msgspec.DecodeError:
        return None
    return measures if _fit(database, measures) else None


def store_measures(database: sqlite3.Connection, measures: Measures) -> None:
    """Store measures, unless the session has grown, lacks frames that they cover, or follows someone else by now."""
    (frame_count,) = database.execute("SELECT count(*) FROM frames").fetchone()
    if frame_count == measures.times.frame_count and _fit(database, measures):
        database.execute("DELETE FROM measures")
        blocks = rows.in_blocks(lambda first, count: rows.select_frames(database, first, count)[0])
        contents = msgspec.msgpack.encode(replace(measures, fingerprint=fingerprint_of(blocks)))
        row = (MEASURING_VERSION, measures.last_frame, rows.frame_rate(database), zlib.crc32(contents), contents)
        rows.insert(database, "measures", [row])


def _fit(database: sqlite3.Connection, measures: Measures) -> bool:
    follow = rows.select_follow_corrections(database)
    return measures.last_frame == rows.last_frame(database) and measures.follow == follow
