"""Simulated people and the files that hold them."""

import csv
import os
import time
from functools import cache

import numpy as np
import pytest

from models.pipeline import Pipeline
from models.simulation.body import Body
from models.simulation.places import WAVING
from models.simulation.scenes import Director, swaying_puppet
from models.simulation.sensor import SimulatedKinect
from recorder.data.frames import one_person_frames
from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.sensor import Sensor
from recorder.tracking.track import track_of

FILE_IDS = {gesture.label: gesture.file_id for gesture in SMG_CLASSES}
# (label, first frame from 0, frames), at 30 fps. The fold is brisk, so that its label ends when the arms arrive.
ROUTINE = (("touch_hair", 60, 75), ("move_legs", 200, 50), ("illustrative", 320, 70), ("fold_arms", 460, 24))

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals, or moves an open file")


@cache
def acted(routine=ROUTINE, frame_count=600, seed=1):
    """`joints[frame, joint, xyz]` of a simulated person, to the millimetre. Copy it before changing it."""
    random = np.random.default_rng((99, seed))
    puppet = swaying_puppet(random, Body(), frame_count)
    director = Director(puppet)
    for label, start, frames in routine:
        if label == "illustrative":  # A wave, since talking hands drawn at random can look just like resting ones.
            director.arms.visit([WAVING], start, frames)
        else:
            director.perform(label, start, frames)
    joints = SimulatedKinect().see(random, puppet.joints()).round(3).astype(np.float32)
    joints.flags.writeable = False
    return joints


def acted_frames(*arguments):
    return one_person_frames(acted(*arguments), 30)


def run_pipeline(model, blocks, **options):
    results = list(Pipeline(model, Sensor(), **options).run(map(track_of, blocks)))
    return [e for update in results for e in update.events], [r for update in results for r in update.readings]


def skeleton_lines(joints):
    line = ",".join(["{:.3f}", "{:.3f}", "{:.3f}", *"0" * 8] * 25)
    return [line.format(*row) for row in np.nan_to_num(joints).reshape(len(joints), 75).tolist()]


def write_sample(parent, name="Sample0001", joints=None, routine=ROUTINE, fps=30):
    joints = acted() if joints is None else joints
    folder = parent / name
    folder.mkdir(parents=True)
    (folder / f"{name}_skeleton.csv").write_text("\n".join(skeleton_lines(joints)) + "\n")
    (folder / f"{name}_data.csv").write_text(f"{len(joints)},{fps},4500\n")
    if routine is not None:
        rows = [f"{FILE_IDS[label]},{start + 1},{start + frames}\n" for label, start, frames in routine]
        (folder / f"{name}_finelabels.csv").write_text("".join(rows))
    return folder


def all_frames(recording):
    return np.concatenate(list(recording.frames()))


def assert_same_frames(found, expected, fields=None):
    for field in fields or expected.dtype.names:
        np.testing.assert_array_equal(found[field], expected[field], err_msg=field)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def wait_for(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
