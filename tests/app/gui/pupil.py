"""A simulated person in front of the sensor, who reads the prompts on the screen."""

import queue
from dataclasses import dataclass, field

import numpy as np

from models.simulation.body import SIDES, Body
from models.simulation.scenes import Director, swaying_puppet
from models.simulation.sensor import SimulatedKinect
from recorder.data.details import Purpose
from recorder.data.frames import one_person_frames
from recorder.data.sensor import KINECT_SENSOR
from recorder.live.sources import Source, SourceState

STEP_FRAMES, STRETCH_FRAMES = 15, 66
_OVERHEAD, _ELBOW_OUT = np.array([0.3, 0.55, 0.05]), np.array([0.6, 0.1, 0.0])


@dataclass
class SteppedSource(Source):
    """Gives frames only when the test does, so that no test waits for a real countdown."""

    purpose: Purpose
    blocks: queue.SimpleQueue = field(default_factory=queue.SimpleQueue)
    name = "kinect"
    sensor = KINECT_SENSOR
    fps = 30.0
    can_wait = True
    state = SourceState.FLOWING

    def afresh(self):
        return SteppedSource(self.purpose)

    def frames(self, stop):
        while not stop.is_set():
            try:
                yield self.blocks.get(timeout=0.02)
            except queue.Empty:
                continue


class Pupil:
    def __init__(self, seed, seconds=100):
        self._seed = seed
        self._random = np.random.default_rng(seed)
        self._puppet = swaying_puppet(self._random, Body.drawn(self._random), seconds * 30)
        self._director = Director(self._puppet)
        self.now = 0
        self.starts = []  # The frame at which each gesture began.
        self._video()

    def react(self, name, late_s):
        start = self.now + round(late_s * 30)
        self.starts.append(start)
        self._puppet.random = self._random
        if name == "Stretching":
            for side in SIDES:
                at_rest = self._puppet.arms[side].copy()
                goal = self._puppet.track(_OVERHEAD + self._random.normal(0, 0.03, 3), _ELBOW_OUT)
                self._puppet.reach(side, goal, start, 24)
                self._puppet.reach(side, at_rest, start + STRETCH_FRAMES - 24, 24)
        else:
            self._director.perform(name, start, STRETCH_FRAMES)
        self._video()

    def leave(self):
        self._joints[self.now :] = np.nan

    def next_frames(self, count=STEP_FRAMES):
        self.now += count
        return one_person_frames(self._joints[self.now - count : self.now], 30, self.now - count + 1)

    def _video(self):
        """With the same luck each time, so that what has been seen so far stays as it was."""
        self._puppet.random = random = np.random.default_rng(self._seed)
        self._joints = SimulatedKinect().see(random, self._puppet.joints())
