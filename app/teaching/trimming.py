"""Finding the movement that answered a prompt. No model takes part, so its labels can check one."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from app.teaching.script import is_held
from decoder.events import Event
from models.simulation.curves import runs
from recorder.data.classes import GestureClass, Group, all_classes
from recorder.data.frames import Frames, followed_joints
from recorder.data.labels import PROMPTED, LabelSet
from recorder.data.skeleton import Joint
from recorder.data.spans import FRAMES, FrameSpan, merged, subtracted
from recorder.files.limits import MAX_FRAME_NUMBER
from recorder.tracking.sight import Sight, sights_of

# How far each joint must travel, in metres, for that to be more than sway and the sensor's jitter.
_ARMS = {Joint.WRIST_LEFT: 0.1, Joint.WRIST_RIGHT: 0.1, Joint.ELBOW_LEFT: 0.08, Joint.ELBOW_RIGHT: 0.08}
_TRUNK = {Joint.SHOULDER_LEFT: 0.025, Joint.SHOULDER_RIGHT: 0.025, Joint.HEAD: 0.04}
_LEGS = {Joint.KNEE_LEFT: 0.05, Joint.KNEE_RIGHT: 0.05, Joint.ANKLE_LEFT: 0.05, Joint.ANKLE_RIGHT: 0.05}
_CLEAR_M = _ARMS | _TRUNK | _LEGS
_WATCHED = {None: _CLEAR_M, Group.POSTURE: _ARMS | _TRUNK, Group.LEGS: _LEGS}  # The other groups are of the arms.
_SMOOTHING_S = 0.2
_MOVING_PER_S = 1.2  # In those distances.
_TIMES_THE_JITTER = 3.0
_PAUSE_S = 0.25  # A shorter halt is part of one movement.
_BACK_SHARE = 0.35  # Of the furthest distance from the starting pose: nearer than this, the person is back.
_EARLIEST_S = 1.0  # Before the prompt, which the countdown lets people foresee.
_LEAST_SEEN_SHARE = 0.8
_AT_HEAD_M = 0.3

Mask = NDArray[np.bool_]


class Miss(StrEnum):
    NOT_SEEN = "The person was not tracked"
    NO_LEGS = "The legs were not seen"
    NO_MOVEMENT = "No movement was seen"
    TOO_EARLY = "Already moving before the prompt"
    TOO_LATE = "Still under way when the time was up"


@dataclass(frozen=True)
class Prompt:
    """When the screen said to get ready, to act and to relax, and when the rest was over."""

    gesture: GestureClass
    ready_s: float
    now_s: float
    relax_s: float
    end_s: float


@dataclass(frozen=True)
class Answer:
    """Either an event or a miss."""

    prompt: Prompt
    event: Event | None = None
    miss: Miss | None = None
    reviewed: tuple[FrameSpan, ...] = ()  # The event, and the stillness that adjoins it.


def answers_to(prompts: Sequence[Prompt], blocks: Iterable[Frames]) -> list[Answer]:
    parts: list[list[Frames]] = [[] for _ in prompts]
    for frames in blocks:
        for prompt, own in zip(prompts, parts, strict=True):
            if (inside := (prompt.ready_s <= frames["time_s"]) & (frames["time_s"] < prompt.end_s)).any():
                own.append(frames[inside])
    return [
        answer_to(prompt, np.concatenate(own)) if own else Answer(prompt, miss=Miss.NOT_SEEN)
        for prompt, own in zip(prompts, parts, strict=True)
    ]


def answer_to(prompt: Prompt, frames: Frames) -> Answer:
    """`frames` run from the countdown to the end of the rest."""
    gesture, sights = prompt.gesture, sights_of(frames)
    frames = frames[sights != Sight.NOBODY]
    times_s = frames["time_s"]
    step_s = float(np.median(np.diff(times_s))) if len(frames) > 1 else 0.0
    if len(frames) * step_s < _LEAST_SEEN_SHARE * (prompt.end_s - prompt.ready_s):
        return Answer(prompt, miss=Miss.NOT_SEEN)
    sees_legs = (sights == Sight.WHOLE_BODY).mean() >= _LEAST_SEEN_SHARE
    if gesture.group == Group.LEGS and not sees_legs:
        return Answer(prompt, miss=Miss.NO_LEGS)
    joints = followed_joints(frames)
    seen = [joint for joint in _CLEAR_M if sees_legs or joint not in _LEGS]
    watched = _Motion(joints, times_s, [joint for joint in seen if joint in _WATCHED.get(gesture.group, _ARMS)])

    # Whatever begins only after "Relax" answers that, and not the prompt.
    moves = [(start, stop) for start, stop in watched.moves if times_s[stop - 1] > prompt.now_s]
    if not moves or times_s[moves[0][0]] > prompt.relax_s:
        return Answer(prompt, miss=Miss.NO_MOVEMENT)
    start = moves[0][0]
    if times_s[start] < prompt.now_s - _EARLIEST_S:
        return Answer(prompt, miss=Miss.TOO_EARLY)
    stop = moves[0][1] if is_held(gesture) else watched.end_of_return(moves)
    if stop == len(frames):
        return Answer(prompt, miss=Miss.TOO_LATE)

    is_safe = ~_has_hand_at_head(joints)
    for first, last in _Motion(joints, times_s, seen).moves:
        if last <= start or first >= stop:  # Otherwise it is the rest of the body going along with the gesture.
            is_safe[first:last] = False
    is_safe[start:stop] = True
    first, last = next((first, last) for first, last in runs(is_safe) if first <= start < last)
    numbers = frames["number"].tolist()
    event = Event(gesture.label, numbers[start], numbers[stop - 1], float(times_s[start]), float(times_s[stop - 1]))
    return Answer(prompt, event, reviewed=((numbers[first], numbers[last - 1]),))


def prompted_labels(answers: Sequence[Answer], dropped: Container[Prompt] = ()) -> LabelSet:
    """They say nothing of free talk, of missed prompts, or of classes that nobody showed."""
    found = [answer for answer in answers if answer.event and answer.prompt not in dropped]
    reviewed = merged((span for answer in found for span in answer.reviewed), FRAMES)
    shown = sorted((answer.prompt.gesture for answer in found or answers), key=attrgetter("file_id"))
    events = tuple(answer.event for answer in found if answer.event)
    holes = subtracted([(1, MAX_FRAME_NUMBER)], reviewed, FRAMES)
    return LabelSet(PROMPTED, all_classes([tuple(shown)]), events, reviewed=reviewed, holes=holes)


class _Motion:
    """Some joints' paths, each in units of its own clear distance. `moves` are (start, stop) indices."""

    def __init__(self, joints: NDArray[np.float32], times_s: NDArray[np.float64], chosen: Sequence[Joint]) -> None:
        # A leg moves against the floor, and all else against the trunk.
        is_upper = np.array([joint not in _LEGS for joint in chosen])[:, None]
        paths = joints[:, chosen] - np.where(is_upper, joints[:, [Joint.SPINE_MID]], 0)
        paths = np.apply_along_axis(_bridged, 0, paths) / np.array([_CLEAR_M[joint] for joint in chosen])[:, None]
        reach = max(round(_SMOOTHING_S / 2 / float(np.median(np.diff(times_s)))), 1)
        self._paths = median_filter(paths, size=(2 * reach + 1, 1, 1), mode="nearest")
        before, after = ((np.arange(len(paths)) + shift).clip(0, len(paths) - 1) for shift in (-reach, reach))
        speeds = np.linalg.norm(self._paths[after] - self._paths[before], axis=2)
        speeds /= (times_s[after] - times_s[before])[:, None]
        jitter = np.quantile(speeds, 0.3, axis=0)
        is_moving = (speeds > np.maximum(_MOVING_PER_S, _TIMES_THE_JITTER * jitter)).any(axis=1)
        for first, last in runs(~is_moving):
            if first > 0 and last < len(paths) and times_s[last] - times_s[first] < _PAUSE_S:
                is_moving[first:last] = True
        self.moves = [(start, stop) for start, stop in runs(is_moving) if self._away(start, stop).max() >= 1]

    def end_of_return(self, moves: Sequence[tuple[int, int]]) -> int:
        """Where the person is back in the pose that they left or, if they settle in another, has done so."""
        for _, stop in moves:
            away = self._away(moves[0][0], stop)
            if away[-1] < max(1, _BACK_SHARE * away.max()):
                return stop
        return moves[-1][1]

    def _away(self, start: int, stop: int) -> NDArray[np.float64]:
        offsets = self._paths[start:stop] - self._paths[max(start - 1, 0)]
        return np.asarray(np.linalg.norm(offsets, axis=2).max(axis=1))


def _bridged(values: NDArray[np.float32]) -> NDArray[np.float64]:
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known]) if len(known) else np.zeros(len(values))


def _has_hand_at_head(joints: NDArray[np.float32]) -> Mask:
    """A hand that lies still at the face may well be a gesture."""
    reach_m = np.linalg.norm(joints[:, [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]] - joints[:, [Joint.HEAD]], axis=2)
    return np.asarray((reach_m < _AT_HEAD_M).any(axis=1))
