"""What every stored recording offers, whatever its format."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from recorder.data.copies.revisions import Revisions
from recorder.data.details import Details, Kind, Phase
from recorder.data.frames import NOBODY, Frames
from recorder.data.labels.effective import effective_labels
from recorder.data.labels.label_set import HUMAN, LabelSet
from recorder.data.labels.ratings import Rating
from recorder.data.measures import FollowCorrection as FollowCorrection
from recorder.data.measures import Measures
from recorder.data.video_link import VideoLink
from recorder.errors import InputError


class SesCodeError(InputError):
    """A recording's states are codes, and nobody has said which of them is SES."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} codes the states as 1 and 2, and which is SES is not published. "
            "Ask SMG's authors, then give it as --ses-code."
        )


class Interruption(NamedTuple):
    """Frames that the live pipeline never labelled."""

    first_frame: int
    last_frame: int
    restarted: bool


class Recording(ABC):
    """Nothing is read until a method is called, so one bad file in a batch fails alone."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The sample's name or the file's stem."""

    @property
    @abstractmethod
    def origin(self) -> str:
        """Where it lies, for messages."""

    @abstractmethod
    def details(self) -> Details: ...

    @abstractmethod
    def frame_count(self) -> int:
        """The last frame's number, found more quickly than by reading the frames. 0 where it is unknown."""

    @abstractmethod
    def raw_frames(self) -> Iterator[Frames]:
        """Every frame in order, in non-empty blocks of a bounded size, following whoever was followed at first."""

    @abstractmethod
    def label_sets(self) -> list[LabelSet]:
        """From the oldest to the newest."""

    def frames(self) -> Iterator[Frames]:
        corrections = self.follow_corrections()
        return (refollowed(frames, corrections) for frames in self.raw_frames())

    def start_ns(self) -> int:
        """The time of day of its first frame. 0 where it is unknown."""
        if self.details().kind == Kind.ARCHIVE:
            return 0  # Without reading its first block, which is slow.
        return next((int(frames["utc_ns"][0]) for frames in self.raw_frames()), 0)

    def effective_labels(self, name: str | None = None) -> LabelSet | None:
        """Return the labels that count, or None if a model must make some first. `name` is as for `--labels`."""
        label_sets = self.label_sets()
        # Counting an archive's frames is slow, and its own labels don't need it.
        frame_count = self.frame_count() if name == HUMAN or any(one.is_editable for one in label_sets) else 0
        try:
            return effective_labels(label_sets, frame_count, name, self.primary_coder)
        except InputError as error:
            raise InputError(f"{self.origin}: {error}") from error

    def ground_truth(self, name: str | None = None) -> LabelSet | None:
        """The labels that count, if a person vouches for some of them: fit to train on and score against."""
        counting = self.effective_labels(name)
        labels = counting.fully_reviewed() if counting else None
        return labels if labels and labels.reviewed else None

    # What only some formats have.

    @property
    def underlying(self) -> Recording:
        """The stored recording itself, without any `RecordingView` of it."""
        return self

    @property
    def copies(self) -> tuple[Recording, ...]:
        """The stored recordings behind it, with `underlying` first."""
        return (self,)

    @property
    def keeps_revisions(self) -> bool:
        """Whether its format can be edited, and so has `revisions`."""
        return False

    @property
    def exclusion(self) -> str:
        """Why it is left out of its study, if it is. That is known even where its copies' details conflict."""
        return self.details().exclusion

    @property
    def baseline_recording(self) -> Recording | None:
        """The recording that its earlier baseline was counted in, if that was looked for and found."""
        return None

    @property
    def primary_coder(self) -> str:
        """The coder whose view counts in an unsettled dispute, if its study names one."""
        return ""

    @property
    def has_frames(self) -> bool:
        """False for labels that came without their skeletons."""
        return True

    def coded_phases(self, ses_code: int | None) -> tuple[Phase, ...]:
        """Episodes whose state is stored as a code. If there are any, a `ses_code` of None is a `SesCodeError`."""
        return ()

    def revisions(self) -> Revisions:
        return {}

    def follow_corrections(self) -> tuple[FollowCorrection, ...]:
        return ()

    def ratings(self) -> tuple[Rating, ...]:
        return ()

    def was_seen_by(self, coder: str) -> bool:
        """Whether it records that they are not, or no longer, blind to it."""
        return False

    def snapshot(self) -> Recording:
        """For a task that asks the same many times: its details and labels stay as they are when first read."""
        return self

    def without_orientations(self) -> Recording:
        """The same recording, but free to leave them out where that is quicker to read. No analysis uses them."""
        return self

    @property
    def lost(self) -> str:
        """What damage has cost, in words. Empty for a sound file. Finding out reads every frame."""
        return ""

    def measures(self) -> Measures | None:
        """Those that it stores, if measuring its frames afresh would give the same."""
        return None

    def video(self) -> VideoLink | None:
        """The one that is linked to it, with its saved alignment."""
        return None

    def interruptions(self) -> list[Interruption]:
        return []

    def seek(self, first: int, count: int = 1) -> Frames | None:
        """Up to `count` raw frames, from number `first` or the next that exists. None if it has no index."""
        return None

    def facts(self) -> dict[str, object]:
        """Whatever else `info` can say of it."""
        return {}


def refollowed(frames: Frames, corrections: Iterable[FollowCorrection]) -> Frames:
    for first, last, tracking_id in corrections:
        inside = (first <= frames["number"]) & (frames["number"] <= last)
        is_them = frames["tracking_ids"][inside] == np.uint64(tracking_id)
        frames["followed"][inside] = np.where(is_them.any(axis=1), is_them.argmax(axis=1), NOBODY)
    return frames
