"""The way to a session's tables: the file itself, its unzipped bytes or, if it is damaged, what was salvaged."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from recorder.files.paths import File
from recorder.session.checking import Depth, checked_depth
from recorder.session.database import explained, opened
from recorder.session.salvage import Salvage
from recorder.session.unzipped import Unzipped

log = logging.getLogger(__name__)


class Access:
    """Any thread may use it. No check is made twice, and one thread's deep check holds up no other's reading."""

    def __init__(self, file: File) -> None:
        self.salvage: Salvage | None = None  # As far as it has been checked.
        self.depth = Depth.NONE
        self._file = file
        self._unzipped = Unzipped(file) if file.inside else None
        self._checking = threading.Lock()

    def check(self, depth: Depth) -> None:
        if self.depth < depth:
            with self._checking:
                if self.depth < depth:
                    self._check(depth)

    @contextmanager
    def opened(self, depth: Depth, *, at_one_moment: bool = False) -> Iterator[sqlite3.Connection]:
        """With `at_one_moment`, another window's edit is seen whole or not at all, but must wait for the end."""
        self.check(depth)
        if self.salvage:
            yield self.salvage.database
            return
        with self._unchecked() as database:
            if at_one_moment and not self._unzipped:
                database.execute("BEGIN")
            yield database

    def _check(self, depth: Depth) -> None:
        with self._unchecked(leaving_log=True) as database:
            reached = checked_depth(self._file, database, depth)
            if reached is None:
                self.salvage = Salvage(self._file, database)
                log.warning(
                    "%s is damaged, and is left as it is. Lost: %s. The rest is read.", self._file, self.salvage.lost
                )
        self.depth = reached or Depth.FRAMES

    @contextmanager
    def _unchecked(self, *, leaving_log: bool = False) -> Iterator[sqlite3.Connection]:
        if self._unzipped:
            with explained(self._file):
                yield self._unzipped.database()
        else:
            with opened(self._file, leaving_log=leaving_log, is_known=self.depth > Depth.NONE) as database:
                yield database
