"""The skeletons of other sensors and programs: one table of their points, and one adapter to the Kinect's 25 joints."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from recorder.data.skeleton import JOINT_COUNT, Joint
from recorder.tracking.anatomy import Positions
from recorder.tracking.cleaning import are_seen

# What else each point is called, in any layout that has it.
_SYNONYMS = {
    "spine_base": "basespine hipcenter hipcentre centerhip hipscenter midhip hipmid pelvis hips waist",
    "spine_mid": "midspine spinemiddle middlespine spine torso",
    "spine_shoulder": "shoulderspine spinetop topspine",
    "shoulder_center": "shouldercentre centershoulder shouldermid midshoulder",
    "hand_tip": "tiphand fingertip",
    "thumb": "handthumb",
    "collar": "clavicle shoulder",
    "upper_arm": "arm uparm",
    "forearm": "lowerarm lowarm",
    "upper_leg": "upleg thigh",
    "lower_leg": "leg lowleg shin calf",
    "toes": "toe toebase ball",
}
_SIDES = ("left", "right")


@dataclass(frozen=True, eq=False)
class Layout:
    """The points of one kind of skeleton, and which of them make each of the Kinect's joints.

    A joint is the point of its own name, unless `sources` lists others. There, `a+b` is the middle of two points, and
    `a b` means a if the file has it, or else b. A joint with no source is left for `anatomy.complete` to derive.
    """

    name: str
    points: tuple[str, ...]
    sources: Mapping[str, str] = field(default_factory=dict)
    telltales: tuple[str, ...] = ()  # A file with names is of this layout only if it has all of these points.
    count: int = 0  # A file without names has this many of the points, in their order. 0 if there is no set order.

    @cached_property
    def spellings(self) -> dict[str, int]:
        """Return the index of the point for each way to write its name, in lower-case letters alone."""
        return {spelling: index for index, point in enumerate(self.points) for spelling in _spellings_of(point)}

    @cached_property
    def any_spelling(self) -> re.Pattern[str]:
        """Return a pattern that finds the longest name of a point at each place in a text."""
        return re.compile(f"(?=({'|'.join(sorted(self.spellings, key=len, reverse=True))}))")

    def fit(self, stored: Collection[int]) -> int:
        """Return how many points of a file it names, given as `stored`, or 0 if a telltale is not among them."""
        if any(self.points.index(point) not in stored for point in self.telltales):
            return 0
        return len(stored)

    def joints_from(self, stored: Collection[int]) -> set[int]:
        """Return the Kinect's joints that these points give."""
        return {joint for joint in Joint if any(set(choice) <= set(stored) for choice in self._choices[joint])}

    def adapt(
        self, positions: Positions, states: NDArray[np.uint8], stored: Collection[int]
    ) -> tuple[Positions, NDArray[np.uint8]]:
        """Turn `positions[pose, point, xyz]` and `states[pose, point]` into those of the Kinect's joints.

        A joint is missing if one of its points is, and is as well tracked as the worst of them.
        """
        positions = np.where(are_seen(positions)[..., None], positions, np.nan)
        joints = np.full((len(positions), JOINT_COUNT, 3), np.nan)
        joint_states = np.zeros(joints.shape[:2], np.uint8)
        for joint, choices in enumerate(self._choices):
            if choices:
                points = next((choice for choice in choices if all(point in stored for point in choice)), choices[0])
                joints[:, joint] = positions[:, points].mean(axis=1)
                joint_states[:, joint] = states[:, points].min(axis=1)
        return joints, joint_states

    @cached_property
    def _choices(self) -> list[list[list[int]]]:
        """Each joint's sources from the best to the worst, each as indices of points."""
        names = (joint.name.lower() for joint in Joint)
        sources = (self.sources.get(name, name if name in self.points else "") for name in names)
        return [[list(map(self.points.index, choice.split("+"))) for choice in own.split()] for own in sources]


def _spellings_of(point: str) -> Iterator[str]:
    part, _, side = point.rpartition("_") if point.endswith(_SIDES) else (point, "", "")
    for name in (part.replace("_", ""), *_SYNONYMS.get(part, "").split()):
        yield from (name + side, side + name, name + side[:1], side[:1] + name)


def _left_then_right(parts: str) -> tuple[str, ...]:
    return tuple(f"{part}_{side}" for side in _SIDES for part in parts.split())


_KINECT_JOINTS = tuple(joint.name.lower() for joint in Joint)
# A rig names each bone, and gives the position of the joint at which it starts.
_BONES = _left_then_right("upper_arm forearm hand upper_leg lower_leg foot toes")
_BONE_STARTS = dict(zip(_left_then_right("shoulder elbow wrist hip knee ankle foot"), _BONES, strict=True))
_BONE_STARTS |= dict.fromkeys(_left_then_right("hand"), "")

KINECT_V2 = Layout(
    "Kinect V2", (*_KINECT_JOINTS, "shoulder_center"), {"spine_shoulder": "spine_shoulder shoulder_center"}, count=25
)
# Of the layouts that fit a file's names equally well, the first is taken.
LAYOUTS = (
    Layout(
        "Kinect v1",
        ("spine_base", "spine_mid", "shoulder_center", *_KINECT_JOINTS[3:20]),
        # Its hip centre lies above the hips, and its spine joint just above that.
        {"spine_base": "hip_left+hip_right spine_base", "spine_mid": "", "neck": "shoulder_center"},
        telltales=("shoulder_center",),
        count=20,
    ),
    KINECT_V2,
    Layout(
        "Azure Kinect",
        (
            *("spine_base", "spine_navel", "spine_chest", "neck"),
            *_left_then_right("clavicle shoulder elbow wrist hand hand_tip thumb"),
            *_left_then_right("hip knee ankle foot"),
            *("head", "nose", *_left_then_right("eye ear")),
        ),
        {"head": "ear_left+ear_right head"},  # Its head joint is where the skull turns, and not the head's middle.
        telltales=("spine_chest",),
        count=32,
    ),
    Layout(
        "Brekel",
        ("waist", "spine", "chest", "neck", "head", *_left_then_right("collar"), *_BONES),
        _BONE_STARTS | {"spine_base": "waist", "spine_mid": "spine", "spine_shoulder": "chest"},
        telltales=("waist", "upper_arm_left"),
    ),
    Layout(
        "Unity, Mixamo and other rigs",  # They divide the spine as they like, so it is rebuilt.
        ("spine_base", "spine", "neck", "head", *_left_then_right("collar"), *_BONES),
        _BONE_STARTS | {"spine_base": "upper_leg_left+upper_leg_right spine_base"},
        telltales=("upper_arm_left",),
    ),
)
