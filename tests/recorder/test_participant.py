import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.data.frames import NOBODY, empty_frames, followed_joints
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from recorder.tracking.participant import Follower
from tests.support import acted, all_frames


def scene(*visits, count=300):
    """Each visit is (tracking ID, slot, first frame, stop, x or its first and last, size)."""
    frames = empty_frames(count)
    frames["number"], frames["time_s"] = np.arange(1, count + 1), np.arange(count) / 30
    for tracking_id, slot, first, stop, x, size in visits:
        body = (acted()[0] - [0, 0, 2.3]) * size + [0, 0, 2.3]
        frames["joints"][first:stop, slot] = body + np.linspace(*np.resize(x, 2), stop - first)[:, None, None] * [
            1,
            0,
            0,
        ]
        frames["tracking_ids"][first:stop, slot] = tracking_id
    return frames


def followed_ids(frames, follower=None):
    words = [text for _, text in (follower or Follower()).apply(frames)]
    return np.where(
        frames["followed"] == NOBODY, 0, frames["tracking_ids"][np.arange(len(frames)), frames["followed"]]
    ).tolist(), words


def test_the_middle_person_is_held_while_another_walks_past_and_slots_change():
    frames = scene(
        (5, 0, 0, 100, (-1.5, -0.5), 1),
        (5, 3, 100, 300, (-0.5, 1.5), 1),
        (9, 3, 0, 100, 0.4, 1),
        (9, 0, 100, 300, 0.4, 1),
    )
    assert followed_ids(frames) == ([9] * 300, ["Following the person nearest the middle"])


def test_the_lock_never_jumps_to_a_bystander_of_the_same_build():
    ids, _ = followed_ids(scene((1, 0, 0, 100, 0, 1), (2, 1, 50, 300, (1, 0), 1)))
    assert ids == [1] * 100 + [0] * 200


def test_someone_who_returns_is_found_again_and_announced():
    ids, words = followed_ids(scene((1, 0, 0, 100, 0, 1), (3, 2, 200, 300, 0.1, 1)))
    assert ids == [1] * 100 + [0] * 107 + [3] * 93
    assert words == ["Found the participant again"]


@pytest.mark.parametrize(("x", "size"), [(0, 1.12), (1.5, 1)], ids=["another build", "another place"])
def test_a_stranger_does_not_take_over(x, size):
    assert followed_ids(scene((1, 0, 0, 100, 0, 1), (3, 0, 200, 300, x, size)))[0][100:] == [0] * 200


def test_the_user_can_choose():
    follower = Follower()
    follower.choose(2)
    assert followed_ids(scene((1, 0, 0, 300, 0, 1), (2, 1, 0, 300, 1, 1)), follower) == (
        [2] * 300,
        ["Following the chosen person"],
    )


def write_pku(folder, bodies, labels="26,0,9,2\n"):
    for name in ("skeleton", "label"):
        (folder / name).mkdir()
    np.savetxt(folder / "skeleton/0001-M.txt", np.nan_to_num(bodies).reshape(len(bodies), -1), fmt="%.6f")
    (folder / "label/0001-M.txt").write_text(labels)
    return folder / "skeleton/0001-M.txt"


@given(st.lists(st.booleans(), min_size=30, max_size=30))
def test_pku_files_are_followed_by_place_whatever_the_slots(tmp_path_factory, swaps):
    bodies = scene((1, 0, 0, 30, (0.1, 0.4), 1), (2, 1, 0, 30, (1.2, 0.8), 1), count=30)["joints"][:, :2]
    recording = find_one_recording(
        write_pku(
            tmp_path_factory.mktemp("pku"), np.where(np.array(swaps)[:, None, None, None], bodies[:, ::-1], bodies)
        )
    )
    np.testing.assert_allclose(followed_joints(all_frames(recording)), bodies[:, 0], atol=1e-6)
    assert [(e.label, e.start_frame, e.end_frame) for e in recording.ground_truth().events] == [("pku_26", 1, 10)]


def test_a_pku_label_outside_the_recording_is_named(tmp_path):
    write_pku(tmp_path, scene((1, 0, 0, 30, 0, 1), count=30)["joints"][:, :2], "1,0,9,2\n2,20,31,2\n")
    with pytest.raises(InputError, match=r"0001-M\.txt, line 2"):
        find_one_recording(tmp_path).ground_truth()


def test_the_lock_stays_on_one_real_person_when_the_slots_are_swapped(real_data, tmp_path):
    path = real_data / "pku-native/skeleton/0005-M.txt"
    bodies = np.loadtxt(path).reshape(-1, 2, 25, 3)
    swaps = np.random.default_rng(0).random(len(bodies)) < 0.5
    followed = followed_joints(all_frames(find_one_recording(path)))
    swapped = find_one_recording(write_pku(tmp_path, np.where(swaps[:, None, None, None], bodies[:, ::-1], bodies)))
    np.testing.assert_array_equal(followed_joints(all_frames(swapped)), followed)
    # The two never change sides in this recording, so one person is always the one on the same side.
    both = bodies[:, :, 1].any(axis=2).all(axis=1)
    assert np.isfinite(followed[both, 1, 0]).mean() > 0.99
    sides = np.sign(followed[both, 1, 0] - bodies[both, :, 1, 0].mean(axis=1))
    assert len(set(sides[np.isfinite(sides)])) == 1
