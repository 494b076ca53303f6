"""Labelled motion on the model's own grid of 28 frames a second."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from decoder.hmm import Hmm, Segment, state_path
from models.recognition.model import Model
from models.recognition.recogniser import Recogniser
from models.recognition.segment_decoder import Recognised
from models.recognition.segmentation import Poses, SegmentPart
from models.simulation.curves import runs
from recorder.data.labels.classes import Classes
from recorder.data.labels.label_set import LabelSet
from recorder.data.sensor import Space
from recorder.data.skeleton import JOINT_COUNT


@dataclass(frozen=True)
class Example:
    """One person's labelled motion, with no dropout."""

    person: str
    joints: NDArray[np.float32]  # [frame, joint, xyz]; NaN where missing.
    gestures: tuple[Segment, ...]
    trusted: NDArray[np.bool_]  # [frame]; False leaves a frame out of the loss and the score.
    unlabelled_classes: tuple[int, ...] = ()  # What the labels call rest may be one of these.
    # Only the simulator knows these.
    postures: NDArray[np.int8] | None = None  # [frame]: an index into POSTURES, or UNKNOWN_POSTURE.
    possible: NDArray[np.bool_] | None = None  # [frame, class or rest]: what a frame that isn't trusted may be.

    @property
    def space(self) -> Space:
        return Space.METRIC_3D if self.joints.shape[1] == JOINT_COUNT else Space.IMAGE_2D

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """A mask of the frames that have a target of any kind."""
        return self.trusted if self.postures is None else np.ones_like(self.trusted)

    def trusts(self, start: int, stop: int) -> bool:
        """Return whether a gesture counts as trusted, which its middle frame decides."""
        return bool(self.trusted[(start + stop) // 2])

    def state_paths(self, class_count: int) -> list[NDArray[np.int64]]:
        """Return the HMM states of each run of trusted frames."""
        path = state_path(self.gestures, len(self.joints), class_count)
        return [path[start:stop] for start, stop in runs(self.trusted)]


@dataclass(frozen=True)
class SegmentedRecording:
    """A labelled recording, segmented and resampled as the pipeline does it."""

    person: str
    parts: Sequence[SegmentPart]
    labels: LabelSet

    def examples(
        self, classes: Classes, postures: NDArray[np.int8] | None = None, possible: NDArray[np.bool_] | None = None
    ) -> list[Example]:
        """Return an example per segment. `postures` and `possible` go by the recording's own frames."""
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
            if example.labelled.any():
                examples.append(example)
        return examples

    def detected_by(self, model: Model) -> list[Event]:
        Recogniser(model).push(self.parts, recognised := Recognised())
        return recognised.events

    def scored(self, detected: Iterable[Event]) -> tuple[Sequence[Event], Sequence[Event]]:
        """Return the detections that the labels can judge, and those labels."""
        return self.labels.scored_against(self.labels.of_its_classes(detected))

    def unbroken_parts(self) -> Iterator[tuple[NDArray[np.float32], NDArray[np.int64]]]:
        """Yield each segment's joints, and the recording's own number for each frame."""
        return ((part.joints, part.stamps["number"]) for part in unbroken(self.parts))


def unbroken(parts: Iterable[SegmentPart]) -> Iterator[Poses]:
    """Yield the poses between each two dropouts, joined into one block."""
    segments: list[list[Poses]] = []
    for poses in (part for part in parts if isinstance(part, Poses)):
        if poses.is_fresh:
            segments.append([])
        segments[-1].append(poses)
    for blocks in segments:
        yield Poses(np.concatenate([b.joints for b in blocks]), np.concatenate([b.stamps for b in blocks]), True)


def counted_hmm(examples: Iterable[Example], class_count: int) -> Hmm:
    return Hmm.counted(class_count, (path for example in examples for path in example.state_paths(class_count)))


def gesture_counts(examples: Iterable[Example]) -> Counter[int]:
    """Count the trusted examples of each class."""
    return Counter(index for one in examples for index, start, stop in one.gestures if one.trusts(start, stop))


def labelled_frames(examples: Iterable[Example]) -> int:
    return sum(int(example.labelled.sum()) for example in examples)
