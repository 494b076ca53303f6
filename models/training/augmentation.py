"""Training batches: random crops, varied in the ways that the features don't already ignore."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from decoder.hmm import STATES_PER_CLASS, state_path
from decoder.kernel import kernel
from models.recognition.features import CONTEXT_FRAMES, SETTLING_FRAMES, moving_pose, unsettled
from models.recognition.network import DELAY_FRAMES
from models.training.examples import Example
from recorder.data.classes import Classes, Group
from recorder.data.skeleton import JOINT_COUNT, LEG_JOINTS, MIRRORED, PARENTS

IGNORED = -100  # torch's mark for a frame with no target.
_LEAD_IN = SETTLING_FRAMES + CONTEXT_FRAMES
_ROOT_FIRST = (1, 20, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 21, 22, 23, 24)


@dataclass(frozen=True)
class Variation:
    speed: float = 0.25  # The most that its logarithm changes.
    # Standard deviations.
    bone_length: float = 0.04
    joint_offset_m: float = 0.008
    distortion: float = 0.03
    jitter_m: float = 0.001
    # Shares of the crops. Under a half are mirrored, because which hand acts is itself a clue.
    hidden_legs_share: float = 0.05
    mirrored_share: float = 0.25


class Batches:
    def __init__(self, examples: Sequence[Example], classes: Classes, variation: Variation, seed: int) -> None:
        self._examples, self._variation = examples, variation
        self._random = np.random.default_rng(seed)
        self._rest = len(classes) * STATES_PER_CLASS
        self._leg_classes = [index for index, gesture in enumerate(classes) if gesture.group == Group.LEGS]
        self._targets = [
            np.where(example.trusted, state_path(example.gestures, len(example.joints), len(classes)), IGNORED).astype(
                np.int16
            )
            for example in examples
        ]
        self._trusted_counts = np.cumsum([example.trusted.sum() for example in examples])
        self._noise = self._random.standard_normal((4096, JOINT_COUNT, 3), np.float32)

    def draw(self, batch_size: int, frame_count: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """`features[frame, batch, feature]`, and `targets[frame, batch]` delayed as the network's answers are."""
        features, targets = zip(*(self._crop(frame_count) for _ in range(batch_size)), strict=True)
        return np.stack(features, axis=1), np.stack(targets, axis=1)

    def _crop(self, frame_count: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        random, variation = self._random, self._variation
        index = int(np.searchsorted(self._trusted_counts, random.integers(self._trusted_counts[-1]), "right"))
        example = self._examples[index]
        last = len(example.joints) - 1
        steps = np.arange(-_LEAD_IN, frame_count + CONTEXT_FRAMES) * np.exp(random.uniform(-1, 1) * variation.speed)
        middle = random.choice(np.flatnonzero(example.trusted))
        times = max(middle - random.uniform(0, steps[-1]), 0) + steps

        lengths = 1 + random.normal(0, variation.bone_length, JOINT_COUNT)
        first_noise = random.integers(len(self._noise) - len(times))
        poses = _reshaped(
            example.joints,
            times.clip(0, last),
            (lengths + lengths[list(MIRRORED)]) / 2,
            random.normal(0, variation.joint_offset_m, (JOINT_COUNT, 3)),
            np.eye(3) + random.normal(0, variation.distortion, (3, 3)),
        )
        poses += self._noise[first_noise : first_noise + len(times)] * np.float32(
            random.exponential(variation.jitter_m)
        )
        if random.random() < variation.mirrored_share:
            poses = np.ascontiguousarray(poses[:, MIRRORED] * np.array([-1, 1, 1], np.float32))

        answered = times[_LEAD_IN : _LEAD_IN + frame_count - DELAY_FRAMES].round().astype(int)
        targets = np.full(frame_count, IGNORED)
        targets[DELAY_FRAMES:] = np.where(answered <= last, self._targets[index][answered.clip(0, last)], IGNORED)
        if self._leg_classes and random.random() < variation.hidden_legs_share:
            poses[:, LEG_JOINTS] = np.nan
            targets[np.isin(targets // STATES_PER_CLASS, self._leg_classes)] = self._rest
        return moving_pose(poses, unsettled())[SETTLING_FRAMES:], targets


@kernel
def _reshaped(
    joints: NDArray[np.float32],
    times: NDArray[np.float64],
    lengths: NDArray[np.float64],
    offsets: NDArray[np.float64],
    distortion: NDArray[np.float64],
) -> NDArray[np.float32]:
    """The poses at fractional frames, with other bone lengths and joint centres, in a slightly warped room."""
    poses = np.empty((len(times), JOINT_COUNT, 3), np.float32)
    pose, rebuilt = np.empty((JOINT_COUNT, 3)), np.empty((JOINT_COUNT, 3))
    for row, time in enumerate(times):
        before = int(time)
        after, share = min(before + 1, len(joints) - 1), time - before
        for joint in range(JOINT_COUNT):
            for axis in range(3):
                pose[joint, axis] = (1 - share) * joints[before, joint, axis] + share * joints[after, joint, axis]
                rebuilt[joint, axis] = pose[joint, axis]
        for joint in _ROOT_FIRST:
            parent = PARENTS[joint]
            if not np.isnan(pose[parent, 0]):
                for axis in range(3):
                    rebuilt[joint, axis] = rebuilt[parent, axis] + lengths[joint] * (
                        pose[joint, axis] - pose[parent, axis]
                    )
        for joint in range(JOINT_COUNT):
            x, y, z = rebuilt[joint, 0], rebuilt[joint, 1], rebuilt[joint, 2]
            for axis in range(3):
                warp = distortion[axis]
                poses[row, joint, axis] = warp[0] * x + warp[1] * y + warp[2] * z + offsets[joint, axis]
    return poses
