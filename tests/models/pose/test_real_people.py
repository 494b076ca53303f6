"""The real models on real videos. `bench camera` has the full comparison with MediaPipe."""

from itertools import islice

import av
import numpy as np
import pytest

from models.pose.image import Image
from models.pose.model_files import are_installed, models_folder
from models.pose.networks import PoseNetworks
from models.pose.tracker import PoseTracker
from recorder.data.landmarks import FINGERTIPS, BodyLandmark, person_field


@pytest.fixture(scope="module")
def networks(real_data):
    if not are_installed(models_folder()):
        pytest.skip("needs the pose models: run `smglive camera install`")
    return PoseNetworks(models_folder())


def follow(networks, video, frame_count):
    tracker = PoseTracker(networks)
    with av.open(video) as container:
        frames = islice(container.decode(video=0), frame_count)
        return np.concatenate([*(tracker.push(Image.from_frame(one), one.time) for one in frames), tracker.finish()])


def test_the_fingers_of_somebody_who_signs_eating_reach_the_mouth(networks, real_data):
    landmarks = follow(networks, real_data / "camera/clips/eat.mkv", 32)
    mouth = person_field(landmarks, "body", 1)[:, [BodyLandmark.MOUTH_LEFT, BodyLandmark.MOUTH_RIGHT], :2].mean(axis=1)
    tips = person_field(landmarks, "hands", 1)[:, 1, FINGERTIPS, :2]
    assert (np.linalg.norm(tips - mouth[:, None], axis=-1) < 15).any(axis=1).sum() >= 5


def test_a_table_in_an_empty_room_is_nobody(networks, real_data):
    assert not follow(networks, real_data / "camera/one-by-one.mp4", 40)["tracking_ids"].any()
