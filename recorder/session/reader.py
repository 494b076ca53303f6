"""Reading a session, which may still be growing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from recorder.data.details import Details
from recorder.data.frames import NOBODY, Frames
from recorder.data.labels import LabelSet
from recorder.files.paths import File
from recorder.session import rows
from recorder.session.database import opened
from recorder.session.rows import CORRECTED, LIVE, FollowCorrection, Interruption

_BLOCK_FRAMES = 512
_USUAL_LAG_FRAMES = 30  # By which the labels may trail the frames at the moment of a crash.


@dataclass(frozen=True)
class Session:
    file: File

    @property
    def name(self) -> str:
        return self.file.place.stem

    @property
    def origin(self) -> str:
        return str(self.file)

    def details(self) -> Details:
        with opened(self.file) as database:
            return rows.select_details(database)

    def frames(self) -> Iterator[Frames]:
        corrections = self.follow_corrections()
        return (refollowed(frames, corrections) for frames in self.raw_frames())

    def raw_frames(self) -> Iterator[Frames]:
        """Following whoever was followed live."""
        with opened(self.file) as database:
            first = 1
            while len(frames := rows.select_frames(database, first, _BLOCK_FRAMES)):
                first = int(frames["number"][-1]) + 1
                yield frames

    def seek(self, first: int, count: int = 1) -> Frames:
        """Up to `count` frames, as recorded, from frame number `first` or the next that exists."""
        with opened(self.file) as database:
            return rows.select_frames(database, first, count)

    def frame_count(self) -> int:
        with opened(self.file) as database:
            return int(database.execute("SELECT max(number) FROM frames").fetchone()[0] or 0)

    def labels(self) -> LabelSet | None:
        corrected = self.label_sets().get(CORRECTED)
        return corrected if corrected and corrected.reviewed else None

    def label_sets(self) -> dict[str, LabelSet]:
        with opened(self.file) as database:
            return rows.select_label_sets(database)

    def best_labels(self) -> LabelSet | None:
        """The corrected labels, or else the newest. Live labels with holes would undercount, and are passed over."""
        label_sets = self.label_sets()
        if self.interruptions():
            label_sets.pop(LIVE, None)
        return label_sets.get(CORRECTED) or next(reversed(label_sets.values()), None)

    def follow_corrections(self) -> tuple[FollowCorrection, ...]:
        with opened(self.file) as database:
            return rows.select_follow_corrections(database)

    def interruptions(self) -> list[Interruption]:
        """The frames that the live pipeline never labelled."""
        with opened(self.file) as database:
            noted = [Interruption(*row) for row in database.execute("SELECT * FROM interruptions ORDER BY first_frame")]
            labelled, last = database.execute(
                "SELECT (SELECT value + 0 FROM info WHERE key = 'labelled_frames'), max(number) FROM frames"
            ).fetchone()
            has_stalled = labelled is not None and (last or 0) - labelled > _USUAL_LAG_FRAMES
        return [*noted, Interruption(labelled + 1, last, restarted=True)] if has_stalled else noted

    def gaps(self) -> list[tuple[float, float]]:
        with opened(self.file) as database:
            return database.execute("SELECT start_s, end_s FROM gaps").fetchall()

    def ended_cleanly(self) -> bool:
        with opened(self.file) as database:
            return database.execute("SELECT 1 FROM info WHERE key = 'ended_utc'").fetchone() is not None


def refollowed(frames: Frames, corrections: Iterable[FollowCorrection]) -> Frames:
    for first, last, tracking_id in corrections:
        inside = (first <= frames["number"]) & (frames["number"] <= last)
        is_them = frames["tracking_ids"][inside] == np.uint64(tracking_id)
        frames["followed"][inside] = np.where(is_them.any(axis=1), is_them.argmax(axis=1), NOBODY)
    return frames
