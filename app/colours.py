"""Okabe and Ito's colours, which colour-blind people can tell apart."""

from recorder.data.labels.classes import GestureClass, Group
from recorder.data.labels.postures import Posture

ORANGE = "#E69F00"
SKY = "#56B4E9"
GREEN = "#009E73"
BLUE = "#0072B2"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#999999"

GROUP_COLOURS = {
    Group.HAND_TO_HEAD: VERMILION,
    Group.HAND_TO_BODY: ORANGE,
    Group.HAND_TO_HAND: PURPLE,
    Group.POSTURE: SKY,
    Group.LEGS: GREEN,
    Group.ILLUSTRATIVE: GREY,
}
POSTURE_COLOURS = {
    Posture.FOLDED: SKY,
    Posture.AKIMBO: ORANGE,
    Posture.BEHIND: GREEN,
    Posture.HANDS_TOGETHER: PURPLE,
    Posture.HAND_AT_HEAD: VERMILION,
}
_UNGROUPED = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE)


def colour_of(gesture: GestureClass) -> str:
    return GROUP_COLOURS[gesture.group] if gesture.group else _UNGROUPED[gesture.file_id % len(_UNGROUPED)]
