"""A recording that answers as another does, apart from what a subclass changes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from recorder.data.copies.revisions import Revisions
from recorder.data.details import Details, Phase
from recorder.data.frames import Frames
from recorder.data.labels.label_set import LabelSet
from recorder.data.labels.ratings import Rating
from recorder.data.measures import FollowCorrection, Measures
from recorder.data.recording import Interruption, Recording
from recorder.data.video_link import VideoLink


@dataclass(frozen=True)
class RecordingView(Recording):
    base: Recording

    @property
    def underlying(self) -> Recording:
        return self.base.underlying

    @property
    def copies(self) -> tuple[Recording, ...]:
        return self.base.copies

    @property
    def keeps_revisions(self) -> bool:
        return self.base.keeps_revisions

    @property
    def exclusion(self) -> str:
        return self.base.exclusion

    @property
    def baseline_recording(self) -> Recording | None:
        return self.base.baseline_recording

    @property
    def name(self) -> str:
        return self.base.name

    @property
    def origin(self) -> str:
        return self.base.origin

    @property
    def primary_coder(self) -> str:
        return self.base.primary_coder

    @property
    def has_frames(self) -> bool:
        return self.base.has_frames

    @property
    def lost(self) -> str:
        return self.base.lost

    def details(self) -> Details:
        return self.base.details()

    def frame_count(self) -> int:
        return self.base.frame_count()

    def raw_frames(self) -> Iterator[Frames]:
        return self.base.raw_frames()

    def label_sets(self) -> list[LabelSet]:
        return self.base.label_sets()

    def start_ns(self) -> int:
        return self.base.start_ns()

    def coded_phases(self, ses_code: int | None) -> tuple[Phase, ...]:
        return self.base.coded_phases(ses_code)

    def revisions(self) -> Revisions:
        return self.base.revisions()

    def follow_corrections(self) -> tuple[FollowCorrection, ...]:
        return self.base.follow_corrections()

    def ratings(self) -> tuple[Rating, ...]:
        return self.base.ratings()

    def was_seen_by(self, coder: str) -> bool:
        return self.base.was_seen_by(coder)

    def snapshot(self) -> Self:
        return replace(self, base=self.base.snapshot())

    def without_orientations(self) -> Self:
        return replace(self, base=self.base.without_orientations())

    def measures(self) -> Measures | None:
        return self.base.measures()

    def video(self) -> VideoLink | None:
        return self.base.video()

    def interruptions(self) -> list[Interruption]:
        return self.base.interruptions()

    def seek(self, first: int, count: int = 1) -> Frames | None:
        return self.base.seek(first, count)

    def facts(self) -> dict[str, object]:
        return self.base.facts()
