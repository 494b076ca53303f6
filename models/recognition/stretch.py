"""Recognising gestures in one stretch of one person."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder.events import Event
from decoder.gestures import DecoderSettings, Detection, GestureDecoder
from decoder.hmm import STATES_PER_CLASS
from decoder.viterbi import Transitions
from models.recognition.cutting import MAX_MODEL_FRAMES, Poses
from models.recognition.features import CONTEXT_FRAMES, FEATURE_COUNT, moving_pose, padded, unsettled
from models.recognition.joining import Joiner
from models.recognition.model import Model
from models.recognition.network import CHUNK_FRAMES, DELAY_FRAMES, NetworkStream
from models.recognition.resampling import STAMP
from recorder.data.classes import Group
from recorder.tracking.sight import MAX_GAP_S

# Where, from a gesture's last frame, a dropout may have been what ended it. Lost legs show half a second late.
_AROUND_THE_END_FRAMES = (-3, 20)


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
    """The network and the decoder carry on across a dropout. Only the features start afresh."""

    def __init__(self, model: Model, transitions: Transitions, settings: DecoderSettings, history_frames: int) -> None:
        self._labels = [*(gesture.label for gesture in model.classes), None]
        self._is_leg = [gesture.group == Group.LEGS for gesture in model.classes]
        self._leg_states = np.flatnonzero(np.repeat(self._is_leg, STATES_PER_CLASS))
        self._network = NetworkStream(model.session)
        self._decoder = GestureDecoder(transitions, settings, history_frames)
        self._joiner = Joiner()
        self._stamps = np.empty(history_frames + MAX_MODEL_FRAMES, STAMP)  # A ring, indexed by model frame.
        self._poses: list[NDArray[np.float32]] = []  # Those that have no features yet, after their context.
        self._features = np.empty((0, FEATURE_COUNT), np.float32)  # Those that the network has yet to read.
        self._settled = unsettled()
        self._received = self._fed = self._decoded = 0
        self._newest: Guesses | None = None
        self._closed_s: float | None = None

    @property
    def provisional(self) -> tuple[str, float] | None:
        if self._newest is None or (label := self._labels[index := int(self._newest.classes[-1])]) is None:
            return None
        states = self._newest.posteriors[-1, index * STATES_PER_CLASS : (index + 1) * STATES_PER_CLASS]
        return label, float(states.sum())

    def push(self, poses: Poses, recognised: Recognised) -> None:
        if poses.is_fresh:
            self._describe(still_frames=CONTEXT_FRAMES)
            self._poses = [padded(poses.joints[:1], CONTEXT_FRAMES - 1, 0)]
            self._settled = unsettled()
        self._poses.append(poses.joints)
        self._stamps[np.arange(self._received, self._received + len(poses.stamps)) % len(self._stamps)] = poses.stamps
        self._received += len(poses.stamps)
        ready = self._received - CONTEXT_FRAMES - self._fed
        if ready >= CHUNK_FRAMES:
            self._describe()
            self._recognise(ready - ready % CHUNK_FRAMES, recognised)

    def close(self, time_s: float, recognised: Recognised) -> None:
        self._closed_s = time_s
        self._describe(still_frames=CONTEXT_FRAMES + DELAY_FRAMES + -self._received % CHUNK_FRAMES)
        self._recognise(len(self._features), recognised)
        for detection in self._decoder.finish():
            recognised.events += self._take(detection)
        recognised.events += self._joiner.release(time_s)

    def _describe(self, still_frames: int = 0) -> None:
        """Turn the waiting poses into features, as if the person then held still for `still_frames`."""
        if self._poses:
            poses = np.concatenate(self._poses)
            poses = padded(poses, 0, still_frames) if still_frames else poses
            described = max(len(poses) - 2 * CONTEXT_FRAMES, 0)
            if described:
                self._features = np.concatenate([self._features, moving_pose(poses, self._settled)])
            self._poses = [poses[described:]]

    def _recognise(self, frame_count: int, recognised: Recognised) -> None:
        posteriors = self._network.push(self._features[:frame_count])[: self._received - self._decoded]
        self._features = self._features[frame_count:]
        self._fed += frame_count
        if len(posteriors):
            frames = range(self._decoded, self._decoded + len(posteriors))
            stamps = self._stamps_of(frames.start, frames.stop)
            self._rule_out_hidden_legs(posteriors, stamps["legs_seen"])
            classes, detections = self._decoder.push(posteriors)
            self._newest = Guesses(stamps, classes, posteriors, list(map(self._answered_s, frames[::CHUNK_FRAMES])))
            recognised.guesses.append(self._newest)
            recognised.events += self._final_events(self._newest, detections)
            self._decoded = frames.stop

    def _rule_out_hidden_legs(self, posteriors: NDArray[np.float32], seen: NDArray[np.bool_]) -> None:
        if not seen.all():
            legs = np.flatnonzero(~seen)[:, None], self._leg_states
            posteriors[~seen, -1] += posteriors[legs].sum(axis=1)
            posteriors[legs] = 0

    def _final_events(self, guesses: Guesses, detections: list[Detection]) -> list[Event]:
        """The joiner sees frames and detections in their own order, so that blocks make no difference."""
        events: list[Event] = []
        row = 0
        for detection in (*detections, None):
            stop = detection.decided - self._decoded if detection else len(guesses.classes)
            while self._joiner.held and row < stop:
                time_s, under_way = guesses.stamps["time_s"][row], self._labels[guesses.classes[row]]
                events += self._joiner.wait(time_s, under_way, guesses.shown_s[row // CHUNK_FRAMES])
                row += 1
            row = stop
            if detection:
                events += self._take(detection)
        return events

    def _take(self, detection: Detection) -> list[Event]:
        first, last = (self._stamps[frame % len(self._stamps)] for frame in (detection.start, detection.stop - 1))
        event = Event(
            str(self._labels[detection.class_index]),
            int(first["number"]),
            int(last["number"]),
            float(first["time_s"]),
            float(last["time_s"]),
            round(detection.confidence, 4),
            self._answered_s(detection.decided),
        )
        return self._joiner.take(event, may_go_on=detection.is_unfinished or self._ends_at_a_dropout(detection))

    def _ends_at_a_dropout(self, detection: Detection) -> bool:
        start, stop = (detection.stop + offset for offset in _AROUND_THE_END_FRAMES)
        # Later frames have arrived only if they happened to be in the same block.
        known = min(detection.decided + DELAY_FRAMES + CONTEXT_FRAMES + 1, self._received)
        stamps = self._stamps_of(max(start, 0), min(stop, known))
        lost_the_legs = self._is_leg[detection.class_index] and not stamps["legs_seen"].all()
        return lost_the_legs or bool((np.diff(stamps["time_s"]) > MAX_GAP_S).any())

    def _stamps_of(self, start: int, stop: int) -> NDArray[np.void]:
        return self._stamps.take(np.arange(start, stop) % len(self._stamps))

    def _answered_s(self, frame: int) -> float:
        """When the last raw frame that this model frame's posterior depends on arrived."""
        if self._closed_s is not None:
            return self._closed_s
        needed = frame - frame % CHUNK_FRAMES + CHUNK_FRAMES - 1 + DELAY_FRAMES + CONTEXT_FRAMES
        return float(self._stamps[needed % len(self._stamps)]["arrival_s"])
