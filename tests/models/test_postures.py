"""The network's other two outputs: the posture that is held, and the early provisional label."""

from pathlib import Path

import numpy as np

from models.recognition.cutting import cuts_of
from models.recognition.holding import PostureFollower
from models.recognition.model import load_model
from models.recognition.recogniser import Recogniser
from models.recognition.stretch import Recognised
from recorder.data.postures import HeldPosture, Posture
from tests.support import acted_frames


def recognised(model, blocks):
    Recogniser(model).push(cuts_of(blocks), found := Recognised())
    return found


def test_a_change_is_dated_to_its_start_and_a_flicker_is_no_change():
    said = np.repeat([1, 0, 1, 2], [30, 5, 25, 40])
    follower = PostureFollower()
    ended = follower.push(np.eye(6, dtype=np.float32)[said], np.arange(100) / 25)
    assert [*ended, follower.held] == [HeldPosture(0, 2.4, Posture.FOLDED), HeldPosture(2.4, 3.96, Posture.AKIMBO)]


def test_a_released_model_gives_no_postures():
    released = load_model(Path(__file__).parents[1] / "formats" / "gesture-model-1")
    assert (released.knows_postures, recognised(released, [acted_frames()]).postures) == (False, [])
