"""Splitting a track into segments of one person, on the model's grid. The pipeline and training both use it."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.recognition.features import body_axes
from models.recognition.resampling import MODEL_FPS, Resampler
from recorder.data.skeleton import Joint
from recorder.tracking.track import Track
from recorder.tracking.visibility import MAX_GAP_S

# A gesture goes on across a dropout of two seconds. The rest is the step to the frame on its far side.
MAX_DROPOUT_S = 2.1
_SAME_PLACE_BODY_SIZES = 0.8  # About 0.4 m for an adult.
_BLOCK_FRAMES = 512
# The most model frames that can be under way: one block at the slowest bridged rate, and the network's delay.
MAX_MODEL_FRAMES = int((_BLOCK_FRAMES + 4) * MAX_GAP_S * MODEL_FPS)


class Poses(NamedTuple):
    """Consecutive model frames of a segment."""

    joints: NDArray[np.float32]  # [frame, joint, xyz]
    stamps: NDArray[np.void]
    is_fresh: bool  # They begin the segment or follow a dropout, so no movement leads up to them.


class SegmentEnd(NamedTuple):
    time_s: float  # When that became known.


SegmentPart = Poses | SegmentEnd


class Segmenter:
    """Splits a track into segments. One ends with another person, or with a gap longer than `MAX_DROPOUT_S`."""

    def __init__(self) -> None:
        self._resampler: Resampler | None = None
        self._last_seen: np.void | None = None  # The open segment's last frame with the person in it.
        self._time_s = 0.0

    @property
    def is_in_gap(self) -> bool:
        return self._resampler is None

    def push(self, track: Track) -> Iterator[SegmentPart]:
        """Yield the poses in the next block, and the end of each segment that it closes."""
        if len(track):
            self._time_s = float(track["time_s"][-1])
        while len(track):
            is_fresh = self._resampler is None
            if self._resampler is None:
                last_s = math.inf if self._last_seen is None else self._last_seen["time_s"]
                is_gap_over = (track["visibility"] > 0) | (track["time_s"] - last_s > MAX_DROPOUT_S)
                if not is_gap_over.any():
                    return
                track = track[is_gap_over.argmax() :]
                if self._last_seen is not None and not _continues(self._last_seen, track[0]):
                    yield self._end(float(track["time_s"][0]))
                    continue
                self._resampler = Resampler()
            block = track[:_BLOCK_FRAMES]
            joints, stamps, used = self._resampler.push(block)
            if len(joints):
                yield Poses(joints, stamps, is_fresh)
            if len(seen := block["visibility"][:used].nonzero()[0]):
                self._last_seen = block[seen[-1]]
            if used < len(block):
                self._resampler = None
            track = track[used:]

    def finish(self) -> list[SegmentPart]:
        """Return the end of the open segment, if there is one."""
        return [] if self._last_seen is None else [self._end(self._time_s)]

    def _end(self, time_s: float) -> SegmentEnd:
        self._resampler = self._last_seen = None
        return SegmentEnd(time_s)


def _continues(last: np.void, frame: np.void) -> bool:
    """Return whether a frame shows the same person soon enough. Someone who is found again may have a new ID."""
    if frame["time_s"] - last["time_s"] > MAX_DROPOUT_S:
        return False
    if last["person"] in frame["in_view"]:
        return bool(last["person"] == frame["person"])
    _, body_size = body_axes(last["points"])
    step = (frame["points"] - last["points"])[Joint.SPINE_MID]
    return bool(np.linalg.norm(step) < _SAME_PLACE_BODY_SIZES * body_size)


def segment_parts(blocks: Iterable[Track]) -> Iterator[SegmentPart]:
    """Yield the parts of every segment in a whole track."""
    segmenter = Segmenter()
    for track in blocks:
        yield from segmenter.push(track)
    yield from segmenter.finish()
