"""Derive the joints that a format lacks, and tell a skeleton from other numbers."""

from collections.abc import Collection

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray

from recorder.data.skeleton import MIRRORED, PARENTS, Joint, JointState

Positions = NDArray[np.float64]  # [pose, joint, xyz] in any unit, with NaN for missing.

HUMAN_SHARE = 0.25  # Of the poses in a skeleton file. The rest may be furniture, or someone side-on.

_SHOULDERS = (Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT)
_HIPS = (Joint.HIP_LEFT, Joint.HIP_RIGHT)
# A joint lies this share of the way from the middle of some joints to that of others. The first rule that can be used
# counts. The shares are medians over Kinect V2 recordings: every eighth of PKU-MMD's training part.
_RULES: tuple[tuple[int, tuple[int, ...], tuple[int, ...], float], ...] = (
    (Joint.SPINE_BASE, _HIPS, _HIPS, 0),
    (Joint.SPINE_SHOULDER, _SHOULDERS, (Joint.NECK,), 0.44),
    (Joint.SPINE_SHOULDER, (Joint.SPINE_BASE,), _SHOULDERS, 1.12),
    (Joint.SPINE_SHOULDER, _SHOULDERS, (Joint.HEAD,), 0.22),
    (Joint.SPINE_SHOULDER, (Joint.SPINE_MID,), _SHOULDERS, 1.34),
    (Joint.SPINE_MID, (Joint.SPINE_BASE,), (Joint.SPINE_SHOULDER,), 0.58),
    (Joint.SPINE_BASE, (Joint.SPINE_SHOULDER,), (Joint.SPINE_MID,), 2.36),
    (Joint.NECK, (Joint.SPINE_SHOULDER,), (Joint.HEAD,), 0.35),
    (Joint.WRIST_LEFT, (Joint.ELBOW_LEFT,), (Joint.HAND_LEFT,), 0.8),
    (Joint.HAND_LEFT, (Joint.ELBOW_LEFT,), (Joint.WRIST_LEFT,), 1.24),
    (Joint.HAND_TIP_LEFT, (Joint.WRIST_LEFT,), (Joint.HAND_LEFT,), 2.1),
    (Joint.ANKLE_LEFT, (Joint.KNEE_LEFT,), (Joint.FOOT_LEFT,), 0.85),
)
_CHEST_OVER_SHOULDERS = 0.75  # From the top of the spine to its middle, over the shoulders' width.
_BONE_OVER_SPAN = 0.55  # It is about a third in people, and 1 among random points.
_ARM = (Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, Joint.WRIST_LEFT)


def has_a_torso(joints: Collection[int]) -> bool:
    """Return whether the chest, by which a person is seen, is among these joints or follows from them."""
    upright = {Joint.HEAD, Joint.NECK, Joint.SPINE_MID, Joint.SPINE_BASE}
    return set(_SHOULDERS) <= set(joints) and (not upright.isdisjoint(joints) or set(_HIPS) <= set(joints))


def complete(positions: Positions, states: NDArray[np.uint8], stored: Collection[int]) -> None:
    """Fill in the joints that are not `stored`. Each is as well tracked as the worst of those that it follows from."""
    known = set(stored)
    for joint, start, end, share in _RULES:
        for side in (np.arange(len(MIRRORED)), np.array(MIRRORED)):
            target, starts, ends = side[joint], side[list(start)], side[list(end)]
            if target not in known and known.issuperset((*starts, *ends)):
                origin = positions[:, starts].mean(axis=1)
                derived = origin + share * (positions[:, ends].mean(axis=1) - origin)
                lacks = np.isnan(positions[:, target, 0])  # With a row per joint, one may turn up later.
                positions[lacks, target] = derived[lacks]
                states[lacks, target] = states[:, [*starts, *ends]].min(axis=1)[lacks]
                known.add(target)
    if Joint.SPINE_MID not in known:
        _hang_spine(positions, Joint.HEAD if Joint.HEAD in known else Joint.NECK)
        states[:, Joint.SPINE_MID] = JointState.INFERRED


def looks_human(positions: Positions) -> NDArray[np.bool_]:
    """Return whether each pose has a person's chest. Arms and a head count against it only if they are there."""

    def length(a: int, b: int) -> Positions:
        return np.asarray(norm(positions[:, a] - positions[:, b], axis=-1))

    width = length(*_SHOULDERS)
    chest = length(Joint.SPINE_MID, Joint.SPINE_SHOULDER)
    off_centre = norm(positions[:, Joint.SPINE_SHOULDER] - positions[:, list(_SHOULDERS)].mean(axis=1), axis=-1)
    is_human = (chest > 0.25 * width) & (chest < 1.6 * width) & (off_centre < 0.5 * width)
    bones = [(Joint.HEAD, Joint.SPINE_SHOULDER), _ARM[:2], _ARM[1:]]
    for a, b in (*bones, *((MIRRORED[a], MIRRORED[b]) for a, b in bones)):
        is_human &= ~((length(a, b) < 0.25 * width) | (length(a, b) > 1.5 * width))
    head_gain = length(Joint.HEAD, Joint.SPINE_MID) - chest
    return np.asarray(is_human & ~(head_gain < 0.6 * length(Joint.HEAD, Joint.SPINE_SHOULDER)))


def mean_bone(positions: Positions) -> float:
    """Return the mean length of a bone, which is shortest where a table's columns are read rightly."""
    bones = norm(positions - positions[:, PARENTS], axis=-1)
    return float(bones[bones > 0].mean()) if (bones > 0).any() else np.inf


def hangs_together(positions: Positions) -> bool:
    """Return whether the joints of whole skeletons are much nearer to their neighbours than to other joints."""
    spans = norm(positions[:, :, None] - positions[:, None], axis=-1)
    return bool((spans > 0).any() and mean_bone(positions) < _BONE_OVER_SPAN * spans[spans > 0].mean())


def _hang_spine(positions: Positions, above: Joint) -> None:
    """Add a spine straight down, for a file with nothing below the shoulders. Following the head would swing it."""
    left, right = positions[:, Joint.SHOULDER_LEFT], positions[:, Joint.SHOULDER_RIGHT]
    rise = np.nansum(positions[:, above] - (left + right) / 2, axis=0)
    up = np.sign(rise) * (np.arange(3) == np.abs(rise).argmax())
    drop = _CHEST_OVER_SHOULDERS * norm(left - right, axis=-1, keepdims=True)
    positions[:, Joint.SPINE_MID] = positions[:, Joint.SPINE_SHOULDER] - drop * up
