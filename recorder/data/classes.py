"""Gesture classes, and SMG's list of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain

from recorder.errors import InputError
from recorder.files.limits import MAX_CLASSES


class Group(StrEnum):
    """Coarse kinds of gesture, which a skeleton tells apart far better than the fine classes."""

    HAND_TO_HEAD = "hand_to_head"
    HAND_TO_BODY = "hand_to_body"
    HAND_TO_HAND = "hand_to_hand"
    POSTURE = "posture"
    LEGS = "legs"
    ILLUSTRATIVE = "illustrative"


@dataclass(frozen=True)
class GestureClass:
    file_id: int  # The number in label files.
    label: str
    name: str
    micro_gesture: bool = True
    group: Group | None = None


Classes = tuple[GestureClass, ...]

# In the paper's order. SMG's label files swap its numbers 9 and 17: docs/archives.md has the evidence.
SMG_CLASSES: Classes = (
    GestureClass(1, "turtle_neck", "Turtling neck and shoulder", group=Group.POSTURE),
    GestureClass(2, "rub_eyes", "Rubbing eyes and forehead", group=Group.HAND_TO_HEAD),
    GestureClass(3, "fold_arms", "Folding arms", group=Group.POSTURE),
    GestureClass(4, "touch_notch", "Touching the suprasternal notch", group=Group.HAND_TO_BODY),
    GestureClass(5, "move_legs", "Moving legs", group=Group.LEGS),
    GestureClass(6, "touch_neck", "Touching or scratching neck", group=Group.HAND_TO_BODY),
    GestureClass(7, "arms_behind", "Folding arms behind body", group=Group.POSTURE),
    GestureClass(8, "rub_hands", "Rubbing hands, crossing fingers", group=Group.HAND_TO_HAND),
    GestureClass(17, "arms_akimbo", "Arms akimbo", group=Group.POSTURE),
    GestureClass(10, "cross_legs", "Crossing legs", group=Group.LEGS),
    GestureClass(11, "scratch_body", "Scratching the body", group=Group.HAND_TO_BODY),
    GestureClass(12, "touch_face", "Touching the face", group=Group.HAND_TO_HEAD),
    GestureClass(13, "touch_hair", "Playing with hair", group=Group.HAND_TO_HEAD),
    GestureClass(14, "hold_arms", "Holding arms", group=Group.POSTURE),
    GestureClass(15, "pull_collar", "Pulling shirt collar", group=Group.HAND_TO_BODY),
    GestureClass(16, "handle_object", "Playing with an object", group=Group.HAND_TO_HAND),
    GestureClass(9, "illustrative", "Illustrative hand gesture", False, Group.ILLUSTRATIVE),
)


def all_classes(class_lists: Iterable[Classes]) -> Classes:
    """Each label once, in the order first met."""
    by_label: dict[str, GestureClass] = {}
    for gesture in chain.from_iterable(class_lists):
        if gesture.label not in by_label:
            taken = {known.file_id for known in by_label.values()}
            by_label[gesture.label] = replace(gesture, file_id=max(taken) + 1) if gesture.file_id in taken else gesture
    if len(by_label) > MAX_CLASSES:
        raise InputError(f"Together these recordings have {len(by_label)} classes, past the limit of {MAX_CLASSES}.")
    return tuple(by_label.values())
