"""Reading a session, which may still be growing."""

import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recorder.data.details import Details, Phase
from recorder.data.frames import NOBODY, Frames
from recorder.data.labels import LabelSet
from recorder.data.text import storable
from recorder.files.paths import File
from recorder.session import rows
from recorder.session.database import opened
from recorder.session.rows import CORRECTED, LIVE, FollowCorrection, Interruption
from recorder.session.salvage import Salvage, salvage_if_damaged

log = logging.getLogger(__name__)

_BLOCK_FRAMES = 512
_USUAL_LAG_FRAMES = 30  # By which the labels may trail the frames at the moment of a crash.


@dataclass(frozen=True)
class Session:
    """It is checked once, at its first use. If it is damaged, it gives what is sound."""

    file: File

    @property
    def name(self) -> str:
        return storable(self.file.place.stem)

    @property
    def origin(self) -> str:
        return str(self.file)

    @property
    def lost(self) -> str:
        """In words, what damage has cost. Empty for a sound file."""
        return self._salvage.lost if self._salvage else ""

    @property
    def is_writable(self) -> bool:
        return not self.file.inside and os.access(self.file.path, os.W_OK) and not self.lost

    def details(self) -> Details:
        with self._opened() as database:
            return rows.select_details(database)

    def frames(self) -> Iterator[Frames]:
        corrections = self.follow_corrections()
        return (refollowed(frames, corrections) for frames in self.raw_frames())

    def raw_frames(self) -> Iterator[Frames]:
        """Following whoever was followed live."""
        with self._opened() as database:
            first = 1
            while len(frames := rows.select_frames(database, first, _BLOCK_FRAMES)):
                first = int(frames["number"][-1]) + 1
                yield frames

    def seek(self, first: int, count: int = 1) -> Frames:
        """Up to `count` frames, as recorded, from frame number `first` or the next that exists."""
        with self._opened() as database:
            return rows.select_frames(database, first, count)

    def frame_count(self) -> int:
        with self._opened() as database:
            return int(database.execute("SELECT max(number) FROM frames").fetchone()[0] or 0)

    @property
    def has_frames(self) -> bool:
        return True

    def coded_phases(self, ses_code: int | None) -> tuple[Phase, ...]:
        return ()

    def labels(self) -> LabelSet | None:
        corrected = self.label_sets().get(CORRECTED)
        return corrected if corrected and corrected.reviewed else None

    def label_sets(self) -> dict[str, LabelSet]:
        with self._opened() as database:
            return rows.select_label_sets(database)

    def best_labels(self) -> LabelSet | None:
        """The corrected labels, or else the newest. Live labels with holes would undercount, and are passed over."""
        label_sets = self.label_sets()
        if self.interruptions():
            label_sets.pop(LIVE, None)
        return label_sets.get(CORRECTED) or next(reversed(label_sets.values()), None)

    def follow_corrections(self) -> tuple[FollowCorrection, ...]:
        with self._opened() as database:
            return rows.select_follow_corrections(database)

    def interruptions(self) -> list[Interruption]:
        """The frames that the live pipeline never labelled."""
        with self._opened() as database:
            noted = [Interruption(*row) for row in database.execute("SELECT * FROM interruptions ORDER BY first_frame")]
            labelled, last = database.execute(
                "SELECT (SELECT value + 0 FROM info WHERE key = 'labelled_frames'), max(number) FROM frames"
            ).fetchone()
            has_stalled = labelled is not None and (last or 0) - labelled > _USUAL_LAG_FRAMES
        return [*noted, Interruption(labelled + 1, last, restarted=True)] if has_stalled else noted

    def gaps(self) -> list[tuple[float, float]]:
        with self._opened() as database:
            # The view goes by the stated rate, which may be too high.
            longest_s = 1.5 / rows.frame_rate(database)
            return database.execute(
                "SELECT start_s, end_s FROM gaps WHERE end_s - start_s > ?", (longest_s,)
            ).fetchall()

    def ended_cleanly(self) -> bool:
        with self._opened() as database:
            return database.execute("SELECT 1 FROM info WHERE key = 'ended_utc'").fetchone() is not None

    @cached_property
    def _salvage(self) -> Salvage | None:
        if salvage := salvage_if_damaged(self.file):
            log.warning("%s is damaged, and is left as it is. Lost: %s. The rest is read.", self.file, salvage.lost)
        return salvage

    def _opened(self) -> AbstractContextManager[sqlite3.Connection]:
        return nullcontext(self._salvage.database) if self._salvage else opened(self.file)


def refollowed(frames: Frames, corrections: Iterable[FollowCorrection]) -> Frames:
    for first, last, tracking_id in corrections:
        inside = (first <= frames["number"]) & (frames["number"] <= last)
        is_them = frames["tracking_ids"][inside] == np.uint64(tracking_id)
        frames["followed"][inside] = np.where(is_them.any(axis=1), is_them.argmax(axis=1), NOBODY)
    return frames
