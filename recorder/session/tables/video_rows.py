"""A session's link to its film, which finds the film again after a move."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from recorder.data.video_link import Alignment, Film, SyncPoint
from recorder.errors import InputError
from recorder.session.tables.rows import Row


def stored_rows(database: sqlite3.Connection) -> list[Row]:
    return database.execute("SELECT * FROM film").fetchall()


def select_film(database: sqlite3.Connection, folder: Path) -> Film | None:
    """`folder` holds the session. Cameras reuse their names, so a moved film is known by its size too."""
    for row in stored_rows(database):
        path, relative_path, size, time_s, film_s, second_time_s, second_film_s, counts_from_picture = row
        second = None if second_time_s is None else SyncPoint(second_time_s, second_film_s)
        alignment = Alignment(SyncPoint(time_s, film_s), second)
        last_seen = _from_bytes(path)
        moved_along = Path(os.path.normpath(folder / _from_bytes(relative_path)))
        for place in (moved_along, last_seen, folder / moved_along.name):
            if _size(place, folder) == size:
                return Film(place, alignment, counts_from_picture=bool(counts_from_picture))
        return Film(last_seen, alignment, is_found=False, counts_from_picture=bool(counts_from_picture))
    return None


def is_same_link(one: Film | None, other: Film | None) -> bool:
    """Return whether two readings of a link agree, though its film may have been moved between them."""
    if one is None or other is None:
        return one is other
    return (one.path.name, one.alignment) == (other.path.name, other.alignment)


def film_row(film: Film, folder: Path) -> Row:
    path = film.path.absolute()
    if _is_elsewhere(path, folder):
        raise InputError(f"{path} is on another computer. Give its share a drive letter, or copy the film here.")
    if (size := _size(path, folder)) is None:
        raise InputError(f"{path} does not exist.")
    relative_path = Path(path.name)
    with suppress(ValueError):  # There is none from one Windows drive to another.
        relative_path = Path(os.path.relpath(path, folder))
    first, second = film.alignment.first, film.alignment.second or (None, None)
    return (_as_bytes(path), _as_bytes(relative_path), size, *first, *second, int(film.counts_from_picture))


def _is_elsewhere(path: Path, folder: Path) -> bool:
    """Windows logs in to whatever server a path names, and a session may come from anyone."""
    return path.drive.startswith("\\\\") and path.drive != folder.drive


def _size(path: Path, folder: Path) -> int | None:
    with suppress(OSError):
        if not _is_elsewhere(path, folder) and path.is_file():
            return path.stat().st_size
    return None


def _as_bytes(path: Path) -> bytes:
    return os.fsencode(path.as_posix())


def _from_bytes(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
