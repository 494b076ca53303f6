"""Cutting a recording into stretches of one person, on the model's grid. The pipeline and training both use it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.recognition.resampling import MODEL_FPS, Resampler
from recorder.data.frames import Frames, empty_frames, followed_joints
from recorder.data.skeleton import Joint
from recorder.tracking.visibility import MAX_GAP_S, visibilities_of

# A gesture goes on across a dropout of two seconds. The rest is the step to the frame on its far side.
MAX_DROPOUT_S = 2.1
_SAME_PLACE_M = 0.4
_BLOCK_FRAMES = 512
# The most model frames that can be under way: one block at the slowest bridged rate, and the network's delay.
MAX_MODEL_FRAMES = int((_BLOCK_FRAMES + 4) * MAX_GAP_S * MODEL_FPS)


class Poses(NamedTuple):
    """Consecutive model frames of a stretch."""

    joints: NDArray[np.float32]  # [frame, joint, xyz]
    stamps: NDArray[np.void]
    is_fresh: bool  # They begin the stretch or follow a dropout, so no movement leads up to them.


class SegmentEnd(NamedTuple):
    time_s: float  # When that became known.


SegmentPart = Poses | SegmentEnd


class Segmenter:
    """A stretch ends with another person, or with a gap longer than `MAX_DROPOUT_S`."""

    def __init__(self) -> None:
        self._resampler: Resampler | None = None
        self._last_seen = empty_frames(0)  # Of the open stretch.
        self._time_s = 0.0

    @property
    def is_in_gap(self) -> bool:
        return self._resampler is None

    def push(self, frames: Frames) -> Iterator[SegmentPart]:
        if len(frames):
            self._time_s = float(frames["time_s"][-1])
        while len(frames):
            is_fresh = self._resampler is None
            if self._resampler is None:
                is_over = (visibilities_of(frames) > 0) | self._is_too_late(frames["time_s"])
                if not is_over.any():
                    return
                frames = frames[is_over.argmax() :]
                if len(self._last_seen) and not self._goes_on_with(frames[:1]):
                    yield self._end(float(frames["time_s"][0]))
                    continue
                self._resampler = Resampler()
            block = frames[:_BLOCK_FRAMES]
            joints, stamps, sights = self._resampler.push(block)
            if len(joints):
                yield Poses(joints, stamps, is_fresh)
            if len(seen := sights.nonzero()[0]):
                self._last_seen = block[seen[-1] : seen[-1] + 1]
            if len(sights) < len(block):
                self._resampler = None
            frames = frames[len(sights) :]

    def finish(self) -> list[SegmentPart]:
        return [self._end(self._time_s)] if len(self._last_seen) else []

    def _end(self, time_s: float) -> SegmentEnd:
        self._resampler = None
        self._last_seen = empty_frames(0)
        return SegmentEnd(time_s)

    def _is_too_late(self, times_s: NDArray[np.float64]) -> NDArray[np.bool_]:
        if not len(self._last_seen):
            return np.zeros(len(times_s), bool)
        return np.asarray(times_s - self._last_seen["time_s"] > MAX_DROPOUT_S)

    def _goes_on_with(self, frame: Frames) -> bool:
        """Someone who is lost and found again may have a new tracking ID, but is still in the same place."""
        last = self._last_seen
        if self._is_too_late(frame["time_s"])[0]:
            return False
        old_id, ids = last["tracking_ids"][0, last["followed"][0]], frame["tracking_ids"][0]
        if old_id in ids:
            return bool(old_id == ids[frame["followed"][0]])
        step = (followed_joints(frame) - followed_joints(last))[0, Joint.SPINE_MID]
        return bool(np.linalg.norm(step) < _SAME_PLACE_M)


def segment_parts(blocks: Iterable[Frames]) -> Iterator[SegmentPart]:
    segmenter = Segmenter()
    for frames in blocks:
        yield from segmenter.push(frames)
    yield from segmenter.finish()
