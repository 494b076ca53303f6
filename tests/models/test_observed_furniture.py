"""A chair's time is taken back once it is known for one."""

import numpy as np
import pytest

from models.measures.movement import BodyPart
from models.measures.observed import Observed
from recorder.data.clock import Clock
from recorder.data.measures import FollowCorrection
from recorder.data.recording import refollowed
from recorder.data.skeleton import JointState
from recorder.tracking.participant import Follower
from recorder.tracking.track import track_of
from tests.recorder.test_furniture import COUNT, FIRST, MOVING, SECOND, room, seen_by_a_sensor, still

WHOLE = [(0, np.inf)]


def followed(*bodies, chosen=0):
    frames, follower = room(*bodies), Follower()
    frames["joint_states"][frames["tracking_ids"] > 0] = JointState.TRACKED
    follower.choose(chosen)
    follower.apply(frames)
    return frames


def observed_in(frames, block=COUNT, follow=()):
    observed = Observed(Clock(30), follow)
    for first in range(0, len(frames), block):
        observed.add(track_of(frames[first : first + block]))
    return observed


def test_a_chair_alone_was_never_observed():
    observed = observed_in(followed((seen_by_a_sensor(), 0, 0, COUNT)))
    for each in (observed, Observed.from_measures(observed.as_measures(), 30)):
        assert each.coverage.body.seconds() == 0
        assert each.movement.motions(WHOLE) == dict.fromkeys(BodyPart)


def test_observed_time_begins_where_a_chair_gives_way():
    frames = followed((seen_by_a_sensor(), 0, 0, COUNT), (MOVING, 1, 30, COUNT))
    observed = observed_in(frames)
    assert observed.coverage.body.starts_s == pytest.approx([5], abs=0.1)
    assert observed.movement.motions([(0, 5)])[BodyPart.HEAD] is None
    assert observed.movement.motions([(6, 12)])[BodyPart.HEAD] is not None
    for block in (1, 37):
        assert observed_in(frames, block).as_measures() == observed.as_measures()


@pytest.mark.parametrize(("stop", "chosen"), [(COUNT, FIRST), (120, 0)], ids=["chosen by the user", "gone too soon"])
def test_a_still_body_that_is_not_known_for_a_chair_keeps_its_time(stop, chosen):
    observed = observed_in(followed((still(), 0, 0, stop), chosen=chosen))
    assert observed.coverage.body.seconds() == pytest.approx((stop - 1) / 30)


def test_someone_who_moved_keeps_their_time_when_the_user_picks_another():
    frames = followed((MOVING, 0, 0, COUNT), (MOVING, 1, 0, COUNT))
    frames["followed"][120:] = 1
    assert observed_in(frames).coverage.body.starts_s == [0]


def test_a_correction_takes_back_nothing_before_it():
    follow = (FollowCorrection(60, COUNT, SECOND),)
    frames = refollowed(followed((still(), 0, 0, COUNT), (MOVING, 1, 0, COUNT)), follow)
    assert observed_in(frames, follow=follow).coverage.body.starts_s == [0]
