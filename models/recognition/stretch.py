"""Recognising gestures in one unbroken stretch of one person."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from decoder.gestures import DecoderSettings, Detection, GestureDecoder
from decoder.hmm import STATES_PER_CLASS
from decoder.viterbi import Transitions
from models.recognition.features import CONTEXT_FRAMES, moving_pose, padded, unsettled
from models.recognition.model import Model
from models.recognition.network import CHUNK_FRAMES, DELAY_FRAMES, NetworkStream
from models.recognition.resampling import MODEL_FPS, Resampler
from recorder.data.classes import Group
from recorder.data.frames import Frames
from recorder.tracking.sight import MAX_GAP_S

MAX_BLOCK_FRAMES = 512
# The most model frames that can be under way: one block at the slowest bridged rate, and the network's delay.
MAX_MODEL_FRAMES = int((MAX_BLOCK_FRAMES + 4) * MAX_GAP_S * MODEL_FPS)


class Guesses(NamedTuple):
    """Provisional answers for consecutive model frames. Rest is one past the last class."""

    stamps: NDArray[np.void]
    classes: NDArray[np.int16]
    posteriors: NDArray[np.float32]
    shown_s: list[float]  # For each chunk, the recording's time when its answers came.


@dataclass
class Recognised:
    events: list[Event] = field(default_factory=list)
    guesses: list[Guesses] = field(default_factory=list)


class Stretch:
    def __init__(self, model: Model, transitions: Transitions, settings: DecoderSettings, history_frames: int) -> None:
        self._classes = model.classes
        self._leg_states = np.flatnonzero(np.repeat([c.group == Group.LEGS for c in model.classes], STATES_PER_CLASS))
        self._resampler = Resampler(history_frames + MAX_MODEL_FRAMES)
        self._network = NetworkStream(model.session)
        self._decoder = GestureDecoder(transitions, settings, history_frames)
        self._waiting: list[NDArray[np.float32]] = []  # Poses that don't yet fill a chunk, after their context.
        self._settled = unsettled()
        self._fed = self._decoded = 0
        self._newest: Guesses | None = None
        self._closed_s: float | None = None

    @property
    def provisional(self) -> tuple[str, float] | None:
        if self._newest is None or (index := int(self._newest.classes[-1])) == len(self._classes):
            return None
        states = self._newest.posteriors[-1, index * STATES_PER_CLASS : (index + 1) * STATES_PER_CLASS]
        return self._classes[index].label, float(states.sum())

    def push(self, frames: Frames, recognised: Recognised) -> NDArray[np.uint8]:
        """Returns the `Sight` of each frame that belongs to this stretch."""
        poses, sights = self._resampler.push(frames)
        if len(poses):
            self._waiting.append(poses if self._waiting else padded(poses, CONTEXT_FRAMES, 0))
            ready = self._resampler.count - CONTEXT_FRAMES - self._fed
            if ready >= CHUNK_FRAMES:
                self._recognise(np.concatenate(self._waiting), ready - ready % CHUNK_FRAMES, recognised)
        return sights

    def close(self, time_s: float, recognised: Recognised) -> None:
        if self._waiting:
            self._closed_s = time_s
            left = self._resampler.count - self._fed
            filler = DELAY_FRAMES + -left % CHUNK_FRAMES
            self._recognise(
                padded(np.concatenate(self._waiting), 0, filler + CONTEXT_FRAMES), left + filler, recognised
            )
            recognised.events += map(self._event, self._decoder.finish())

    def _recognise(self, poses: NDArray[np.float32], frame_count: int, recognised: Recognised) -> None:
        features = moving_pose(poses[: frame_count + 2 * CONTEXT_FRAMES], self._settled)
        self._waiting = [poses[frame_count:]]
        self._fed += frame_count
        posteriors = self._network.push(features)[: self._resampler.count - self._decoded]
        if len(posteriors):
            ring = self._resampler.stamps
            stamps = ring.take(np.arange(self._decoded, self._decoded + len(posteriors)) % len(ring))
            self._rule_out_hidden_legs(posteriors, stamps["legs_seen"])
            classes, detections = self._decoder.push(posteriors)
            chunks = range(self._decoded, self._decoded + len(posteriors), CHUNK_FRAMES)
            self._newest = Guesses(stamps, classes, posteriors, [self._answered_s(first) for first in chunks])
            recognised.guesses.append(self._newest)
            recognised.events += map(self._event, detections)
            self._decoded += len(posteriors)

    def _rule_out_hidden_legs(self, posteriors: NDArray[np.float32], seen: NDArray[np.bool_]) -> None:
        if not seen.all():
            legs = np.flatnonzero(~seen)[:, None], self._leg_states
            posteriors[~seen, -1] += posteriors[legs].sum(axis=1)
            posteriors[legs] = 0

    def _event(self, detection: Detection) -> Event:
        stamps = self._resampler.stamps
        first, last = stamps[detection.start % len(stamps)], stamps[(detection.stop - 1) % len(stamps)]
        return Event(
            self._classes[detection.class_index].label,
            int(first["number"]),
            int(last["number"]),
            float(first["time_s"]),
            float(last["time_s"]),
            round(detection.confidence, 4),
            self._answered_s(detection.decided),
        )

    def _answered_s(self, frame: int) -> float:
        """When the last raw frame that this model frame's posterior depends on arrived."""
        if self._closed_s is not None:
            return self._closed_s
        needed = frame - frame % CHUNK_FRAMES + CHUNK_FRAMES - 1 + DELAY_FRAMES + CONTEXT_FRAMES
        stamps = self._resampler.stamps
        return float(stamps[needed % len(stamps)]["arrival_s"])
