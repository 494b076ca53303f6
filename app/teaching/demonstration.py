"""A simulated person who shows a built-in class."""

from functools import cache

import numpy as np

from app.teaching.script import PromptStage, is_held
from models.simulation.body import Body
from models.simulation.curves import FPS, Array
from models.simulation.scenes import Director, swaying_puppet
from recorder.data.labels.classes import SMG_CLASSES

# The simulator draws each gesture at random, in many forms. These seeds give plain ones.
_USUAL_SEED = 3
_SEEDS = {"fold_arms": 6, "scratch_body": 0, "touch_face": 4, "touch_hair": 0, "arms_akimbo": 4}
_BUILT_IN = {gesture.label: gesture for gesture in SMG_CLASSES}
_START_S, _HELD_S, _OUT_AND_BACK_S = 0.2, 1.2, 2.4


def demonstrated_pose(label: str, time_s: float) -> Array | None:
    """Return `joints[joint, xyz]` at a time into a class's demonstration, or None for a lab's own class."""
    if label not in _BUILT_IN:
        return None
    joints = _demonstration(label)
    return np.asarray(joints[min(round(time_s * FPS), len(joints) - 1)])


@cache
def _demonstration(label: str) -> Array:
    random = np.random.default_rng(_SEEDS.get(label, _USUAL_SEED))
    puppet = swaying_puppet(random, Body(), round(PromptStage.READY.value * FPS))
    length_s = _HELD_S if is_held(_BUILT_IN[label]) else _OUT_AND_BACK_S
    Director(puppet).perform(label, round(_START_S * FPS), round(length_s * FPS))
    return puppet.joints()
