"""From landmarks to frames, and whom they follow."""

import numpy as np
import pytest

from recorder.data.landmarks import BodyLandmark, HandLandmark
from recorder.data.sensor import camera_sensor
from recorder.data.skeleton import Joint, JointState
from recorder.errors import InputError
from recorder.tracking.camera_follower import followed_frames
from recorder.tracking.camera_frames import CameraPoint, camera_frames
from recorder.tracking.track import track_of
from tests.landmarks import SENSOR, figure, scene


def track(landmarks, person=None, sensor=SENSOR):
    return track_of(np.concatenate(list(followed_frames(np.array_split(landmarks, 7), sensor, person, "talk"))))


def raised_left_hand():
    landmarks = scene((1, {1: 320}))
    landmarks["body"][0, 0, BodyLandmark.LEFT_WRIST] = 380, 120, 0
    landmarks["hands"][0, 0, 0] = 368, 96, 0
    return landmarks


def test_points_are_picture_heights_from_the_middle_with_the_left_at_the_smaller_x():
    points = track(raised_left_hand())["points"][0]
    assert points[Joint.WRIST_LEFT] == pytest.approx([-60 / 480, 120 / 480, 0])
    assert points[CameraPoint.INDEX_TIP_LEFT] == pytest.approx([-0.1, 0.3, 0])
    assert np.isnan(points[CameraPoint.INDEX_TIP_RIGHT]).all()


def test_a_mirrored_picture_gives_the_same_points():
    plain, mirrored = raised_left_hand(), raised_left_hand()
    names = [point.name for point in BodyLandmark]
    other_side = [name.replace("LEFT", "?").replace("RIGHT", "LEFT").replace("?", "RIGHT") for name in names]
    mirrored["body"] = plain["body"][:, :, [names.index(name) for name in other_side]]
    mirrored["hands"] = plain["hands"][:, :, ::-1]
    for field in ("body", "hands"):
        mirrored[field][..., 0] = 640 - mirrored[field][..., 0]
    seen = track(mirrored, sensor=camera_sensor((640, 480), is_mirrored=True))
    np.testing.assert_allclose(seen["points"], track(plain)["points"], atol=1e-6)


def test_what_is_outside_the_picture_is_missing_however_visible_it_claims_to_be():
    landmarks = raised_left_hand()
    landmarks["hands"][0, 0, 0, HandLandmark.PINKY_TIP, 1] = -3
    seen = track(landmarks)[0]
    assert np.isnan(seen["points"][[Joint.KNEE_LEFT, CameraPoint.PINKY_TIP_LEFT]]).all()
    assert seen["states"][Joint.KNEE_LEFT] == JointState.NOT_TRACKED


def test_a_hidden_point_is_inferred():
    landmarks = scene((1, {1: 320}))
    landmarks["visibility"][0, 0, BodyLandmark.RIGHT_ELBOW] = 0.1
    states = camera_frames(landmarks, SENSOR)["joint_states"][0, 0]
    assert np.flatnonzero(states == JointState.INFERRED).tolist() == [Joint.ELBOW_RIGHT]


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize(("person", "wanted"), [("left", 9), ("right", 4), ("4", 4), (None, 7)])
def test_the_chosen_person_is_kept_when_people_change_places(person, wanted, is_mirrored):
    landmarks = scene((10, {4: 540, 9: 100, 7: 300}), (10, {7: 100, 4: 300, 9: 540}))
    sensor = camera_sensor((640, 480), is_mirrored=is_mirrored)
    assert set(track(landmarks, person, sensor)["person"]) == {wanted}


def test_left_waits_while_only_the_person_on_the_right_is_seen():
    assert track(scene((5, {1: 500}), (5, {1: 500, 2: 150})), "left")["person"].tolist() == [0] * 5 + [2] * 5


@pytest.mark.parametrize(
    ("later", "wanted"),
    [
        pytest.param({2: 500, 3: 170}, 3, id="back in their place"),
        pytest.param({2: 150}, 0, id="the other took their place"),
        pytest.param({3: 480}, 0, id="the other has a new ID"),
        pytest.param({3: figure(150, scale=0.5)}, 0, id="someone far behind"),
    ],
)
def test_only_the_lost_person_is_found_again(later, wanted):
    assert track(scene((30, {1: 150, 2: 500}), (60, {2: 500}), (30, later)), "left")["person"][-1] == wanted


def test_a_passer_by_is_not_taken_for_the_lost_person():
    passing = [(1, {2: x}) for x in range(580, 60, -20)]
    assert set(track(scene((30, {1: 320}), (60, {}), *passing))["person"]) == {0, 1}


def test_a_person_who_is_never_seen_is_refused():
    with pytest.raises(InputError, match="talk shows no person 2"):
        track(scene((10, {1: 320})), "2")
