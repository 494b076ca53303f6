"""Adding to a finished session, and making a session of another recording. Raw frames are never changed."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from recorder.data.details import Details
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.files.writing import whole_file
from recorder.session import rows
from recorder.session.database import opened, refuse_taken
from recorder.session.reader import Session
from recorder.session.rows import CORRECTED, FollowCorrection
from recorder.session.writer import mark_ended, new_session


def save_corrections(
    session: Session, details: Details, labels: LabelSet | None, follow: Iterable[FollowCorrection]
) -> None:
    if session.lost:
        raise InputError(f"{session.file} is damaged, so nothing is written into it.")
    with opened(session.file, writing=True) as database:
        rows.store_details(database, details)
        rows.store_follow_corrections(database, follow)
        rows.delete_label_set(database, CORRECTED)
        if labels:
            rows.store_label_set(database, labels)


def save_label_set(session: Session, labels: LabelSet) -> None:
    """Keep an analysis, to spare repeating it. A damaged file is left alone."""
    if not session.lost:
        with opened(session.file, writing=True) as database:
            rows.store_label_set(database, labels)


def copy_to_session(recording: Recording, label_sets: Iterable[LabelSet], path: Path) -> Session:
    refuse_taken(path)
    try:
        with (
            whole_file(path) as scratch,
            closing(new_session(scratch, recording.details(), label_sets, recording.name)) as database,
        ):
            database.execute("PRAGMA journal_mode = DELETE")
            with database:
                for frames in recording.frames():
                    rows.insert_frames(database, frames)
                mark_ended(database)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} can't be written: {error}.") from error
    return Session(File(path))
