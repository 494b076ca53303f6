"""Labelled motion on the model's own grid of 28 frames a second."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from decoder.hmm import Segment
from models.recognition.resampling import Resampler
from models.recognition.stretch import MAX_BLOCK_FRAMES, MAX_MODEL_FRAMES
from recorder.data.classes import Classes
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet


@dataclass(frozen=True)
class Example:
    """One unbroken stretch of one person."""

    person: str
    joints: NDArray[np.float32]  # [frame, joint, xyz]; NaN where missing.
    gestures: tuple[Segment, ...]
    trusted: NDArray[np.bool_]  # [frame]; False leaves a frame out of the loss and the score.

    def trusts(self, start: int, stop: int) -> bool:
        """A gesture that crosses the edge of the trusted frames goes with its middle."""
        return bool(self.trusted[(start + stop) // 2])


def examples_of(person: str, blocks: Iterable[Frames], labels: LabelSet, classes: Classes) -> list[Example]:
    """A recording's stretches, resampled exactly as the pipeline does it."""
    index_of = {gesture.label: index for index, gesture in enumerate(classes)}
    examples = []
    for joints, numbers in _stretches(blocks):
        trusted = np.full(len(numbers), labels.reviewed is None)
        for first, last in labels.reviewed or ():
            trusted |= (first <= numbers) & (numbers <= last)
        gestures = []
        for event in labels.events:
            start, stop = np.searchsorted(numbers, (event.start_frame, event.end_frame + 1)).tolist()
            if start < stop:
                gestures.append((index_of[event.label], start, stop))
        if trusted.any():
            examples.append(Example(person, joints, tuple(gestures), trusted))
    return examples


def _stretches(blocks: Iterable[Frames]) -> Iterator[tuple[NDArray[np.float32], NDArray[np.int64]]]:
    resampler = Resampler(MAX_MODEL_FRAMES)
    poses: list[NDArray[np.float32]] = []
    numbers: list[NDArray[np.int64]] = []
    for frames in blocks:
        while len(frames):
            block = frames[:MAX_BLOCK_FRAMES]
            new, sights = resampler.push(block)
            poses.append(new)
            numbers.append(
                resampler.stamps["number"][np.arange(resampler.count - len(new), resampler.count) % MAX_MODEL_FRAMES]
            )
            frames = frames[len(sights) :]
            if len(sights) < len(block):
                yield np.concatenate(poses), np.concatenate(numbers)
                resampler, poses, numbers = Resampler(MAX_MODEL_FRAMES), [], []
    if resampler.count:
        yield np.concatenate(poses), np.concatenate(numbers)
