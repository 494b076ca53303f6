"""Ratings to and from a session's tables. Only a coder who is still blind can make, change or take back one."""

import sqlite3

from recorder.data.details import Condition
from recorder.data.labels.label_set import name_key
from recorder.data.labels.ratings import Rating, ratings_by
from recorder.data.spans import Span
from recorder.errors import InputError
from recorder.session.tables.label_rows import Blinding, blinding_of
from recorder.session.tables.rows import insert


class NotBlindError(InputError):
    def __str__(self) -> str:
        return f"{self.args[0]} may have seen this recording's conditions, and so can't rate it or change a rating."


def select_ratings(database: sqlite3.Connection) -> tuple[Rating, ...]:
    rows = database.execute("SELECT * FROM ratings ORDER BY rowid")
    return tuple(Rating(rater, (start_s, end_s), Condition(state)) for rater, start_s, end_s, state in rows)


def rate(database: sqlite3.Connection, rater: str, span: Span, condition: Condition | None) -> None:
    if has_seen(database, rater):
        raise NotBlindError(rater)
    earlier = ratings_by(rater, select_ratings(database))
    rater = earlier[0].rater if earlier else rater  # One spelling for each rater.
    database.execute("DELETE FROM ratings WHERE rater = ? AND start_s = ? AND end_s = ?", (rater, *span))
    insert(database, "ratings", [(rater, *span, condition)] if condition else [])


def has_seen(database: sqlite3.Connection, coder: str) -> bool:
    """Tell whether a coder is known to have been shown what a blind coder is not."""
    unblinded = database.execute("SELECT coder FROM unblinded").fetchall()
    sets = database.execute("SELECT name FROM label_sets").fetchall()
    sighted = [row for row in sets if blinding_of(database, row[0]) != {Blinding.BEGAN}]
    return any(name_key(name) == name_key(coder) for (name,) in (*unblinded, *sighted))


def has_blind_work(database: sqlite3.Connection, coder: str) -> bool:
    """Tell whether a coder who is still blind has made labels or ratings."""
    if has_seen(database, coder):
        return False
    return bool(blinding_of(database, coder) or ratings_by(coder, select_ratings(database)))
