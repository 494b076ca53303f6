"""An endless simulated person, who needs no motion data."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from models.simulation.body import Body
from models.simulation.curves import FPS, ease
from models.simulation.dataset import DEMO
from models.simulation.scenes import SCENE_FRAMES, Director, swaying_puppet
from models.simulation.sensor import SimulatedKinect
from recorder.data.frames import Frames, one_person_frames

_BLOCK_FRAMES = 300


def demo_frames(seed: int = 0) -> Iterator[Frames]:
    random = np.random.default_rng((DEMO, seed))
    last_pose = None
    for first_number in count(1, SCENE_FRAMES):
        puppet = swaying_puppet(random, Body(), SCENE_FRAMES)
        Director(puppet).improvise(pauses_s=(0, 12))
        joints = puppet.joints()
        if last_pose is not None:
            joints += (1 - ease(SCENE_FRAMES, 0, 3 * FPS))[:, None, None] * (last_pose - joints[0])
        last_pose = joints[-1]
        frames = one_person_frames(SimulatedKinect().see(random, joints), FPS, first_number)
        yield from np.split(frames, SCENE_FRAMES // _BLOCK_FRAMES)
