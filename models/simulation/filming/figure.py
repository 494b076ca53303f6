"""A simulated person's face and fingers: every landmark that a pose estimator looks for, in metres in the room."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from models.simulation.body import ANKLES, ELBOWS, FEET, HANDS, HIPS, KNEES, OUTWARD, SHOULDERS, SIDES, WRISTS, Chest
from models.simulation.curves import FPS, Array, Mask, Random, across, bend, length, smoothed, unit, wander
from recorder.data.landmarks import BodyLandmark, HandLandmark
from recorder.data.skeleton import Joint

EARS_BELOW_HEAD_M = 0.06  # The Kinect's head joint is higher than the ears.
TO_FINGERTIPS_M = 0.08  # A place whose `fingers_m` is this much is touched with the fingertips, and at 0 with the palm.

# BlazePose's first eleven landmarks, as (right, up, forward) from between the ears.
_FACE = np.array(
    [
        (0, -0.018, 0.105),
        *((side * out, 0.016, 0.08) for side in (-1, 1) for out in (0.019, 0.031, 0.043)),
        *((side * 0.068, 0, 0.005) for side in (-1, 1)),
        *((side * 0.024, -0.052, 0.085) for side in (-1, 1)),
    ]
)
# From the thumb to the little finger, as (along the hand, toward the thumb, out of the palm) from the wrist.
_KNUCKLES = np.array([(0.02, 0.022, 0.008), (0.086, 0.025, 0), (0.086, 0.003, 0), (0.08, -0.016, 0), (0.07, -0.033, 0)])
_FINGERS_M = np.array([0.095, 0.08, 0.088, 0.082, 0.066])
_BONE_SHARES = np.array([0.45, 0.3, 0.25])
_FULL_CURL = np.array([(0.3, 0.8, 1.3), *[(1.2, 2.8, 3.7)] * 4])  # Each bone's angle in a fist, in radians.
_SPLAY = np.array([0.75, 0.14, 0, -0.12, -0.3])
_PALM = np.array([0.065, 0, 0.01])
# How far each finger is curled: flat, relaxed, clawed, pointing, pinching, two fingers out, and a fist.
_HAND_SHAPES = np.array(
    [
        (0, 0, 0, 0, 0),
        (0.2, 0.12, 0.15, 0.2, 0.2),
        (0.3, 0.35, 0.35, 0.35, 0.35),
        (0.7, 0.1, 0.9, 0.95, 0.95),
        (0.5, 0.4, 0.7, 0.8, 0.8),
        (0.7, 0.08, 0.08, 0.9, 0.9),
        (0.7, 0.9, 0.95, 0.95, 0.95),
    ]
)
_SHAPE_SHARES = (0.24, 0.26, 0.13, 0.14, 0.08, 0.05, 0.1)


@dataclass(frozen=True)
class Figure:
    body: Array  # [frame, BodyLandmark, xyz]
    hands: Array  # [frame, side, HandLandmark, xyz]


def figure_of(random: Random, joints: Array, fingers_m: Array | None = None, is_talking: Mask | None = None) -> Figure:
    """Give a skeleton a face that looks around, and hands that change shape and still touch what they touched.

    `fingers_m[side, frame]` is how far beyond each hand joint the touched place is. In the frames where the person
    `is_talking` with their hands, these are often shown: spread, and with the palm forward.
    """
    count, chest = len(joints), Chest.of(joints)
    local = chest.local(joints)
    fingers_m = np.zeros((len(SIDES), count)) if fingers_m is None else fingers_m
    ears = local[:, Joint.HEAD] - [0, EARS_BELOW_HEAD_M, 0]
    turn = _head_turns(random, local)
    face = _FACE * random.uniform(0.9, 1.12) * random.normal(1, 0.05, 3)

    body = np.empty((count, len(BodyLandmark), 3))
    hands = np.empty((count, len(SIDES), len(HandLandmark), 3))
    body[:, : len(face)] = ears[:, None] + face @ turn
    hand_size = random.uniform(0.85, 1.15)
    for side, name in zip(SIDES, ("LEFT", "RIGHT"), strict=True):
        shoulder, elbow, wrist, palm = (local[:, part[side]] for part in (SHOULDERS, ELBOWS, WRISTS, HANDS))
        forearm = unit(palm - elbow)
        contact = palm + fingers_m[side, :, None] * forearm
        # A hand at the head goes round with it.
        offset = contact - ears
        at_head = ((0.3 - length(offset)) / 0.12).clip(0, 1) * ((offset[:, 1] + 0.16) / 0.05).clip(0, 1)
        contact += at_head[:, None] * ((offset[:, None] @ turn)[:, 0] - offset)

        spells = _spells(random, count)
        is_shown = (random.random(spells[-1] + 1) < 0.65)[spells] & (False if is_talking is None else is_talking)
        shown = smoothed(is_shown, 0.1)[:, None]
        shape = hand_size * _hand_shapes(random, shown)
        tips = 0.7 * shape[:, HandLandmark.INDEX_FINGER_TIP] + 0.3 * shape[:, HandLandmark.MIDDLE_FINGER_TIP]
        touching = _PALM + (fingers_m[side, :, None] / TO_FINGERTIPS_M).clip(0, 1) * (tips - _PALM)
        axes = _hand_axes(random, forearm, side, shown)
        hand = hands[:, side] = contact[:, None] + (shape - touching[:, None]) @ axes
        bones = float(length(elbow - shoulder).mean()), float(length(wrist - elbow).mean())
        landmarks = {
            "SHOULDER": shoulder,
            "ELBOW": bend(shoulder, hand[:, HandLandmark.WRIST], elbow, *bones)[0],
            "WRIST": hand[:, HandLandmark.WRIST],
            # The body's network puts these near the knuckles, wherever the fingers are.
            "INDEX": hand[:, HandLandmark.INDEX_FINGER_MCP],
            "PINKY": hand[:, HandLandmark.PINKY_MCP],
            "THUMB": hand[:, [HandLandmark.THUMB_MCP, HandLandmark.INDEX_FINGER_MCP]].mean(axis=1),
            "HIP": local[:, HIPS[side]] + 0.02 * OUTWARD[side] * [1, 0, 0],
            "KNEE": local[:, KNEES[side]],
            "ANKLE": local[:, ANKLES[side]],
            "HEEL": local[:, ANKLES[side]] - [0, 0.04, 0.03],
            "FOOT_INDEX": local[:, FEET[side]],
        }
        for part, place in landmarks.items():
            body[:, BodyLandmark[f"{name}_{part}"]] = place
    return Figure(chest.world(body), chest.world(hands.reshape(count, -1, 3)).reshape(hands.shape))


def _head_turns(random: Random, local: Array) -> Array:
    """Return the head's axes in each frame, in chest coordinates. It nods and tilts as the neck bends, and more."""
    neck = local[:, Joint.HEAD] - np.median(local[:, Joint.HEAD], axis=0)
    glances = random.uniform(0.2, 1.3) * wander(random, len(local), random.uniform(0.6, 3.0), 3)
    radians = (glances + random.normal(0, 0.8, 3)) * (0.13, 0.22, 0.07)
    radians += np.stack([4 * neck[:, 2], 0 * neck[:, 0], -4 * neck[:, 0]], axis=1).clip(-0.5, 0.5)
    return np.asarray(Rotation.from_rotvec(-radians).as_matrix())


def _hand_shapes(random: Random, shown: Array) -> Array:
    """Return `[frame, HandLandmark, xyz]` in the hand's own axes."""
    count = len(shown)
    spells = _spells(random, count)
    curls = _HAND_SHAPES[random.choice(len(_HAND_SHAPES), spells[-1] + 1, p=_SHAPE_SHARES)]
    fidgeting = random.exponential(0.04, (len(curls), 1))[spells] * wander(random, count, 0.2, len(_KNUCKLES))
    curl = smoothed((curls + random.normal(0, 0.06, curls.shape))[spells], 0.1) + fidgeting
    splay = _SPLAY * smoothed(random.uniform(0.1, 1.4, (len(curls), 1))[spells], 0.1)
    splay += 0.6 * shown * _SPLAY
    curl[:, [0, 1, 4]] *= 1 - 0.5 * shown
    splay[:, 0] = 0.3 + 0.5 * splay[:, 0] - 0.6 * curl[:, 0]
    angles = curl.clip(-0.05, 1)[..., None] * _FULL_CURL
    flat = np.cos(angles)
    bones = np.stack([flat * np.cos(splay)[..., None], flat * np.sin(splay)[..., None], np.sin(angles)], axis=-1)
    points = np.zeros((count, len(_KNUCKLES), 4, 3))
    points[:, :, 1:] = np.cumsum(bones * np.outer(_FINGERS_M, _BONE_SHARES)[..., None], axis=2)
    return np.concatenate([np.zeros((count, 1, 3)), (points + _KNUCKLES[:, None]).reshape(count, -1, 3)], axis=1)


def _hand_axes(random: Random, forearm: Array, side: int, shown: Array) -> Array:
    """Return the hand's axes in each frame. The wrist bends and rolls, and the palm faces the body unless shown."""
    spells = _spells(random, len(forearm))
    poses = random.normal(0, (0.25, 0.25, 0.25, 0.6), (spells[-1] + 1, 4))
    poses[:, 3] += (random.random(len(poses)) < 0.15) * random.uniform(-np.pi, np.pi, len(poses))
    pose = smoothed(poses[spells], 0.15) + random.uniform(0.02, 0.12) * wander(random, len(forearm), 0.4, 4)
    along, roll = unit(forearm + pose[:, :3]), pose[:, 3:]
    facing = unit(across(((1 - shown) * [-0.7, -0.2, -1] + shown * [-0.2, 0.2, 1]) * OUTWARD[side], along))
    out_of_palm = np.cos(roll) * facing + np.sin(roll) * np.cross(along, facing)
    return np.stack([along, OUTWARD[side][0] * np.cross(out_of_palm, along), out_of_palm], axis=1)


def _spells(random: Random, count: int) -> np.typing.NDArray[np.int64]:
    """Number each frame by its spell. A spell lasts two seconds on average."""
    return np.cumsum(random.random(count) < 0.5 / FPS)
