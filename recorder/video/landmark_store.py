"""The landmarks that were estimated from videos, kept in the user's own folder so that it is done only once."""

import hashlib
import io
import os
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recorder.data.landmarks import MEASURED_FIELDS, Landmarks, empty_landmarks
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.files.user_folder import user_folder
from recorder.video.reader import VideoFile

_SUFFIX = ".landmarks"
_SAMPLES, _SAMPLE_BYTES = 256, 2**16
_FRAME_FIELDS = ("time_s", "is_interpolated", "tracking_ids")
_BLOCKS_A_READ = 8
_PATIENCE_S = 30.0
# A checkpoint holds thumbnails of the scene, so a deleted one is overwritten.
_SCHEMA = """
PRAGMA secure_delete = ON;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS videos (path BLOB PRIMARY KEY);
CREATE TABLE IF NOT EXISTS frame_times (times_s BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (first_index INTEGER PRIMARY KEY, landmarks BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS checkpoints (next_index INTEGER PRIMARY KEY, state BLOB NOT NULL);
"""


def content_key(video: VideoFile) -> str:
    """Return a hash that is the same for every copy of a video. Of a file over 16 MB, it reads evenly spread parts."""
    size = video.path.stat().st_size
    digest = hashlib.sha256(repr((size, video.size, tuple(video.orientation))).encode())
    with File(video.path).open(size) as file:
        for part in range(_SAMPLES + 1):
            file.seek(max(file.tell(), (size - _SAMPLE_BYTES) * part // _SAMPLES))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def landmarks_folder() -> Path:
    return user_folder() / "landmarks"


def kept_landmarks(content_keys: Collection[str], is_their_video: Callable[[Path], bool]) -> list[Path]:
    """Return the files that hold the landmarks of some videos, known by their content or by where they were read.

    Deleting one loses nothing that its video can't give again.
    """
    stores = [LandmarkStore(path) for path in sorted(landmarks_folder().glob(f"*{_SUFFIX}"))]
    paths = [one.path for one in stores if one.key in content_keys or any(map(is_their_video, one.videos()))]
    return [file for path in paths for file in (path, path.with_name(f"{path.name}-journal")) if file.exists()]


@dataclass(frozen=True)
class LandmarkStore:
    """One video's landmarks, as an SQLite file of NumPy blocks. Any number of threads and processes may share it."""

    path: Path

    @classmethod
    def of(cls, key: str, estimator_version: int) -> Self:
        return cls(landmarks_folder() / f"{key}.{estimator_version}{_SUFFIX}")

    @property
    def key(self) -> str:
        return self.path.name.partition(".")[0]

    def videos(self) -> list[Path]:
        """Return where the video lay when it was estimated. Its name stands in for the participant's code."""
        with suppress(InputError):
            return [Path(os.fsdecode(path)) for path in self._select("SELECT path FROM videos")]
        return []

    def begin(self, video: Path, times_s: NDArray[np.float64]) -> None:
        """Create the file if need be, and record which video it belongs to."""
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self.path.exists():  # Closing a file that SQLite has open would release its locks.
            self.path.touch(0o600)
        with self._opened() as database:
            database.execute("INSERT OR IGNORE INTO videos VALUES (?)", (os.fsencode(video.absolute()),))
            database.execute("INSERT OR IGNORE INTO frame_times (rowid, times_s) VALUES (1, ?)", (times_s.tobytes(),))

    def times_s(self) -> NDArray[np.float64] | None:
        stored = self._select("SELECT times_s FROM frame_times")
        return np.frombuffer(stored[0]) if stored else None

    def is_complete(self) -> bool:
        return bool(self._select("SELECT x'01' FROM blocks WHERE NOT EXISTS (SELECT 1 FROM checkpoints) LIMIT 1"))

    def read(self, first_index: int) -> Landmarks:
        """Return a few blocks as one, from the one that starts at this frame, counted from 0. It may hold no frame."""
        query = "SELECT landmarks FROM blocks WHERE first_index >= ? ORDER BY first_index LIMIT ?"
        if not (stored := self._select(query, first_index, _BLOCKS_A_READ)):
            return empty_landmarks(0)
        with self._reporting_faults():
            blocks = [dict(np.load(io.BytesIO(packed))) for packed in stored]
            arrays = {field: np.concatenate([block[field] for block in blocks]) for field in blocks[0]}
            landmarks = empty_landmarks(len(arrays["time_s"]))
            for field in _FRAME_FIELDS:
                landmarks[field] = arrays[field]
            for field in MEASURED_FIELDS:
                landmarks[field][landmarks["tracking_ids"] != 0] = arrays[field]
        return landmarks

    def checkpoint(self, next_index: int) -> bytes | None:
        """Return the estimator's state just before this frame, if that is as far as it has come."""
        return next(iter(self._select("SELECT state FROM checkpoints WHERE next_index = ?", next_index)), None)

    def add(self, first_index: int, block: Landmarks, checkpoint: bytes | None) -> None:
        """Keep a block and the state after it, which is None at the end, unless another run has been quicker."""
        arrays: dict[str, Any] = {field: block[field] for field in _FRAME_FIELDS}
        arrays |= {field: block[field][block["tracking_ids"] != 0] for field in MEASURED_FIELDS}
        np.savez_compressed(packed := io.BytesIO(), **arrays)
        with self._opened() as database:
            if database.execute(
                "INSERT OR IGNORE INTO blocks VALUES (?, ?)", (first_index, packed.getvalue())
            ).rowcount:
                database.execute("DELETE FROM checkpoints")
                if checkpoint:
                    database.execute("INSERT INTO checkpoints VALUES (?, ?)", (first_index + len(block), checkpoint))

    def _select(self, query: str, *parameters: int) -> list[bytes]:
        if not self.path.exists():
            return []
        with self._opened() as database:
            return [blob for (blob,) in database.execute(query, parameters)]

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Yield a transaction. It never creates the file, which a withdrawal may just have deleted."""
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        with self._reporting_faults(), closing(sqlite3.connect(address, _PATIENCE_S, uri=True)) as database, database:
            database.executescript(_SCHEMA)
            yield database

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise InputError(f"A video's landmarks can't be kept in {self.path}: {error}.") from error
        except (sqlite3.DatabaseError, zipfile.BadZipFile, zlib.error, ValueError, KeyError) as error:
            self.path.unlink(missing_ok=True)
            raise InputError(
                f"The landmarks kept in {self.path} were damaged, and have been deleted. "
                "Try again, and they will be estimated afresh."
            ) from error
