"""The Kinect V2's 25 joints and the bones between them."""

from enum import IntEnum


class Joint(IntEnum):
    SPINE_BASE = 0
    SPINE_MID = 1
    NECK = 2
    HEAD = 3
    SHOULDER_LEFT = 4
    ELBOW_LEFT = 5
    WRIST_LEFT = 6
    HAND_LEFT = 7
    SHOULDER_RIGHT = 8
    ELBOW_RIGHT = 9
    WRIST_RIGHT = 10
    HAND_RIGHT = 11
    HIP_LEFT = 12
    KNEE_LEFT = 13
    ANKLE_LEFT = 14
    FOOT_LEFT = 15
    HIP_RIGHT = 16
    KNEE_RIGHT = 17
    ANKLE_RIGHT = 18
    FOOT_RIGHT = 19
    SPINE_SHOULDER = 20
    HAND_TIP_LEFT = 21
    THUMB_LEFT = 22
    HAND_TIP_RIGHT = 23
    THUMB_RIGHT = 24


class JointState(IntEnum):
    NOT_TRACKED = 0
    INFERRED = 1
    TRACKED = 2


JOINT_COUNT = len(Joint)

# For each joint, its neighbour on the way to the base of the spine.
PARENTS = (0, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 7, 11, 11)
BONES = tuple((Joint(parent), Joint(child)) for child, parent in enumerate(PARENTS) if child != parent)

# For each joint, the same joint on the body's other side.
MIRRORED = (0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15, 20, 23, 24, 21, 22)

# Knees, ankles and feet: what a desk hides.
LEG_JOINTS = (13, 14, 15, 17, 18, 19)
