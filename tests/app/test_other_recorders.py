import numpy as np
import pytest
from typer.main import get_command

from app.cli import cli
from recorder.data.details import Kind
from recorder.data.frames import NOBODY, followed_joints, one_person_frames
from recorder.formats.discovery import find_one_recording, find_recordings
from tests.app.sessions import save
from tests.recorder.layouts import named
from tests.support import acted, all_frames, assert_same_frames, read_csv


def test_every_command_that_reads_recordings_takes_the_hints():
    def commands(group):
        for command in group.commands.values():
            if command.name in ("study", "doctor"):
                continue  # They edit sessions or try a device, and read no skeleton file.
            yield from commands(command) if hasattr(command, "commands") else [command]

    options = [(command.name, {one.name for one in command.params}) for command in commands(get_command(cli))]
    reading = [(name, names) for name, names in options if names & {"path", "paths", "source"}]
    assert {"live", "analyze", "info", "export", "train"} <= dict(reading).keys()
    assert [name for name, names in reading if not {"fps", "length_unit", "axes"} <= names] == []


def test_the_rate_is_asked_for_and_holds_for_one_command(smglive, tmp_path):
    (path := tmp_path / "take.csv").write_text(named(acted()[:60]))
    assert smglive("info", path, "--fps", 15, "--json").json["duration_s"] == 4
    outcome = smglive("info", path)
    assert outcome.code == 1
    assert "--fps=30" in outcome.err


@pytest.mark.parametrize("option", ["--fps=0", "--fps=nan", "--length-unit=yd", "--axes=x,x,z"])
def test_a_bad_hint_is_refused(smglive, sample, option):
    outcome = smglive("info", sample, option)
    assert outcome.code == 1
    assert "should" in outcome.err


@pytest.fixture
def exported(smglive, tmp_path):
    """A rehearsal with lost frames and an absence, and its results beside it."""
    frames = one_person_frames(acted() * np.float32(1.0123), 30)
    frames["joints"][300:310] = np.nan
    frames["joint_states"][300:310] = frames["tracking_ids"][300:310] = 0
    frames["followed"][300:310] = NOBODY
    (folder := tmp_path / "study").mkdir()
    save(folder / "P1.smglive", np.delete(frames, [20, 21, 530]), kind=Kind.REHEARSAL, fps=30)
    assert smglive("export", folder, "--format", "csv", "--out", folder).code == 0
    return folder


def test_our_own_joints_read_as_their_session(smglive, exported, tmp_path):
    session, joints = (find_one_recording(exported / name) for name in ("P1.smglive", "P1.joints.csv"))
    assert joints.name == "P1"
    assert joints.details().kind == Kind.REHEARSAL
    assert_same_frames(all_frames(joints), all_frames(session), ("number", "time_s", "joint_states"))
    np.testing.assert_array_equal(*(followed_joints(all_frames(one)) for one in (joints, session)))
    out = tmp_path / "out"
    assert "counts once" in smglive("analyze", session.origin, joints.origin, "--out", out).err
    assert smglive("analyze", joints.origin, "--out", out / "alone").code == 0
    assert len(read_csv(out / "summary.csv")) == 1
    assert len(events := read_csv(out / "P1.events.csv")) >= 3
    assert read_csv(out / "alone/P1.events.csv") == events


def test_results_beside_their_session_are_no_recordings(exported, tmp_path, caplog):
    assert [recording.origin for recording in find_recordings([exported])] == [str(exported / "P1.smglive")]
    assert not caplog.text
    (exported / "P1.smglive").rename(exported / "renamed.smglive")
    assert [recording.name for recording in find_recordings([exported])] == ["renamed"]
    (exported / "renamed.smglive").rename(tmp_path / "P1.smglive")
    assert [recording.origin for recording in find_recordings([exported])] == [str(exported / "P1.joints.csv")]
    assert len(find_recordings([exported, tmp_path / "P1.smglive"])) == 1
