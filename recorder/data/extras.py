"""What a session stores beyond the details, frames and labels that every recording has."""

from collections.abc import Mapping
from typing import NamedTuple

from recorder.data.frames import Frames
from recorder.data.labels.ratings import Rating
from recorder.data.measures import FollowCorrection, Measures
from recorder.data.video_link import RecordedVideo, VideoLink

Revisions = Mapping[str, frozenset[str]]  # The revision IDs of each part, as `copies/revisions.py` explains.


class Interruption(NamedTuple):
    """Frames that the live pipeline never labelled."""

    first_frame: int
    last_frame: int
    restarted: bool


class Extras:
    """The parts that only a session has, each read when asked for. This empty base stands for any other format."""

    def exclusion(self) -> str:
        """Return why it is left out of its study, if it is. That is known even where its copies' details conflict."""
        return ""

    def follow_corrections(self) -> tuple[FollowCorrection, ...]:
        return ()

    def ratings(self) -> tuple[Rating, ...]:
        return ()

    def video(self) -> VideoLink | None:
        return None

    def awaits_landmarks(self) -> bool:
        """Return whether its frames are still blank, as its video was coded before it was fully estimated."""
        return False

    def recorded_video(self) -> RecordedVideo | None:
        return None

    def was_seen_by(self, coder: str) -> bool:
        """Return whether this coder is recorded as not, or no longer, blind to it."""
        return False

    def measures(self) -> Measures | None:
        """Return the stored measures, if measuring the frames afresh would give the same."""
        return None

    def revisions(self) -> Revisions:
        return {}

    def interruptions(self) -> list[Interruption]:
        return []

    def seek(self, first: int, count: int = 1) -> Frames | None:
        """Return up to `count` raw frames from number `first` on, or None if the format has no index."""
        return None

    def lost(self) -> str:
        """Return in words what damage has cost, or nothing for a sound file. Finding out reads every frame."""
        return ""

    def facts(self) -> dict[str, object]:
        """Return whatever else `smglive info` shows."""
        return {}

    def identifiers(self) -> set[object]:
        """Return the start time and any session ID, without checking the file. It is empty if the start is unknown."""
        return set()
