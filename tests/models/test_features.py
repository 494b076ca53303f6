import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from models.recognition.features import moving_pose, unsettled
from models.recognition.resampling import Resampler
from recorder.data.frames import one_person_frames
from recorder.data.skeleton import LEG_JOINTS, JointState
from recorder.tracking.track import track_of
from recorder.tracking.visibility import Visibility
from tests.support import acted

ANGLES = st.floats(-180, 180)


def walking(times_s):
    return acted()[0] + np.asarray(times_s)[:, None, None] * [1, 0, 0]


@given(st.tuples(ANGLES, ANGLES, ANGLES), st.tuples(*[st.floats(-3, 3)] * 3), st.floats(0.6, 1.4))
def test_features_ignore_place_turn_tilt_and_size(angles, shift, size):
    poses = acted()[50:150].copy()
    poses[60:, LEG_JOINTS] = np.nan
    moved = size * poses @ Rotation.from_euler("yxz", angles, degrees=True).as_matrix() + shift
    expected = moving_pose(poses, unsettled())
    np.testing.assert_allclose(moving_pose(moved.astype(np.float32), unsettled()), expected, atol=2e-3)
    assert np.isfinite(expected).all()
    assert expected.std(axis=0).max() > 0.3


def test_resampling_follows_the_timestamps():
    times_s = np.delete(np.arange(61) / 30, [10, 11, 12])
    frames = one_person_frames(walking(times_s), 30)
    frames["time_s"] = times_s
    poses, stamps, _ = Resampler().push(track_of(frames))
    np.testing.assert_allclose(poses, walking(np.arange(57) / 28), atol=1e-6)
    assert stamps["number"][[0, 28, 56]].tolist() == [1, 28, 58]


@pytest.mark.parametrize(("missing", "taken"), [(13, 60), (20, 35)])
def test_a_short_gap_is_bridged_and_a_long_one_ends_the_stretch(missing, taken):
    joints = walking(np.arange(60) / 30)
    joints[20 : 20 + missing] = np.nan
    poses, _, used = Resampler().push(track_of(one_person_frames(joints, 30)))
    assert used == taken
    assert np.isfinite(poses).all()


def test_guessed_legs_are_held_for_a_moment_and_then_missing():
    frames = one_person_frames(walking(np.arange(60) / 30), 30)
    frames["joint_states"][10:, 0, LEG_JOINTS] = JointState.INFERRED
    poses, _, _ = Resampler().push(track_of(frames))
    assert track_of(frames)["visibility"].tolist() == [Visibility.WHOLE_BODY] * 10 + [Visibility.UPPER_BODY] * 50
    assert poses[15, 14].tolist() == pytest.approx(frames["joints"][9, 0, 14].tolist())
    assert np.isnan(poses[30, :, 0]).nonzero()[0].tolist() == list(LEG_JOINTS)
