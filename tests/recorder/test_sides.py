import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from models.recognition.resampling import Resampler
from recorder.data.frames import one_person_frames
from recorder.data.skeleton import LEG_JOINTS, MIRRORED
from recorder.tracking.track import track_of
from tests.support import acted, acted_frames, run_pipeline

COUNT = 240
IDLE = acted((), COUNT)
AT_A_DESK = IDLE.copy()
AT_A_DESK[:, [6, 10]] = IDLE[:, [5, 9]] + [0, 0, -0.25]
AT_A_DESK[:, LEG_JOINTS] = np.nan


def turned(joints, degrees):
    """Turned about the spine by `degrees`, which are spread evenly over the frames."""
    angles = np.interp(np.linspace(0, len(degrees) - 1, len(joints)), range(len(degrees)), degrees)
    turns = Rotation.from_euler("y", angles[:, None], degrees=True).as_matrix()
    return (joints - joints[:, :1]) @ turns + joints[:, :1]


def swapped(joints, where):
    return np.where(where[:, None, None], joints[:, MIRRORED], joints)


def as_the_sensor_names(joints):
    return swapped(joints, joints[:, 8, 0] < joints[:, 4, 0])


def resampled(joints, cuts=()):
    resampler = Resampler()
    return np.concatenate(
        [resampler.push(track_of(block))[0] for block in np.split(one_person_frames(joints, 30), cuts)]
    )


@pytest.mark.parametrize("degrees", [(0, 180, 180, 0), (0, 0, -720), (180, 180, 0, 0), (80, 100) * 6], ids=str)
def test_the_recogniser_sees_the_true_sides(degrees):
    joints = turned(IDLE, degrees)
    named = as_the_sensor_names(joints)
    assert not np.array_equal(named, joints)
    np.testing.assert_array_equal(resampled(named), resampled(joints))


def test_a_swap_is_undone_without_legs_and_across_lost_frames():
    joints = turned(IDLE, (0, 180, 180, 0))
    joints[:, LEG_JOINTS] = joints[37:44] = np.nan
    np.testing.assert_array_equal(resampled(as_the_sensor_names(joints)), resampled(joints))


def test_someone_without_legs_who_starts_turned_away_is_right_once_they_face_the_sensor():
    joints = turned(AT_A_DESK, (180, 180, 0, 0))
    np.testing.assert_array_equal(resampled(as_the_sensor_names(joints))[120:], resampled(joints)[120:])


@given(st.lists(st.booleans(), min_size=COUNT, max_size=COUNT), st.sets(st.integers(1, COUNT - 1), max_size=20))
def test_flickering_sides_are_undone_whatever_the_blocks(flickers, cuts):
    np.testing.assert_array_equal(resampled(swapped(IDLE, np.array(flickers)), sorted(cuts)), resampled(IDLE))


@pytest.mark.parametrize("hidden", [(), LEG_JOINTS], ids=["standing", "at a desk"])
def test_arms_behind_the_back_are_no_swap(hidden):
    joints = acted((("arms_behind", 0, 20),), COUNT)[25:55].copy()
    joints[:, hidden] = np.nan
    poses = resampled(joints)
    assert (poses[:, 4, 0] < poses[:, 8, 0]).all()


def test_a_swap_changes_no_event_and_no_raw_frame(model):
    joints = turned(acted(), (0, 180, 180, 360))
    frames = acted_frames()
    frames["joints"][:, 0] = named = as_the_sensor_names(joints).astype(np.float32)
    events, _ = run_pipeline(model, [frames])
    assert events
    assert events == run_pipeline(model, [one_person_frames(joints, 30)])[0]
    np.testing.assert_array_equal(frames["joints"][:, 0], named)
