import pytest

from recorder.data.details import Condition, Kind, Phase
from recorder.formats.discovery import find_one_recording
from tests.app.sessions import corrected, idle_frames, save, spread
from tests.support import read_csv


@pytest.fixture
def study(tmp_path):
    for seed, (name, kind) in enumerate((("natural", Kind.KINECT), ("shown", Kind.PROMPTED))):
        frames, phases = idle_frames(40, seed), (Phase("task", 0, 40, Condition.SES),)
        path = tmp_path / "study" / f"{name}.smglive"
        save(path, frames, corrected(spread(3, 0, 40), frames), kind=kind, phases=phases)
    return tmp_path / "study"


@pytest.mark.parametrize("command", [("export", "--format", "summary"), ("analyze",)])
def test_a_prompted_session_is_in_no_study_table(smglive, study, tmp_path, command):
    outcome = smglive(*command, study, "--out", tmp_path / "out")
    assert "Not counted, as their gestures were prompted: shown." in outcome.err
    assert [row["recording"] for row in read_csv(tmp_path / "out" / "summary.csv")] == ["natural"]


def test_it_is_in_no_statistics_or_stress_episodes_but_is_scored(smglive, study):
    assert "no labelled recording" in smglive("stats", study / "shown.smglive").err
    assert "no episode" in smglive("stress", "evaluate", study / "shown.smglive").err
    assert smglive("evaluate", study / "shown.smglive", "--json").json["labelled"] == 3


def test_it_is_no_baseline(smglive, study, tmp_path):
    outcome = smglive("analyze", study / "natural.smglive", "--baseline", study / "shown.smglive", "--out", tmp_path)
    assert "can't be a baseline: its gestures were prompted" in outcome.err


def test_a_prompted_demo_keeps_both_marks_in_an_archive(smglive, tmp_path):
    frames = idle_frames(10)
    path = save(tmp_path / "a.smglive", frames, corrected(spread(1, 0, 10), frames), kind=Kind.PROMPTED_DEMO)
    assert smglive("export", path, "--format", "smg", "--out", tmp_path / "out").code == 0
    mark = find_one_recording(tmp_path / "out").details().kind.mark
    assert mark == "SIMULATED demo, not a real person; PROMPTED, not natural behaviour"
