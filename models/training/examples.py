"""Labelled motion on the model's own grid of 28 frames a second."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from decoder.hmm import Hmm, Segment, state_path
from models.recognition.segmentation import Poses, SegmentPart
from recorder.data.labels.classes import Classes
from recorder.data.labels.label_set import LabelSet


@dataclass(frozen=True)
class Example:
    """One person, with no dropout."""

    person: str
    joints: NDArray[np.float32]  # [frame, joint, xyz]; NaN where missing.
    gestures: tuple[Segment, ...]
    trusted: NDArray[np.bool_]  # [frame]; False leaves a frame out of the loss and the score.
    unvouched: tuple[int, ...] = ()  # Classes that the labels say nothing about: what they call rest may be one.
    # Only the simulator knows these.
    postures: NDArray[np.int8] | None = None  # [frame]: an index into POSTURES, or UNKNOWN_POSTURE.
    possible: NDArray[np.bool_] | None = None  # [frame, class or rest]: what a frame that isn't trusted may be.

    @property
    def taught(self) -> NDArray[np.bool_]:
        """The frames of which anything is known."""
        return self.trusted if self.postures is None else np.ones_like(self.trusted)

    def trusts(self, start: int, stop: int) -> bool:
        """A gesture that crosses the edge of the trusted frames goes with its middle."""
        return bool(self.trusted[(start + stop) // 2])

    def state_paths(self, class_count: int) -> list[NDArray[np.int64]]:
        """The states of each run of trusted frames. Nothing is known of what happened between two runs."""
        path = state_path(self.gestures, len(self.joints), class_count)
        edges = np.flatnonzero(np.diff(self.trusted, prepend=False, append=False))
        return np.split(path, edges)[1::2]


@dataclass(frozen=True)
class SegmentedRecording:
    """A labelled recording, cut and resampled by the pipeline's own cutter."""

    person: str
    cuts: Sequence[SegmentPart]
    labels: LabelSet

    def examples(
        self, classes: Classes, postures: NDArray[np.int8] | None = None, possible: NDArray[np.bool_] | None = None
    ) -> list[Example]:
        """`postures` and `possible` are as in an Example, but by the recording's own frames."""
        index_of = {gesture.label: index for index, gesture in enumerate(classes)}
        examples = []
        for joints, numbers in self.unbroken_parts():
            gestures = []
            for event in self.labels.events:
                start, stop = np.searchsorted(numbers, (event.start_frame, event.end_frame + 1)).tolist()
                if start < stop:
                    gestures.append((index_of[event.label], start, stop))
            example = Example(
                self.person,
                joints,
                tuple(gestures),
                self.labels.reviewed_frames(numbers),
                tuple(index for label, index in index_of.items() if label not in self.labels.class_labels),
                None if postures is None else postures[numbers - 1],
                None if possible is None else possible[numbers - 1],
            )
            if example.taught.any():
                examples.append(example)
        return examples

    def scored(self, detected: Iterable[Event]) -> tuple[Sequence[Event], Sequence[Event]]:
        """The detections that its labels can judge, and those labels."""
        return self.labels.scored_against(self.labels.of_its_classes(detected))

    def unbroken_parts(self) -> Iterator[tuple[NDArray[np.float32], NDArray[np.int64]]]:
        """The joints between two dropouts, and the recording's own number for each frame."""
        return ((part.joints, part.stamps["number"]) for part in unbroken(self.cuts))


def unbroken(cuts: Iterable[SegmentPart]) -> Iterator[Poses]:
    """All the poses between two dropouts, as one."""
    parts: list[list[Poses]] = []
    for poses in (cut for cut in cuts if isinstance(cut, Poses)):
        if poses.is_fresh:
            parts.append([])
        parts[-1].append(poses)
    for part in parts:
        yield Poses(np.concatenate([p.joints for p in part]), np.concatenate([p.stamps for p in part]), True)


def counted_hmm(examples: Iterable[Example], class_count: int) -> Hmm:
    return Hmm.counted(class_count, (path for example in examples for path in example.state_paths(class_count)))


def gesture_counts(examples: Iterable[Example]) -> Counter[int]:
    """How many trusted examples each class has."""
    return Counter(index for one in examples for index, start, stop in one.gestures if one.trusts(start, stop))


def taught_frames(examples: Iterable[Example]) -> int:
    return sum(int(example.taught.sum()) for example in examples)
