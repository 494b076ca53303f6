"""Reading a session, which may still be growing."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from recorder.data.details import Condition, Details, Phase
from recorder.data.film import Film
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet
from recorder.data.ratings import Rating
from recorder.data.recording import FollowCorrection, Interruption, Recording, SesCodeError
from recorder.data.text import storable
from recorder.files.paths import File
from recorder.session import film_rows, label_rows, rating_rows, rows
from recorder.session.database import may_write, opened
from recorder.session.salvage import Salvage, salvage_if_damaged

log = logging.getLogger(__name__)

_BLOCK_FRAMES = 512


@dataclass(frozen=True)
class Session(Recording):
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
        return not self.file.inside and may_write(self.file.path) and not self.lost

    def details(self) -> Details:
        with self.opened() as database:
            return rows.select_details(database)

    def raw_frames(self) -> Iterator[Frames]:
        with self.opened() as database:
            first = 1
            while len(frames := rows.select_frames(database, first, _BLOCK_FRAMES)):
                first = int(frames["number"][-1]) + 1
                yield frames

    def seek(self, first: int, count: int = 1) -> Frames:
        with self.opened() as database:
            return rows.select_frames(database, first, count)

    def frame_count(self) -> int:
        with self.opened() as database:
            return rows.last_frame(database)

    def label_sets(self) -> list[LabelSet]:
        with self.opened() as database:
            if not self._salvage:
                database.execute("BEGIN")  # So that another window's edit is seen whole or not at all.
            return label_rows.select_sets(database)

    def coded_phases(self, ses_code: int | None) -> tuple[Phase, ...]:
        """Those of the archive that it was made from, which are stored as if code 1 meant SES."""
        with self.opened() as database:
            (text,) = database.execute("SELECT value FROM info WHERE key = 'coded_phases'").fetchone() or ("[]",)
            phases = msgspec.json.decode(text, type=tuple[Phase, ...])
        if phases and ses_code is None:
            raise SesCodeError(self.origin)
        other = {Condition.SES: Condition.NES, Condition.NES: Condition.SES, None: None}
        return phases if ses_code == 1 else tuple(replace(phase, condition=other[phase.condition]) for phase in phases)

    def follow_corrections(self) -> tuple[FollowCorrection, ...]:
        with self.opened() as database:
            return rows.select_follow_corrections(database)

    def ratings(self) -> tuple[Rating, ...]:
        with self.opened() as database:
            return rating_rows.select_ratings(database)

    def was_seen_by(self, coder: str) -> bool:
        with self.opened() as database:
            return rating_rows.has_seen(database, coder)

    def film(self) -> Film | None:
        with self.opened() as database:
            return film_rows.select_film(database, self.file.path.absolute().parent)

    def interruptions(self) -> list[Interruption]:
        with self.opened() as database:
            return rows.select_interruptions(database)

    def facts(self) -> dict[str, object]:
        return {
            "label_sets": [labels.name for labels in self.label_sets()],
            "gaps": len(self.gaps()),
            "ended_cleanly": self.ended_cleanly(),
            "lost": self.lost,
        }

    def gaps(self) -> list[tuple[float, float]]:
        with self.opened() as database:
            # The view goes by the stated rate, which may be too high.
            longest_s = 1.5 / rows.frame_rate(database)
            gaps = database.execute("SELECT start_s, end_s FROM gaps WHERE end_s - start_s > ?", (longest_s,))
            return gaps.fetchall()

    def ended_cleanly(self) -> bool:
        with self.opened() as database:
            return database.execute("SELECT 1 FROM info WHERE key = 'ended_utc'").fetchone() is not None

    @cached_property
    def _salvage(self) -> Salvage | None:
        if salvage := salvage_if_damaged(self.file):
            log.warning("%s is damaged, and is left as it is. Lost: %s. The rest is read.", self.file, salvage.lost)
        return salvage

    def opened(self) -> AbstractContextManager[sqlite3.Connection]:
        return nullcontext(self._salvage.database) if self._salvage else opened(self.file)
