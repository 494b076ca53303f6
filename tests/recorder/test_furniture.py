import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.simulation.sensor import SimulatedKinect
from recorder.data.frames import followed_joints
from recorder.formats.discovery import find_one_recording
from recorder.tracking.participant import Follower
from tests.recorder.test_participant import followed_ids, scene, write_pku
from tests.support import acted, all_frames

COUNT = 420
FIRST, SECOND = 1, 2
POSE = acted()[0]
MOVING = acted()[50 : 50 + COUNT]  # Raises a hand from the 10th frame on.


def still(size=1.0, jitter_m=0.0):
    joints = np.repeat([(POSE - POSE[0]) * size + POSE[0]], COUNT, axis=0)
    return joints + np.random.default_rng(0).normal(0, jitter_m, joints.shape)


def with_long_arm():
    joints = still(jitter_m=0.002)
    joints[:, 6:8, 1] -= 0.5
    return joints


def seen_by_a_sensor():
    return SimulatedKinect(faults=1).see(np.random.default_rng(0), still() + np.array([0, 1, -2.3]))


def room(*bodies):
    """Each body is (joints, x, first frame, stop). Tracking IDs count from 1."""
    frames = scene(count=COUNT)
    for slot, (joints, x, first, stop) in enumerate(bodies):
        frames["joints"][first:stop, slot] = joints[: stop - first] + np.array([x, 0, 0])
        frames["tracking_ids"][first:stop, slot] = slot + 1
    return frames


@pytest.mark.parametrize("stop", [90, COUNT], ids=["vanishes", "stays"])
@pytest.mark.parametrize("chair", [still(0.55), still(0.55, 0.01), with_long_arm()], ids=["small", "jittery", "odd"])
def test_a_misshapen_chair_is_never_followed(chair, stop):
    assert followed_ids(room((chair, 0, 0, stop), (MOVING, 1, 30, COUNT)))[0] == [0] * 30 + [SECOND] * 390


@pytest.mark.parametrize("stop", [90, COUNT], ids=["vanishes", "stays"])
@pytest.mark.parametrize("chair", [still(), still(1, 0.01), seen_by_a_sensor()], ids=["frozen", "jittery", "sensor"])
def test_a_lifelike_chair_gives_way_after_five_seconds(chair, stop):
    ids, words = followed_ids(room((chair, 0, 0, stop), (MOVING, 1, 30, COUNT)))
    assert ids[151:] == [SECOND] * 269
    assert words == ["Following the person who moves: the first body never did"]


def test_a_chair_alone_is_nobody_after_ten_seconds():
    assert followed_ids(room((seen_by_a_sensor(), 0, 0, COUNT)))[0] == [FIRST] * 301 + [0] * 119


def test_a_chair_is_not_picked_when_the_choice_is_made_afresh():
    frames, follower = room((still(), 0, 0, COUNT), (MOVING, 1, 330, COUNT)), Follower()
    follower.apply(frames[:330])
    follower.choose(0)
    assert followed_ids(frames[330:], follower)[0] == [SECOND] * 90


def test_a_small_person_is_followed_once_they_move():
    child = (MOVING - POSE[0]) * 0.55 + POSE[0]
    assert followed_ids(room((child, 0, 0, COUNT)))[0][60:] == [FIRST] * 360


def test_someone_who_has_moved_is_held_however_still_they_keep():
    padded = np.pad(MOVING[:60], ((30, 330), (0, 0), (0, 0)), mode="edge")
    assert followed_ids(room((padded, 0, 0, COUNT), (MOVING, 1, 0, COUNT)))[0] == [FIRST] * COUNT


def test_swaying_by_a_centimetre_is_enough():
    swaying = still(jitter_m=0.001) + 0.01 * np.sin(np.arange(COUNT) / 30)[:, None, None] * [0, 0, 1]
    assert followed_ids(room((swaying, 0, 0, COUNT), (MOVING, 1, 0, COUNT)))[0] == [FIRST] * COUNT


def test_someone_taken_for_a_chair_is_followed_again_at_their_first_gesture():
    late = np.pad(MOVING, ((200, 0), (0, 0), (0, 0)), mode="edge")
    assert followed_ids(room((late, 0, 0, COUNT), (MOVING, 1, 0, COUNT)))[0][260:] == [FIRST] * 160


@pytest.mark.parametrize("size", [0.55, 1])
def test_the_users_choice_stands_however_lifeless(size):
    follower = Follower()
    follower.choose(FIRST)
    ids, _ = followed_ids(room((still(size), 1, 20, 360), (MOVING, 0, 0, COUNT)), follower)
    assert ids == [0] * 20 + [FIRST] * 340 + [0] * 60


@settings(max_examples=5)
@given(st.sets(st.integers(1, COUNT - 1), min_size=1, max_size=30))
def test_blocks_make_no_difference(cuts):
    whole = room((seen_by_a_sensor(), 0, 0, COUNT), (MOVING, 1, 30, COUNT))
    split, follower = whole.copy(), Follower()
    words = [word for block in np.split(split, sorted(cuts)) for word in follower.apply(block)]
    assert words == Follower().apply(whole)
    assert split["followed"].tolist() == whole["followed"].tolist()


def test_a_real_person_is_followed_beside_a_chair_that_came_first(real_data, tmp_path):
    person = followed_joints(all_frames(find_one_recording(real_data / "pku-native/skeleton/0160-M.txt")))[:600]
    person = np.pad(person, ((30, 0), (0, 0), (0, 0)), constant_values=np.nan)
    chair = np.broadcast_to(still(0.55)[0] + [1.2, 0, 0], person.shape)
    recording = find_one_recording(write_pku(tmp_path, np.stack([chair, person], axis=1)))
    np.testing.assert_allclose(followed_joints(all_frames(recording)), person, atol=1e-6)
