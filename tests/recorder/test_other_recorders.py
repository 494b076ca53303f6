import shutil

import numpy as np
import pytest

from models.analysis import detected
from recorder.data.frames import NOBODY, followed_joints, one_person_frames
from recorder.data.skeleton import LEG_JOINTS, Joint
from recorder.errors import InputError
from recorder.files.hints import Hints, MissingHintError
from recorder.formats.discovery import find_one_recording, find_recordings
from tests.recorder.layouts import NAMES, V1_NAMES, every_layout, named, ntu, plain, row_per_joint, side_first, text_of
from tests.support import acted, all_frames, run_pipeline

JOINTS = acted()[:100]
SECONDS = np.arange(len(JOINTS)) / 30
BYSTANDER = JOINTS[::-1] + np.float32([1.2, 0, 0.5])
LAYOUTS = every_layout(JOINTS)


@pytest.fixture
def opened(tmp_path):
    def open_text(text, name="take.csv", **hints):
        (tmp_path / name).write_text(text)
        return find_one_recording(tmp_path / name, Hints(**hints))

    return open_text


def assert_reads(recording, joints=JOINTS, times_s=SECONDS, slack_s=1e-9):
    frames = all_frames(recording)
    np.testing.assert_array_equal(followed_joints(frames), joints)
    np.testing.assert_allclose(frames["time_s"], times_s, atol=slack_s)
    assert frames["number"].tolist() == list(range(1, recording.frame_count() + 1))


def with_columns(text, header, cells):
    head, *rows = text.splitlines()
    return "".join(f"{line},{extra}\n" for line, extra in zip([head, *rows], [header, *cells], strict=True))


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_frames(opened, name):
    recording = opened(LAYOUTS[name], name, fps=30 if "untimed" in name else None)
    assert_reads(recording)
    assert recording.details().fps == 30


def test_a_real_recording_gives_the_same_events_in_every_layout(opened, real_data, model):
    joints = followed_joints(all_frames(find_one_recording(real_data / "pku-native/skeleton/0160-M.txt")))
    joints = joints[np.isfinite(joints).all(axis=(1, 2))][:900]
    expected = tuple(run_pipeline(model, [one_person_frames(joints, 30)])[0])
    assert len(expected) >= 3
    for name, text in every_layout(joints).items():
        recording = opened(text, name, fps=30 if "untimed" in name else None)
        assert detected(model, recording).events == expected, name


@pytest.mark.parametrize(("name", "count", "last_s"), [("laban-wavehand", 154, 5.167), ("kinect-v1-named", 228, 7.558)])
def test_real_files_of_other_recorders(real_data, name, count, last_s):
    recording = find_one_recording(real_data / f"other-formats/{name}.csv")
    frames = all_frames(recording)
    assert len(frames) == count
    assert round(frames["time_s"][-1], 3) == last_s
    assert recording.details().fps == 30
    assert np.isfinite(followed_joints(frames)[:, : Joint.SPINE_SHOULDER + 1]).all()


@pytest.mark.parametrize(
    "spell",
    [
        lambda joint, axis: f"{joint.replace('Left', '_l').replace('Right', '_r')}_{axis}".lower(),
        lambda joint, axis: f"{side_first(joint).replace('Left', 'L').replace('Right', 'R')}{axis}",
        lambda joint, axis: f"JointType_{joint}.Position.{axis}",
        lambda joint, axis: f'"Body 1 {NAMES.index(joint)}-{joint} {axis} [m]"',
    ],
)
def test_spellings(opened, spell):
    assert_reads(opened(named(JOINTS, spell, SECONDS)))


@pytest.mark.parametrize(
    "others", ["OrientationX OrientationY OrientationZ", "_qx _qy _qz _qw", "_2D_X _2D_Y", "DepthX DepthY DepthZ"]
)
def test_other_values_of_a_joint_are_not_its_position(opened, others):
    header = ",".join(name + other for name in NAMES for other in others.split())
    lines = named(JOINTS, "{}CameraSpace{}".format, SECONDS).splitlines()
    cells = [header, *[",".join(["0.5"] * (header.count(",") + 1))] * len(JOINTS)]
    assert_reads(opened("".join(f"{first},{line}\n" for first, line in zip(cells, lines, strict=True))))


@pytest.mark.parametrize("header", [";;;".join(NAMES) + ";;;\n" + "X;Y;Z;" * 25, ";;;".join(NAMES), ";".join(NAMES)])
def test_joints_named_once(opened, header):
    assert_reads(opened(f"{header}\n{plain(JOINTS, separator=';', end=';')}", fps=30))


@pytest.mark.parametrize(
    ("column", "tracked", "inferred"),
    [("State", 2, 1), ("_TrackingState", "Tracked", "Inferred"), ("_Conf", 1, 0.5), ("_inferred", 0, 1)],
)
def test_tracking_states(opened, column, tracked, inferred):
    header = ",".join(["Time", *(name + value for name in NAMES for value in ("X", "Y", "Z", column))])
    rows = plain(JOINTS, SECONDS, [inferred if joint in LEG_JOINTS else tracked for joint in Joint], end=",Open")
    states = all_frames(opened(f"{header},LeftHand_State\n{rows}"))["joint_states"][:, 0]
    assert (states == [1 if joint in LEG_JOINTS else 2 for joint in Joint]).all()


def test_a_joint_that_is_not_tracked_is_missing(opened):
    joints = followed_joints(all_frames(opened(plain(JOINTS, SECONDS, [2] * 24 + [0]))))
    assert np.isnan(joints).any(axis=(0, 2)).tolist() == [False] * 24 + [True]


@pytest.mark.parametrize("unit_s", [1, 1e-3, 1e-6, 1e-7, 1e-9])
@pytest.mark.parametrize("fps", [15, 30])
def test_irregular_times_in_any_unit(opened, unit_s, fps):
    times_s = np.cumsum(np.r_[0, np.random.default_rng(1).uniform(0.7, 1.3, 99)]) / fps + 4 * (SECONDS > 2)
    recording = opened(named(JOINTS, stamps=(1_600_000 + times_s) / unit_s))
    assert_reads(recording, times_s=times_s, slack_s=1e-6)
    assert recording.details().fps == pytest.approx(fps, rel=0.04)


@pytest.mark.parametrize(
    "form", ["2020-07-06T14:20:{:02}.{:03}Z", "7/6/2020 2:20:{:02}.{:03} PM", "14:20:{}:{}", "202007061420{:02}{:03}"]
)
def test_times_of_day(opened, form):
    assert_reads(opened(named(JOINTS, stamps=[form.format(*divmod(round(1000 * s), 1000)) for s in SECONDS])))


@pytest.mark.parametrize(("before", "after"), [(1420, 1421), (1459, 1500)])
def test_a_clock_written_as_one_number(opened, before, after):
    stamps = [f"{before if ms < 60_000 else after}{ms % 60_000:05}" for ms in (58_000 + 1000 * SECONDS).astype(int)]
    assert_reads(opened(named(JOINTS, stamps=stamps)), slack_s=0.001)


def test_a_rate_stands_in_for_times_that_run_backward(opened, caplog):
    text = named(JOINTS, stamps=(SECONDS * 1000).round() % 1000, time="Millisecond")
    with pytest.raises(MissingHintError, match="backward at line 32"):
        all_frames(opened(text))
    assert_reads(opened(text, fps=30))
    assert "times that can't be used" in caplog.text


@pytest.mark.parametrize(
    "change",
    [
        lambda header, rows: [header, *(f"{number},{row}" for number, row in enumerate(rows, 1))],
        lambda header, rows: [header, *(f"{row},2" for row in rows)],
        lambda header, rows: [header.removeprefix("Time,"), *rows],
        lambda header, rows: [header, "s" + ",m" * 75, *rows],
        lambda header, rows: [",".join(f"V{number}" for number in range(1, 77)), *rows],
        lambda header, rows: [",".join(map(str, range(76))), *rows],
        lambda header, rows: ["Trial 4" + "," * 75, "," * 75, *rows, "," * 75],
        lambda header, rows: [header, *rows[:50], "Paused by the user,at,14:20", *rows[50:]],
    ],
    ids=["numbered", "unnamed last", "unnamed time", "units", "R", "pandas", "title", "remark"],
)
def test_untidy_headers(opened, change):
    header, *rows = LAYOUTS["seconds.csv"].splitlines()
    assert_reads(opened("\n".join(change(header, rows)) + "\n"))


@pytest.mark.parametrize(("form", "separator"), [("({}, {}, {})", ","), ("{},{},{}", ";"), ("{} {} {}", "  ")])
def test_positions_as_vectors(opened, form, separator):
    rows = (separator.join(form.format(*text_of(joint)) for joint in pose) for pose in JOINTS)
    assert_reads(opened("\n".join([separator.join(NAMES), *rows]), fps=30))


@pytest.mark.parametrize("form", ["({},Tracked,{},277.9,209.2)", "{},{}"])
def test_joints_named_in_each_row(opened, form):
    cells = (
        [form.format(NAMES[joint], ",".join(text_of(pose[joint]))) for joint in reversed(Joint)] for pose in JOINTS
    )
    assert_reads(opened("".join(f"{s},3,{','.join(row)}\n" for s, row in zip(SECONDS, cells, strict=True))))


@pytest.mark.parametrize("separator", [", ", ",\t", ", \t", "; ", " ", "|"])
def test_separators(opened, separator):
    assert_reads(opened(named(JOINTS, stamps=SECONDS, separator=separator)))
    assert_reads(opened(plain(JOINTS, SECONDS, 2, separator, end=separator)))


def test_a_clock_of_whole_seconds(opened, caplog):
    assert_reads(opened(named(JOINTS, stamps=[f"09:15:{(frame + 20) // 30:02}" for frame in range(100)])))
    assert "share a time stamp" in caplog.text


def test_frames_written_twice_count_once(opened):
    assert_reads(opened(named(JOINTS.repeat(3, axis=0), stamps=SECONDS.repeat(3))))


def test_the_finest_clock_is_used(opened):
    text = named(JOINTS, stamps=[f"09:15:{int(s):02}" for s in SECONDS])
    assert_reads(
        opened(with_columns(text, "Frame,Elapsed", [f"{n},{n * 50}" for n in range(100)])), JOINTS, SECONDS * 1.5
    )


@pytest.mark.parametrize(
    "text",
    [
        named(JOINTS),
        named(JOINTS, stamps=range(100), time="Frame"),
        named(JOINTS, stamps=['"1,594038E+12"'] * 100),
        plain(JOINTS, range(1, 101)),
    ],
    ids=["none", "frame numbers", "rounded away", "numbered rows"],
)
def test_a_rate_is_never_guessed(opened, text):
    with pytest.raises(MissingHintError, match="--fps"):
        opened(text).details()
    assert_reads(opened(text, fps=15), times_s=2 * SECONDS)
    assert_reads(opened(f"Software: ours,Frame rate: 15\n{text}"), times_s=2 * SECONDS)


def test_a_files_own_times_beat_the_rate_given(opened, caplog):
    assert_reads(opened(LAYOUTS["seconds.csv"], fps=15))
    assert "its own times" in caplog.text


def test_units_and_axes_that_cannot_be_told(opened):
    text = named(JOINTS * np.float32([-10, 10, 10]), stamps=SECONDS, order=[0, 1, 2, 3, 4, 8, 20])
    with pytest.raises(MissingHintError, match="--length-unit"):
        all_frames(opened(text))
    with pytest.raises(MissingHintError, match="--axes=-x,y,z"):
        all_frames(opened(text, length_unit="dm"))
    joints = followed_joints(all_frames(opened(text, length_unit="dm", axes="-x,y,z")))
    np.testing.assert_allclose(joints[:, :5], JOINTS[:, :5], atol=1e-6)


@pytest.mark.parametrize(
    "lacking", [[0, 1, 2, 20], [7, 11, 21, 22, 23, 24], [6, 10], [0, 1, 12, 16, 20, *LEG_JOINTS]], ids=str
)
def test_lacking_joints_are_derived(opened, real_data, lacking):
    real = followed_joints(all_frames(find_one_recording(real_data / "other-formats/laban-wavehand.csv")))
    text = named(real, order=[joint for joint in Joint if joint not in lacking])
    errors_m = np.median(np.linalg.norm(followed_joints(all_frames(opened(text, fps=30))) - real, axis=2), axis=0)
    is_missing = np.isnan(errors_m)
    assert errors_m[~is_missing].max() < 0.06
    assert not is_missing[1:12].any()


def test_kinect_v1s_spine_is_rebuilt(opened):
    v1 = JOINTS[:, :20].copy()
    v1[:, 0] += np.float32([0, 0.08, 0])
    v1[:, 1] = v1[:, 0] + np.float32([0, 0.06, 0.05])
    for text in (
        named(v1, stamps=SECONDS, order=range(20), names=V1_NAMES),
        plain(v1, SECONDS),
        row_per_joint(v1, SECONDS, V1_NAMES),
    ):
        joints = followed_joints(all_frames(opened(text)))
        np.testing.assert_array_equal(joints[:, 2:20], JOINTS[:, 2:20])
        assert np.abs(joints - JOINTS)[:, [0, 1, 20]].max() < 0.06


@pytest.mark.parametrize(("column", "ids"), [("TrackingId", (2**56 + 1, 2**56 + 2)), ("Body", (0, 3)), ("x", (7, 7))])
@pytest.mark.parametrize("lag_s", [0, 0.0004])
def test_a_row_for_each_of_two_bodies(opened, column, ids, lag_s):
    order = [(frame, body) for frame in range(100) for body in ((1, 0) if frame % 3 else (0, 1))]
    stamps = SECONDS.repeat(2) + np.tile([0, lag_s], 100)
    text = named([(JOINTS, BYSTANDER)[body][frame] for frame, body in order], stamps=stamps)
    recording = opened(with_columns(text, column, [ids[body] for _, body in order]))
    assert_reads(recording)
    assert (np.count_nonzero(all_frames(recording)["tracking_ids"], axis=1) == 2).all()


def test_two_bodies_side_by_side(opened):
    header, *rows = named(JOINTS, "Body2_{}{}".format).splitlines()
    assert_reads(opened(with_columns(named(BYSTANDER, "Body1_{}{}".format, SECONDS), header, rows)))


def test_a_late_bystander_without_ids_is_not_followed(opened):
    joints = acted() + np.float32([0.6, 0, 0])
    rows = [(frame, pose) for frame in range(600) for pose in [joints[frame] - np.float32([0.6, 0, 0])] * (frame > 550)]
    rows = sorted([*rows, *enumerate(joints)], key=lambda row: row[0])
    text = named([pose for _, pose in rows], stamps=[frame / 30 for frame, _ in rows])
    assert_reads(opened(text), joints, np.arange(600) / 30)


def test_ntu_with_empty_frames_a_chair_and_changing_order(opened):
    chair = JOINTS[0] * np.float32(0.4) + np.float32([0, 0, 2])
    pairs = [[(5, chair), (9, pose)][:: 1 if frame % 2 else -1] for frame, pose in enumerate(JOINTS)]
    text = ntu([{}, {}, *map(dict, pairs)])
    frames = all_frames(opened(text, "S001.skeleton"))
    assert frames["followed"][:2].tolist() == [NOBODY] * 2
    np.testing.assert_array_equal(followed_joints(frames)[2:], JOINTS)
    assert opened(text[:-300], "cut.skeleton").frame_count() == 101
    with pytest.raises(InputError, match="line 7: expected 12 values, but found 11"):
        all_frames(opened(text.replace(" 277.4", "", 1), "bad.skeleton"))


def test_rows_with_nobody_a_second_header_and_a_cut_row(opened):
    header, *rows = LAYOUTS["seconds.csv"].splitlines()
    rows[40] = f"{SECONDS[40]},"
    rows.insert(60, header)
    joints = JOINTS.copy()
    joints[40] = np.nan
    assert_reads(opened("\n".join([header, *rows])[:-100]), joints[:-1], SECONDS[:-1])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda cells: ["soon", *cells[1:]], "value 1 should be a time"),
        (lambda cells: [*cells[:5], "oops", *cells[6:]], "value 6 should be a number"),
        (lambda cells: cells[:-1], "expected 76 values, but found 75"),
        (lambda cells: [*cells, "1"], "expected 76 values, but found 77"),
    ],
)
def test_a_bad_row_is_named(opened, change, problem):
    lines = LAYOUTS["seconds.csv"].splitlines()
    lines[80] = ",".join(change(lines[80].split(",")))
    recording = opened("\n".join(lines))
    with pytest.raises(InputError, match=f"line 81: {problem}"):
        all_frames(recording)


def test_other_tables_are_no_skeletons(tmp_path, caplog):
    random = np.random.default_rng(2)
    for width in (60, 61, 75, 76, 80, 100, 101, 175):
        noise = random.normal(size=(50, width))
        for kind, table in enumerate((noise, noise.cumsum(axis=1), noise / 100 + random.uniform(size=width))):
            (tmp_path / f"{width}-{kind}.csv").write_text("".join(",".join(text_of(row)) + "\n" for row in table))
    (tmp_path / "trials.csv").write_text(row_per_joint(random.normal(size=(9, 25, 3)), range(9), range(25)))
    (tmp_path / "speeds.csv").write_text(named(np.diff(JOINTS, axis=0)))
    (tmp_path / "headset.csv").write_text(named(JOINTS, order=[3, 7, 11]))
    (tmp_path / "counts.txt").write_text("3\n1\n4\n1\n5\n")
    (tmp_path / "take.csv").write_text(LAYOUTS["25x4.csv"])
    assert [recording.name for recording in find_recordings([tmp_path])] == ["take"]
    assert "speeds.csv names joints, but" in caplog.text
    with pytest.raises(InputError, match="too few joints"):
        find_recordings([tmp_path / "headset.csv"])


def test_layouts_in_a_zip(tmp_path):
    (folder := tmp_path / "takes").mkdir()
    for name in ("ticks.csv", "S001.skeleton", "long.csv"):
        (folder / name).write_text(LAYOUTS[name], encoding="utf-16")
    recordings = find_recordings([tmp_path / shutil.make_archive(folder, "zip", folder)])
    assert [recording.name for recording in recordings] == ["long", "S001", "ticks"]
    for recording in recordings:
        assert_reads(recording)
