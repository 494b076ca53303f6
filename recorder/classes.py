"""Gesture classes, and SMG's list of them."""

from dataclasses import dataclass
from enum import StrEnum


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
