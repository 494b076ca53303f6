"""Editing a session, and making a session of another recording. Raw frames are never changed."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import msgspec

from recorder.data.labels import CORRECTED, LabelSet, Role
from recorder.data.recording import FollowCorrection, Recording
from recorder.data.spans import FRAMES, FrameSpan, shared, subtracted
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.files.writing import whole_file
from recorder.session import label_rows, rows
from recorder.session.database import create, opened, refuse_taken
from recorder.session.reader import Session
from recorder.session.transaction import Change, Transaction
from recorder.session.writer import mark_ended, new_session


class Editor:
    """Each call is one transaction, on disk when it returns. Any number of editors may share a file."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @classmethod
    def of(cls, recording: Recording) -> Editor | None:
        return cls(recording) if isinstance(recording, Session) and recording.is_writable else None

    @property
    def stamp(self) -> list[tuple[int, int]]:
        """Changes whenever anyone writes to the session."""
        stamps = []
        for path in (self._session.file.path, Path(f"{self._session.file.path}-wal")):
            with suppress(OSError):
                stamps.append((path.stat().st_mtime_ns, path.stat().st_size))
        return stamps

    def keep(self, labels: LabelSet) -> None:
        """Store a model's labels, in place of any that it made before."""
        with self._writing() as database:
            label_rows.delete_set(database, labels.name)
            label_rows.insert_set(database, labels)

    def edit(self, make: Callable[[Transaction], None], based_on: str | None = None) -> list[Change]:
        """With `based_on`, the corrected set is first begun from that one, unless it exists."""
        with self._writing() as database:
            if based_on is not None:
                _begin_corrected(database, based_on)
            make(transaction := Transaction(database))
            if based_on is not None:
                _drop_corrected_if_untouched(database)
        return transaction.changes

    def others_followed(self, correction: FollowCorrection) -> dict[int, list[FrameSpan]]:
        """Where, in a correction's frames, someone else is the participant now. That outlasts their dropouts."""
        with self._session.opened() as database:
            seen = database.execute(
                "SELECT tracking_id, number FROM frames JOIN bodies ON frame = number AND slot = followed ORDER BY 2"
            )
            starts = [(int(who), next(run)[1]) for who, run in groupby(seen, key=lambda row: row[0])]
        span = correction[:2]
        choices = [FollowCorrection(*span, starts[0][0] if starts else 0)]
        choices += [FollowCorrection(first, span[1], who) for who, first in starts if first <= span[1]]
        followed: dict[int, list[FrameSpan]] = {}
        for first, last, who in (*choices, *self._session.follow_corrections()):
            followed = {other: list(subtracted(spans, [(first, last)], FRAMES)) for other, spans in followed.items()}
            followed[who] = sorted((*followed.get(who, ()), *shared([span], [(first, last)], FRAMES)))
        return {who: spans for who, spans in followed.items() if spans and who != correction.tracking_id}

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with opened(self._session.file, writing=True) as database:
            label_rows.migrate(database)
            yield database


def _begin_corrected(database: sqlite3.Connection, based_on: str) -> None:
    """From the rows as they are now, which may be more than the user has seen."""
    if database.execute("SELECT 1 FROM label_sets WHERE name = ?", (CORRECTED,)).fetchone():
        return
    base = next(labels for labels in label_rows.select_sets(database) if labels.name == based_on)
    label_rows.insert_set(database, replace(base, name=CORRECTED, role=Role.CODING, based_on=based_on, holes=()))
    database.execute(
        "INSERT INTO holes SELECT ?, first_frame, last_frame FROM holes WHERE label_set = ?", (CORRECTED, based_on)
    )


def _drop_corrected_if_untouched(database: sqlite3.Connection) -> None:
    """Once every correction is undone, a model's labels must not pass for a person's."""
    (based_on,) = database.execute(
        "SELECT max(based_on) FROM label_origins WHERE label_set = ?", (CORRECTED,)
    ).fetchone()
    for table in reversed(label_rows.SET_TABLES):
        ours, theirs = (
            Counter(row[1:] for row in database.execute(f"SELECT * FROM {table} WHERE label_set = ?", (name,)))
            for name in (CORRECTED, based_on)
        )
        if not based_on or ours != theirs:
            return
    label_rows.delete_set(database, CORRECTED)


def copy_to_session(recording: Recording, label_sets: Iterable[LabelSet], path: Path) -> Recording:
    """A session is copied as it is. Any other recording gets `label_sets`."""
    refuse_taken(path)
    try:
        with whole_file(path) as scratch:
            if isinstance(recording, Session):
                with recording.opened() as contents:
                    database = create(scratch, contents)
            else:
                database = new_session(scratch, recording.details(), label_sets, recording.name)
            with closing(database), database:
                database.execute("PRAGMA journal_mode = DELETE")
                if not isinstance(recording, Session):
                    for frames in recording.frames():
                        rows.insert_frames(database, frames)
                    with suppress(InputError):  # A fault in them must not cost a correction.
                        rows.store_info(database, coded_phases=msgspec.json.encode(recording.coded_phases(1)).decode())
                    mark_ended(database)
            refuse_taken(path)  # Another window may have been quicker.
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} can't be written: {error}.") from error
    return Session(File(path))
