"""Skeletons whose joints are not the Kinect V2's, and tables with frozen bodies or lost frames."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.coding.frame_store import FrameStore
from recorder.data.frames import followed_joints, one_person_frames, regular_frames
from recorder.data.skeleton import Joint
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from recorder.tracking.cleaning import without_frozen
from tests.recorder.layouts import named, plain, row_per_joint
from tests.support import acted, all_frames

JOINTS = acted()[:100]
SECONDS = np.arange(len(JOINTS)) / 30
# Each name with the Kinect's joint at which it lies, or the two between which it does.
AZURE = """PELVIS:0 SPINE_NAVEL:0,1 SPINE_CHEST:1,20 NECK:2 CLAVICLE_LEFT:20,4 SHOULDER_LEFT:4 ELBOW_LEFT:5 WRIST_LEFT:6
HAND_LEFT:7 HANDTIP_LEFT:21 THUMB_LEFT:22 CLAVICLE_RIGHT:20,8 SHOULDER_RIGHT:8 ELBOW_RIGHT:9 WRIST_RIGHT:10
HAND_RIGHT:11 HANDTIP_RIGHT:23 THUMB_RIGHT:24 HIP_LEFT:12 KNEE_LEFT:13 ANKLE_LEFT:14 FOOT_LEFT:15 HIP_RIGHT:16
KNEE_RIGHT:17 ANKLE_RIGHT:18 FOOT_RIGHT:19 HEAD:2,3 NOSE:3 EYE_LEFT:3 EAR_LEFT:3 EYE_RIGHT:3 EAR_RIGHT:3"""
RIGS = {
    "Brekel": (
        "waist:0 spine:1 chest:20 neck:2 head:3",
        "{bone}_{S}",
        "collar upperArm foreArm hand upperLeg lowerLeg foot toes",
    ),
    "Unity": (
        "Hips:0 Spine:0,1 Chest:1 UpperChest:1,20 Neck:2 Head:3",
        "{Side}{bone}",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot Toes",
    ),
    "Mixamo": (
        "Hips:0 Spine:0,1 Spine1:1 Spine2:1,20 Neck:2 Head:3 LeftHandThumb1:22 RightHandThumb1:24",
        "{Side}{bone}",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
    ),
}
BONE_STARTS = {"Left": "20,4 4 5 6 12 13 14 15", "Right": "20,8 8 9 10 16 17 18 19"}
LIMBS = [4, 5, 6, 8, 9, 10, *range(12, 20)]


def points_of(description):
    names, places = zip(*(point.split(":") for point in description.split()), strict=True)
    return names, np.stack([JOINTS[:, list(map(int, place.split(",")))].mean(axis=1) for place in places], axis=1)


def read(tmp_path, text):
    (tmp_path / "take.csv").write_text(text)
    return followed_joints(all_frames(find_one_recording(tmp_path / "take.csv")))


def errors_m(joints):
    return np.linalg.norm(joints - JOINTS, axis=2).max(axis=0)


@pytest.mark.parametrize(
    "write",
    [
        lambda names, points: plain(points, SECONDS),
        lambda names, points: plain(points, SECONDS, states=2),
        lambda names, points: named(points, "{}_{}".format, SECONDS, order=range(32), names=names),
        lambda names, points: row_per_joint(points, SECONDS, [f"K4ABT_JOINT_{name}" for name in names]),
        lambda names, points: row_per_joint(points, SECONDS, range(32)),
    ],
    ids=["no header", "with confidences", "header", "named rows", "numbered rows"],
)
def test_an_azure_kinects_joints_become_the_kinects(tmp_path, write):
    names, points = points_of(AZURE)
    points[:, names.index("EAR_LEFT"), 0] -= 0.07
    points[:, names.index("EAR_RIGHT"), 0] += 0.07
    errors = errors_m(read(tmp_path, write(names, points * np.float32([-1000, -1000, 1000]))))
    assert np.delete(errors, [Joint.SPINE_MID, Joint.SPINE_SHOULDER]).max() < 1e-5
    assert errors.max() < 0.03


@pytest.mark.parametrize("has_row_per_joint", [False, True])
@pytest.mark.parametrize("rig", RIGS)
def test_a_rigs_bones_are_the_joints_at_which_they_start(tmp_path, rig, has_row_per_joint):
    trunk, style, bones = RIGS[rig]
    limbs = (
        f"{style.format(bone=bone, Side=side, S=side[0])}:{start}"
        for side, starts in BONE_STARTS.items()
        for bone, start in zip(bones.split(), starts.split(), strict=True)
    )
    names, points = points_of(" ".join([trunk, *limbs]))
    header = named(100 * points, lambda name, axis: f"{name}_t{axis}", SECONDS, order=range(len(names)), names=names)
    errors = errors_m(read(tmp_path, row_per_joint(points, SECONDS, names) if has_row_per_joint else header))
    assert errors[[Joint.NECK, Joint.HEAD, *LIMBS]].max() < 1e-5
    assert errors[[Joint.SPINE_BASE, Joint.SPINE_MID, Joint.SPINE_SHOULDER]].max() < 0.03
    assert errors[[Joint.HAND_LEFT, Joint.HAND_RIGHT]].max() < 0.08


def test_a_row_per_joint_may_spell_a_name_in_two_ways_and_an_unknown_one_is_named(tmp_path, caplog):
    text = row_per_joint(JOINTS, SECONDS).replace("SpineBase", "spine_base", 1).replace("Head", "Haed", 1)
    joints = read(tmp_path, text)
    assert np.argwhere(joints[..., 0] != JOINTS[..., 0]).tolist() == [[0, Joint.HEAD]]
    assert "'Haed' in line 5" in caplog.text


@pytest.mark.parametrize("mark", [",", "."])
def test_millimetres_with_thousands_separators_are_refused(tmp_path, mark):
    header = named(JOINTS[:0], stamps=[], separator=";")
    rows = (
        ";".join([str(1000 * frame // 30), *(f"{round(1000 * value):,}".replace(",", mark) for value in pose.ravel())])
        for frame, pose in enumerate(JOINTS)
    )
    with pytest.raises(InputError, match=r"flat along z.*thousands separators"):
        read(tmp_path, header + "\n".join(rows) + "\n")


@pytest.mark.parametrize("frozen", [0, 1])
def test_a_frozen_body_costs_the_other_no_frame(tmp_path, frozen):
    bodies = [JOINTS + np.float32([0.8, 0, 0])] * 2
    bodies[frozen] = JOINTS[:1].repeat(len(JOINTS), axis=0)
    left, right = named(bodies[0], "Body1_{}{}".format, SECONDS), named(bodies[1], "Body2_{}{}".format)
    text = "".join(f"{one},{other}\n" for one, other in zip(left.splitlines(), right.splitlines(), strict=True))
    np.testing.assert_array_equal(read(tmp_path, text), bodies[1 - frozen])


@settings(max_examples=10)
@given(st.sets(st.integers(1, 199), max_size=12))
def test_each_body_freezes_by_itself_however_the_frames_are_split(cuts):
    bodies = np.stack([acted()[:200]] * 2, axis=1)
    bodies[20:100, 0], bodies[80:130, 1], bodies[135:, 1] = bodies[20, 0], bodies[80, 1], bodies[135, 1]
    frames = np.concatenate(list(without_frozen(np.split(regular_frames(bodies, 30, 1), sorted(cuts)))))
    is_gone = np.isnan(frames["joints"][:, :, 0, 0])
    assert np.flatnonzero(is_gone[:, 0]).tolist() == list(range(21, 100))
    assert np.flatnonzero(is_gone[:, 1]).tolist() == list(range(136, 200))


def test_a_replay_finds_each_frame_by_its_number_where_some_are_missing(tmp_path):
    read(tmp_path, named(JOINTS, stamps=SECONDS))
    frames = np.delete(one_person_frames(JOINTS, 30), np.r_[0:3, 10:20, 48:55])
    store = FrameStore(find_one_recording(tmp_path / "take.csv"), 30)
    for block in np.split(frames, [35]):
        store.add(block)
    shown = np.concatenate([store.at(number) for number in range(1, 101)])
    assert shown["number"].tolist() == frames["number"].tolist()
    np.testing.assert_array_equal(followed_joints(shown), followed_joints(frames))
