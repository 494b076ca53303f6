"""Frames, labels and details to and from a session's tables."""

import math
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, replace
from statistics import median
from typing import NamedTuple

import msgspec
import numpy as np

from decoder.events import Event
from recorder.data.classes import Classes
from recorder.data.details import Condition, Details, EarlierBaseline, Kind, Marker, Phase
from recorder.data.frames import FRAME, Frames, empty_frames
from recorder.data.labels import LabelSet
from recorder.data.text import storable

LIVE, CORRECTED = "live", "corrected"
_FRAME_FIELDS = ["number", "time_s", "sensor_ticks", "utc_ns", "followed"]
BODY_BLOBS = ("joints", "orientations", "joint_states", "hand_states")
_FEWEST_STEPS, _SAMPLED_STEPS = 5, 1000  # Between frames, to tell their rate by.


class Interruption(NamedTuple):
    first_frame: int
    last_frame: int
    restarted: bool


class FollowCorrection(NamedTuple):
    first_frame: int
    last_frame: int
    tracking_id: int


def insert_frames(database: sqlite3.Connection, frames: Frames) -> None:
    rows = [(*row, floor.tobytes()) for row, floor in zip(frames[_FRAME_FIELDS].tolist(), frames["floor"], strict=True)]
    database.executemany("INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?)", rows)
    ids, blobs = frames["tracking_ids"], [frames[field] for field in BODY_BLOBS]
    bodies = [
        (rows[index][0], slot, str(ids[index, slot]), *(blob[index, slot].tobytes() for blob in blobs))
        for index, slot in np.argwhere(ids).tolist()
    ]
    database.executemany("INSERT INTO bodies VALUES (?, ?, ?, ?, ?, ?, ?)", bodies)


def select_frames(database: sqlite3.Connection, first: int, count: int) -> Frames:
    rows = database.execute("SELECT * FROM frames WHERE number >= ? ORDER BY number LIMIT ?", (first, count)).fetchall()
    frames = empty_frames(len(rows))
    if not rows:
        return frames
    *columns, floors = zip(*rows, strict=True)
    for field, column in zip(_FRAME_FIELDS, columns, strict=True):
        frames[field] = column
    frames["floor"] = np.frombuffer(b"".join(floors), "<f4").reshape(len(rows), 4)
    if bodies := database.execute(
        "SELECT * FROM bodies WHERE frame BETWEEN ? AND ?", (rows[0][0], rows[-1][0])
    ).fetchall():
        numbers, slots, ids, *blobs = zip(*bodies, strict=True)
        where = np.searchsorted(frames["number"], numbers), np.array(slots)
        frames["tracking_ids"][where] = np.array([int(text) for text in ids], np.uint64)
        for field, blob in zip(BODY_BLOBS, blobs, strict=True):
            values = np.frombuffer(b"".join(blob), FRAME[field].base)
            frames[field][where] = values.reshape(len(bodies), *FRAME[field].shape[1:])
    return frames


def store_info(database: sqlite3.Connection, **values: str) -> None:
    database.executemany(
        "INSERT OR REPLACE INTO info VALUES (?, ?)", zip(values, map(storable, values.values()), strict=True)
    )


def store_details(database: sqlite3.Connection, details: Details) -> None:
    if earlier := details.earlier_baseline:
        earlier = replace(earlier, recording=storable(earlier.recording))
    store_info(
        database,
        kind=details.kind.value,
        fps=str(details.fps),
        participant=details.participant,
        notes=details.notes,
        earlier_baseline=msgspec.json.encode(earlier).decode(),
    )
    database.execute("DELETE FROM markers")
    database.executemany("INSERT INTO markers VALUES (?, ?)", map(astuple, details.markers))
    database.execute("DELETE FROM phases")
    phases = [(p.name, p.start_s, p.end_s if math.isfinite(p.end_s) else None, p.condition) for p in details.phases]
    database.executemany("INSERT INTO phases VALUES (?, ?, ?, ?)", phases)


def select_details(database: sqlite3.Connection) -> Details:
    info = dict(database.execute("SELECT key, value FROM info"))
    (last_s,) = database.execute("SELECT time_s FROM frames ORDER BY number DESC LIMIT 1").fetchone() or (0.0,)
    # A phase that a crash left open lasts to the last frame.
    phases = tuple(
        Phase(
            name, start_s, max(last_s, start_s) if end_s is None else end_s, Condition(condition) if condition else None
        )
        for name, start_s, end_s, condition in database.execute("SELECT * FROM phases ORDER BY start_s, rowid")
    )
    markers = tuple(Marker(*row) for row in database.execute("SELECT * FROM markers ORDER BY time_s, rowid"))
    earlier = msgspec.json.decode(info["earlier_baseline"], type=EarlierBaseline | None)
    return Details(
        Kind(info["kind"]), frame_rate(database), info["participant"], info["notes"], markers, phases, earlier
    )


def frame_rate(database: sqlite3.Connection) -> float:
    """The stated rate, unless the frames clearly came at another: some Kinects deliver half of theirs."""
    stated = float(database.execute("SELECT value FROM info WHERE key = 'fps'").fetchone()[0])
    steps = database.execute(
        """SELECT b.time_s - a.time_s FROM frames AS a JOIN frames AS b ON b.number = a.number + 1
        WHERE a.number % (SELECT max(number) / ? | 1 FROM frames) = 0""",
        (_SAMPLED_STEPS,),
    ).fetchall()
    measured = 1 / median(step_s for (step_s,) in steps) if len(steps) >= _FEWEST_STEPS else stated
    return stated if math.isclose(measured, stated, rel_tol=0.1) else float(f"{measured:.2g}")


def insert_events(database: sqlite3.Connection, label_set: str, events: Iterable[Event]) -> None:
    rows = [
        (label_set, e.label, e.start_frame, e.end_frame, e.start_s, e.end_s, e.confidence, e.final_s) for e in events
    ]
    database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def delete_label_set(database: sqlite3.Connection, name: str) -> None:
    database.execute("DELETE FROM label_sets WHERE name = ?", (name,))
    database.execute("DELETE FROM events WHERE label_set = ?", (name,))
    database.execute("DELETE FROM reviewed WHERE label_set = ?", (name,))


def store_label_set(database: sqlite3.Connection, labels: LabelSet) -> None:
    delete_label_set(database, labels.name)
    classes = msgspec.json.encode(labels.classes).decode()
    database.execute("INSERT INTO label_sets VALUES (?, ?, ?)", (labels.name, labels.model_hash, classes))
    insert_events(database, labels.name, labels.events)
    database.executemany(
        "INSERT INTO reviewed VALUES (?, ?, ?)", [(labels.name, *span) for span in labels.reviewed or ()]
    )


def select_label_sets(database: sqlite3.Connection) -> dict[str, LabelSet]:
    """From the oldest to the newest."""
    label_sets = {}
    for name, model_hash, classes in database.execute("SELECT * FROM label_sets ORDER BY rowid").fetchall():
        rows = database.execute("SELECT * FROM events WHERE label_set = ? ORDER BY start_frame, end_frame", (name,))
        events = tuple(Event(*row[1:]) for row in rows)
        spans = database.execute("SELECT first_frame, last_frame FROM reviewed WHERE label_set = ? ORDER BY 1", (name,))
        label_sets[name] = LabelSet(name, msgspec.json.decode(classes, type=Classes), events, model_hash, tuple(spans))
    return label_sets


def store_follow_corrections(database: sqlite3.Connection, corrections: Iterable[FollowCorrection]) -> None:
    database.execute("DELETE FROM follow_corrections")
    rows = [(first, last, str(tracking_id)) for first, last, tracking_id in corrections]
    database.executemany("INSERT INTO follow_corrections VALUES (?, ?, ?)", rows)


def select_follow_corrections(database: sqlite3.Connection) -> tuple[FollowCorrection, ...]:
    rows = database.execute("SELECT * FROM follow_corrections ORDER BY rowid")
    return tuple(FollowCorrection(first, last, int(tracking_id)) for first, last, tracking_id in rows)
