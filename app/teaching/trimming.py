"""Finding the movement that answered a prompt. No model takes part, so its labels can check one."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from app.teaching.motion import ARMS, JOINTS, LEGS, TRUNK, JointMotion, life_sized
from app.teaching.script import is_held
from decoder.events import Event
from models.simulation.curves import Mask, runs
from recorder.data.frames import Frames
from recorder.data.labels.classes import GestureClass, Group, all_classes
from recorder.data.labels.label_set import PROMPTED, LabelSet
from recorder.data.skeleton import Joint
from recorder.data.spans import FRAMES, FrameSpan, merged, subtracted
from recorder.files.limits import MAX_FRAME_NUMBER
from recorder.tracking.visibility import Visibility, visibilities_of

_WATCHED = {None: JOINTS, Group.POSTURE: ARMS | TRUNK, Group.LEGS: LEGS}  # The other groups are of the arms.
_EARLIEST_S = 1.0  # Before the prompt, which the countdown lets people foresee.
_LEAST_SEEN_SHARE = 0.8
_AT_HEAD_M = 0.3


class Miss(StrEnum):
    NOT_SEEN = "The person was not tracked"
    NO_LEGS = "The legs were not seen"
    NO_MOVEMENT = "No movement was seen"
    TOO_EARLY = "Already moving before the prompt"
    TOO_LATE = "Still under way when the time was up"


@dataclass(frozen=True)
class Prompt:
    """One prompt's times: when the screen said to get ready, to act and to relax, and when the rest was over."""

    gesture: GestureClass
    ready_s: float
    now_s: float
    relax_s: float
    end_s: float


@dataclass(frozen=True)
class Answer:
    """The person's answer to a prompt: either an event or a miss."""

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
        _answer_to(prompt, np.concatenate(own)) if own else Answer(prompt, miss=Miss.NOT_SEEN)
        for prompt, own in zip(prompts, parts, strict=True)
    ]


def _answer_to(prompt: Prompt, frames: Frames) -> Answer:
    """Find the answer to a prompt, in frames that run from its countdown to the end of its rest."""
    gesture, visibilities = prompt.gesture, visibilities_of(frames)
    frames = frames[visibilities != Visibility.NOBODY]
    times_s = frames["time_s"]
    step_s = float(np.median(np.diff(times_s))) if len(frames) > 1 else 0.0
    if len(frames) * step_s < _LEAST_SEEN_SHARE * (prompt.end_s - prompt.ready_s):
        return Answer(prompt, miss=Miss.NOT_SEEN)
    sees_legs = (visibilities == Visibility.WHOLE_BODY).mean() >= _LEAST_SEEN_SHARE
    if gesture.group == Group.LEGS and not sees_legs:
        return Answer(prompt, miss=Miss.NO_LEGS)
    joints = life_sized(frames)
    seen = [joint for joint in JOINTS if sees_legs or joint not in LEGS]
    motion = JointMotion(joints, times_s, [joint for joint in seen if joint in _WATCHED.get(gesture.group, ARMS)])
    now, relax = np.searchsorted(times_s[:-1], (prompt.now_s, prompt.relax_s)).tolist()
    if (first_move := motion.first_large_move(now, relax)) is None:
        return Answer(prompt, miss=Miss.NO_MOVEMENT)
    start = motion.departure(first_move)
    if times_s[start] < prompt.now_s - _EARLIEST_S:
        return Answer(prompt, miss=Miss.TOO_EARLY)
    clear_end = motion.arrival(first_move, relax) if is_held(gesture) else motion.return_after(first_move)
    stop = clear_end or motion.moves[-1][1]
    if stop == len(frames):
        return Answer(prompt, miss=Miss.TOO_LATE)

    is_safe = ~_has_hand_at_head(joints)
    for first, last in JointMotion(joints, times_s, seen).moves:
        is_safe[first:last] = False
    if clear_end is None:
        is_safe[stop:] = False  # Fingers may be going on with it, unseen.
    is_safe[first_move[0] : stop] = True
    first, last = next((first, last) for first, last in runs(is_safe) if first <= start < last)
    numbers = frames["number"].tolist()
    event = Event(gesture.label, numbers[start], numbers[stop - 1], float(times_s[start]), float(times_s[stop - 1]))
    return Answer(prompt, event, reviewed=((numbers[first], numbers[last - 1]),))


def prompted_labels(answers: Sequence[Answer], dropped: Container[Prompt] = ()) -> LabelSet:
    """Return the answers as labels, which say nothing of free talk, missed prompts or classes that nobody showed."""
    found = [answer for answer in answers if answer.event and answer.prompt not in dropped]
    reviewed = merged((span for answer in found for span in answer.reviewed), FRAMES)
    shown = sorted((answer.prompt.gesture for answer in found or answers), key=attrgetter("file_id"))
    events = tuple(answer.event for answer in found if answer.event)
    holes = subtracted([(1, MAX_FRAME_NUMBER)], reviewed, FRAMES)
    return LabelSet(PROMPTED, all_classes([tuple(shown)]), events, reviewed=reviewed, holes=holes)


def _has_hand_at_head(joints: NDArray[np.float32]) -> Mask:
    """Return which frames have a hand at the head, where even a still hand may be a gesture."""
    reach_m = np.linalg.norm(joints[:, [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]] - joints[:, [Joint.HEAD]], axis=2)
    return np.asarray((reach_m < _AT_HEAD_M).any(axis=1))
