"""Revisions to and from their table, which is only ever added to."""

import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from recorder.data.copies import revisions
from recorder.data.copies.revisions import DETAILS, EXCLUSION, FOLLOW, VIDEO, labels_part
from recorder.data.extras import Revisions
from recorder.session.tables import label_rows, rating_rows, rows, video_rows

_PART_OF_TABLE = {"markers": DETAILS, "phases": DETAILS, "follow_corrections": FOLLOW, "film": VIDEO}


def select_revisions(database: sqlite3.Connection) -> Revisions:
    found = database.execute("SELECT part, group_concat(revision, ' ') FROM revisions GROUP BY part")
    return {part: frozenset(own.split()) for part, own in found}


def begin_history(database: sqlite3.Connection) -> None:
    """Record the state that each part is in, if this is the session's first edit."""
    if database.execute("SELECT 1 FROM revisions").fetchone() is None:
        states = (
            revisions.details_states(rows.select_details(database))
            | revisions.label_states(label_rows.select_sets(database))
            | revisions.follow_states(rows.select_follow_corrections(database))
            | revisions.rating_states(rating_rows.select_ratings(database))
            | revisions.video_states(video_rows.select_video(database, Path()))
        )
        rows.insert(database, "revisions", states.items())


def add_revisions(database: sqlite3.Connection, parts: Iterable[str]) -> None:
    """Record that these parts have been edited."""
    rows.insert(database, "revisions", [(part, uuid.uuid4().hex) for part in dict.fromkeys(parts)])


def parts_changed(changes: Iterable[tuple[str, rows.Row, bool]]) -> Iterator[str]:
    for table, row, _ in changes:
        if table == "info":
            yield EXCLUSION if row[0] == "exclusion" else DETAILS
        else:
            yield _PART_OF_TABLE.get(table) or labels_part(row[0])
