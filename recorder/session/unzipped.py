"""A session inside a zip. It is read in memory, so that no private copy ever reaches a disk."""

from __future__ import annotations

import sqlite3
import threading
from typing import ClassVar
from weakref import WeakKeyDictionary

from recorder.files.paths import File
from recorder.session.database import in_memory


class Unzipped:
    """Only the one that was last read stays unpacked, so a zip of many sessions takes the memory of one."""

    _last_read: ClassVar[WeakKeyDictionary[Unzipped, sqlite3.Connection]] = WeakKeyDictionary()
    _unpacking: ClassVar[threading.Lock] = threading.Lock()

    def __init__(self, file: File) -> None:
        self._file = file

    def database(self) -> sqlite3.Connection:
        """Any thread may read it. It closes when its last user lets go of it."""
        with self._unpacking:
            if self not in self._last_read:
                self._last_read.clear()
                self._last_read[self] = in_memory(self._file)
            return self._last_read[self]
