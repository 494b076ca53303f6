from itertools import islice

import numpy as np
import pytest

from benchmarks import starter
from models.simulation.body import Body, Chest
from models.simulation.dataset import split_people
from models.simulation.demo import demo_frames
from models.simulation.real_motion import read_clips
from recorder.data.classes import SMG_CLASSES, Group
from recorder.data.frames import followed_joints
from tests.support import acted

LABELS = [gesture.label for gesture in SMG_CLASSES]


def peak(label, seed, frame=50):
    joints = acted(((label, 10, 80),), 100, seed).astype(float)
    return Chest.of(joints).local(joints)[frame]


@pytest.mark.parametrize("label", LABELS)
def test_every_class_moves_the_body_and_keeps_its_bones(label):
    joints = acted(((label, 10, 80),), 100)
    assert np.abs(joints[10:90] - joints[0]).max() > 0.04
    assert np.median(np.linalg.norm(joints[:, [5, 9]] - joints[:, [4, 8]], axis=2)) == pytest.approx(
        Body().upper_arm, abs=0.02
    )


@pytest.mark.parametrize("seed", range(5))
def test_hands_go_where_the_class_says(seed):
    for label in (gesture.label for gesture in SMG_CLASSES if gesture.group == Group.HAND_TO_HEAD):
        pose = peak(label, seed)
        assert np.linalg.norm(pose[[7, 11]] - pose[3], axis=1).min() < 0.27
    folded, behind, crossed = (peak(label, seed, 99) for label in ("fold_arms", "arms_behind", "cross_legs"))
    assert folded[7, 0] > folded[11, 0]
    assert behind[[7, 11], 2].max() < 0
    assert crossed[14, 0] > crossed[18, 0]


def test_the_demo_is_seeded_and_its_scenes_join_up():
    first, again = (np.concatenate(list(islice(demo_frames(), 7))) for _ in range(2))
    joints = followed_joints(first)
    np.testing.assert_array_equal(joints, followed_joints(again))
    assert first["number"].tolist() == list(range(1, 2101))
    assert np.abs(joints[900, :21] - joints[899, :21]).max() < 0.08


def test_real_motion_is_split_by_person_without_duplicates(real_data):
    clips = read_clips(real_data / "motion")
    people = [{clip.person for clip in part} for part in split_people(clips).values()]
    assert sum(map(len, people)) == len(set.union(*people))
    assert not {"cmu 105", "cmu 139"} & set.union(*people)
    assert len(clips) < 211 + 17


def test_the_starter_on_real_people_and_animations(real_data, model):
    assert starter.standing_legs(model, real_data) < 1
    scores = starter.rocketbox(model, real_data)
    assert (scores["clips"], scores["fitting"] >= 14, scores["leg_clips_fitting"] >= 2) == (18, True, True)
    assert scores["idle_micro_gestures_per_min"] < 1
    shares = starter.self_touch(model, real_data)
    assert (shares["face"] >= 0.95, shares["fold"] >= 0.8, shares["none"] >= 0.95) == (True, True, True)
