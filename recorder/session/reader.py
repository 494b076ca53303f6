"""Reading a session, which may still be growing."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar, cast

import msgspec

from recorder.data.details import Condition, Details, Phase
from recorder.data.film import Film
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet
from recorder.data.measures import FollowCorrection, Measures
from recorder.data.ratings import Rating
from recorder.data.recording import Interruption, Recording, SesCodeError
from recorder.data.text import storable
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.session import film_rows, label_rows, measure_rows, rating_rows, rows
from recorder.session.access import Access
from recorder.session.checking import Depth
from recorder.session.database import may_write

Selected = TypeVar("Selected")
Select = Callable[[sqlite3.Connection], Selected]


@dataclass(frozen=True)
class Session(Recording):
    """If it is damaged, it gives what is sound. It is checked at its first use, and in full before its frames'."""

    file: File
    _access: Access = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_access", Access(self.file))

    @property
    def name(self) -> str:
        return storable(self.file.place.stem)

    @property
    def origin(self) -> str:
        return str(self.file)

    @property
    def seems_writable(self) -> bool:
        """As far as it has been checked."""
        if self.file.inside or not may_write(self.file.path):
            return False
        self._access.check(Depth.LABELS)
        return not self._access.salvage

    @property
    def lost(self) -> str:
        self._access.check(Depth.FRAMES)
        return self._access.salvage.lost if self._access.salvage else ""

    def snapshot(self) -> Session:
        return _Snapshot(self.file)

    def details(self) -> Details:
        return self.read(rows.select_details)

    def raw_frames(self) -> Iterator[Frames]:
        with self.opened() as database:
            yield from rows.select_blocks(database)

    def seek(self, first: int, count: int = 1) -> Frames:
        return self.read(partial(rows.select_frames, first=first, count=count))

    def frame_count(self) -> int:
        return self.read(rows.last_frame)

    def start_ns(self) -> int:
        return self.read(rows.select_start_ns)

    def label_sets(self) -> list[LabelSet]:
        return list(self.read(label_rows.select_sets))

    def coded_phases(self, ses_code: int | None) -> tuple[Phase, ...]:
        """Those of the archive that it was made from, which are stored as if code 1 meant SES."""
        phases = self.read(_select_coded_phases)
        if phases and ses_code is None:
            raise SesCodeError(self.origin)
        other = {Condition.SES: Condition.NES, Condition.NES: Condition.SES, None: None}
        return phases if ses_code == 1 else tuple(replace(phase, condition=other[phase.condition]) for phase in phases)

    def follow_corrections(self) -> tuple[FollowCorrection, ...]:
        return self.read(rows.select_follow_corrections)

    def measures(self) -> Measures | None:
        return self.read(measure_rows.select_measures)

    def ratings(self) -> tuple[Rating, ...]:
        return self.read(rating_rows.select_ratings)

    def was_seen_by(self, coder: str) -> bool:
        return self.read(partial(rating_rows.has_seen, coder=coder))

    def film(self) -> Film | None:
        return self.read(partial(film_rows.select_film, folder=self.file.path.absolute().parent))

    def interruptions(self) -> list[Interruption]:
        return self.read(rows.select_interruptions)

    def facts(self) -> dict[str, object]:
        lost = self.lost
        return {
            "label_sets": [labels.name for labels in self.label_sets()],
            "gaps": len(self.gaps()),
            "ended_cleanly": self.ended_cleanly(),
            "lost": lost,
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

    def opened(self) -> AbstractContextManager[sqlite3.Connection]:
        """Checked in full. It holds no transaction between statements."""
        return self._access.opened(Depth.FRAMES)

    def read(self, select: Select[Selected]) -> Selected:
        """At one moment, and without waiting for a check of frames that it may not need."""
        return self._read(select, Depth.LABELS)

    def _read(self, select: Select[Selected], depth: Depth) -> Selected:
        is_last_try = self._access.depth == Depth.FRAMES
        try:
            with self._access.opened(depth, at_one_moment=True) as database:
                return select(database)
        except InputError:
            if is_last_try or self._access.depth == Depth.NONE or not self.lost:
                raise
        return self._read(select, Depth.FRAMES)


@dataclass(frozen=True)
class _Snapshot(Session):
    """Damage to the frames' pages is found at once, since a task may use stored measures and never read them."""

    _kept: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)

    def snapshot(self) -> Session:
        return self

    def read(self, select: Select[Selected]) -> Selected:
        if select not in _KEPT:
            return self._read(select, Depth.PAGES)
        if (is_salvaged := bool(self._access.salvage)) not in self._kept:
            self._kept[is_salvaged] = self._read(lambda database: {one: one(database) for one in _KEPT}, Depth.PAGES)
        return cast(Selected, self._kept[is_salvaged][select])


def _select_coded_phases(database: sqlite3.Connection) -> tuple[Phase, ...]:
    (text,) = database.execute("SELECT value FROM info WHERE key = 'coded_phases'").fetchone() or ("[]",)
    return msgspec.json.decode(text, type=tuple[Phase, ...])


_KEPT = (
    rows.select_details,
    rows.last_frame,
    rows.select_start_ns,
    rows.select_follow_corrections,
    label_rows.select_sets,
)
