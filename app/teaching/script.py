"""The script of a guided recording: its prompts, their order and their lengths."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from recorder.data.labels.classes import GestureClass, Group

_PROMPTS_BETWEEN_TALKS = 12


class PromptStage(Enum):
    """A stage of a prompt, whose value is its length in seconds."""

    PLACE = 8.0  # To walk from the keyboard to the sensor's view.
    READY = 3.0
    NOW = 3.5
    REST = 2.5
    TALK = 12.0


@dataclass(frozen=True)
class Cue:
    stage: PromptStage
    gesture: GestureClass | None = None


def is_held(gesture: GestureClass) -> bool:
    """Return whether a gesture is a held posture, which is labelled only on the way in, as SMG's are."""
    return gesture.label == "cross_legs" or (gesture.group == Group.POSTURE and gesture.label != "turtle_neck")


def shuffled(classes: Sequence[GestureClass], repeats: int, seed: int | None = None) -> list[GestureClass]:
    """Shuffle the prompts in rounds, so that a recording that ends early has each class about as often."""
    chance = random.Random(seed)
    order: list[GestureClass] = []
    for _ in range(repeats):
        next_round = chance.sample(classes, len(classes))
        order += reversed(next_round) if order[-1:] == next_round[:1] else next_round
    return order


def cues_for(order: Sequence[GestureClass], *, with_talk: bool = True) -> list[Cue]:
    talk_every = min(_PROMPTS_BETWEEN_TALKS, (len(order) + 1) // 2)
    cues = [Cue(PromptStage.PLACE)]
    for done, gesture in enumerate(order):
        if with_talk and done and done % talk_every == 0:
            cues += [Cue(PromptStage.TALK), Cue(PromptStage.REST)]
        cues += [Cue(stage, gesture) for stage in (PromptStage.READY, PromptStage.NOW, PromptStage.REST)]
    return cues


def length_s(cues: Sequence[Cue]) -> float:
    return sum(cue.stage.value for cue in cues)
