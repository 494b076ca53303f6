import ctypes
import json
import sys
import threading
from unittest.mock import Mock

import numpy as np
import pytest

from app.live.monitor import Monitor
from app.live.sources import default_source
from recorder.data.details import Kind
from recorder.data.frames import empty_frames
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.live.kinect import source as source_module
from recorder.live.kinect.declarations import load_declarations, mended
from recorder.live.kinect.source import KinectSource, SensorClock
from recorder.live.sources import SourceState
from recorder.session.reader import Session
from tests.recorder.kinect.fake_dll import (
    TICKS_PER_FRAME,
    Pause,
    Shot,
    facing_away,
    pausing_at_start,
    plug_in,
    restarting,
    simulated,
    updating_firmware,
    with_chair,
)
from tests.support import acted, all_frames, wait_for

HUGE_ID = 2**63 + 12345


def shots(numbers, slot=2, tracking_id=7):
    return [Shot(10**9 + n * TICKS_PER_FRAME, {slot: (tracking_id, acted()[n])}) for n in numbers]


@pytest.fixture(autouse=True)
def fresh_declarations():
    load_declarations.cache_clear()
    yield
    load_declarations.cache_clear()


@pytest.fixture
def capture(monkeypatch):
    """Play a script through our source. Gives the frames, the source and the states that it passed through."""

    def run(script):
        kinect, source, stop = plug_in(script, monkeypatch), KinectSource(), threading.Event()
        frames, states = [empty_frames(0)], []

        def has_finished():
            if source.state not in states[-1:]:
                states.append(source.state)
            return kinect.finished.is_set()

        thread = threading.Thread(target=lambda: frames.extend(source.frames(stop)))
        thread.start()
        wait_for(has_finished)
        stop.set()
        thread.join()
        assert kinect.is_tidy
        assert kinect.threads == {thread.ident}
        source.openings = kinect.openings
        return np.concatenate(frames), source, states

    return run


def test_everything_the_sensor_gives_is_kept(capture):
    bodies = {slot: (HUGE_ID + slot, acted()[slot]) for slot in range(6)}
    frames, _, _ = capture([Shot(500, bodies), Shot(500 + TICKS_PER_FRAME, {}, floor=(0, 0, 0, 0))])
    first, second = frames
    assert first["tracking_ids"].tolist() == [HUGE_ID + slot for slot in range(6)]
    np.testing.assert_array_equal(first["joints"], acted()[:6])
    assert first["joint_states"][3].tolist() == [2] * 24 + [1]
    assert first["orientations"][5, 8].tolist() == pytest.approx([0.1, 0.2, 0.3, 0.25])
    assert first["hand_states"][0].tolist() == [2, 4]
    assert first["floor"].tolist() == pytest.approx([0, 1, 0, 0.9])
    assert first["sensor_ticks"] == 500
    assert first["time_s"] == 0
    assert second["time_s"] == pytest.approx(0.0333333)
    assert first["utc_ns"] > 1.7e18
    assert np.isnan(second["floor"]).all()
    assert not second["tracking_ids"].any()


def test_a_late_sensor_is_waited_for_and_a_replug_leaves_a_gap(capture):
    script = [Pause(0.6, False), Pause(0.6, True), *shots(range(5)), Pause(0.8, False), *shots(range(5))]
    frames, source, states = capture(script)
    assert states[states.index(SourceState.NO_SENSOR) :][:4] == [
        SourceState.NO_SENSOR,
        SourceState.NO_FRAMES,
        SourceState.FLOWING,
        SourceState.NO_SENSOR,
    ]
    assert frames["number"].tolist() == list(range(1, 11))
    steps = np.diff(frames["time_s"])
    assert steps[4] >= 0.75
    assert np.delete(steps, 4) == pytest.approx(1 / 30, abs=1e-6)
    assert source.dropped == round(steps[4] * 30) - 1


def test_failed_and_missed_frames_are_counted_once_and_never_made_up(capture):
    script = shots([0, 1, 2, 3, 3, 6])
    script[1].acquirable = False
    frames, source, _ = capture(script)
    np.testing.assert_array_equal(frames["joints"][:, 2], acted()[[0, 2, 3, 6]])
    assert source.dropped == 3
    assert source.repeats == 1
    assert source.last_error == "COM error 0x8000000a"


def test_one_failed_event_costs_one_frame_and_the_sensor_stays_open(capture):
    script = shots(range(6))
    script[2].has_event_data = False
    frames, source, _ = capture(script)
    np.testing.assert_array_equal(frames["joints"][:, 2], acted()[[0, 1, 3, 4, 5]])
    assert source.dropped == 1
    assert source.openings == 1


def test_at_half_the_rate_only_the_missing_frames_count_as_dropped(capture):
    script = simulated(acted()[:40], fps=15)
    frames, source, _ = capture(script[:7] + script[8:])
    assert len(frames) == 19
    assert source.dropped == 1


def test_a_chair_and_a_turned_back_are_recorded_as_the_sensor_gave_them(capture):
    frames, _, _ = capture(with_chair(simulated(facing_away(acted()[:6])), lead=2))
    assert frames["tracking_ids"][:, [0, 5]].tolist() == [[0, 99]] * 2 + [[1, 99]] * 4
    assert (frames["joints"][2:, 0, 4, 0] < frames["joints"][2:, 0, 8, 0]).all()  # Left is still at the smaller X.


def test_impossible_joints_are_missing(capture):
    joints = acted()[0].copy()
    joints[3, 0], joints[7, 1], joints[11, 2] = np.nan, np.inf, 0
    frames, _, _ = capture([Shot(1, {0: (1, joints)})])
    assert np.flatnonzero(np.isnan(frames["joints"][0, 0]).all(axis=1)).tolist() == [3, 7, 11]
    assert frames["joint_states"][0, 0, [3, 7, 11]].tolist() == [0, 0, 0]


def test_a_silent_sensor_is_opened_again_without_leaks(capture, monkeypatch):
    monkeypatch.setattr(source_module, "_REOPEN_AFTER_S", 0.3)
    frames, _, _ = capture([*shots([0]), Pause(1.2, True), *shots([36, 37])])
    assert len(frames) == 3


@pytest.mark.parametrize(
    ("ticks", "host_s", "step_s"), [(10**7 + 400_000, 5.2, 0.04), (5, 7.0, 2.0), (10**12, 5.04, 0.04), (5, 5.0, 1 / 30)]
)
def test_time_follows_the_sensor_unless_its_clock_steps_back_or_jumps(ticks, host_s, step_s):
    clock = SensorClock()
    clock.advance(10**7, 5.0)
    assert clock.advance(ticks, host_s) == pytest.approx(step_s)


def test_a_recording_follows_the_person_across_slots(monkeypatch, model, tmp_path):
    nobody = Shot(10**9 + 40 * TICKS_PER_FRAME)
    kinect = plug_in([*shots(range(20), 1, HUGE_ID), *shots(range(20, 40), 4, HUGE_ID), nobody, nobody], monkeypatch)
    monitor = Monitor(default_source(), model)
    monitor.record(tmp_path / "a.smglive")
    monitor.start()
    wait_for(kinect.finished.is_set)
    state = monitor.snapshot().status
    monitor.stop()
    session = Session(File(tmp_path / "a.smglive"))
    frames = all_frames(session)
    assert frames["followed"].tolist() == [1] * 20 + [4] * 20 + [-1]
    assert frames["tracking_ids"][25, 4] == HUGE_ID
    assert session.details().kind == Kind.KINECT
    assert state in ("Nobody in view", "No frames")
    assert kinect.is_tidy


STEADY = simulated(acted()[:200])


@pytest.mark.parametrize(
    ("script", "seconds", "verdicts", "words"),
    [
        (STEADY, 0.5, [True, True, True], "someone is in view"),
        (pausing_at_start(STEADY, 1.0), 2.5, [True, True, True], "someone is in view"),
        ([Shot(n * TICKS_PER_FRAME) for n in range(60)], 0.5, [True, True, False], "Nobody in view"),
        (simulated(acted()[:90], fps=15), 0.7, [True, False, True], "light the room"),
        (STEADY[:35], 2.2, [True, False, True], "stopped after 1 s"),
        (restarting(STEADY, every=45, seconds=0.7), 2.7, [True, False, True], "restarted at 1 s"),
        ([Pause(2, True)], 0.5, [True, False, None], "2.2.1811"),
        (updating_firmware([], 2), 0.5, [False, None, None], "firmware"),
    ],
    ids=["well", "pause at start", "nobody in view", "15 fps", "dies", "restarts", "no frames", "no sensor"],
)
def test_the_doctor_tells_the_faults_apart(monkeypatch, smglive, script, seconds, verdicts, words):
    # A shot is held until it is taken, so that a busy computer drops none.
    plug_in(script, monkeypatch, paced=True, patient=True)
    monkeypatch.setattr("app.live.doctor.qt_problem", str)
    outcome = smglive("doctor", "--json", "--seconds", seconds)
    checks = json.loads(outcome.out)["checks"]
    assert [check["name"] for check in checks] == ["python", "qt", "model", "runtime", "sensor", "frames", "body"]
    assert [check["ok"] for check in checks] == [True, True, True, True, *verdicts]
    assert all(check["mend"] for check in checks if check["ok"] is False)
    assert words in outcome.out


def test_without_the_runtime_it_is_named_and_only_the_default_becomes_the_demo(monkeypatch, smglive):
    plug_in([], monkeypatch)
    monkeypatch.setattr(ctypes, "WinDLL", Mock(side_effect=FileNotFoundError("Kinect20")))
    outcome = smglive("live", "--headless")
    assert outcome.code == 1
    assert "Kinect for Windows Runtime 2.0" in outcome.err
    assert default_source().kind == Kind.DEMO


@pytest.mark.skipif(sys.platform == "win32", reason="about other systems")
def test_off_windows_it_says_what_is_needed():
    with pytest.raises(InputError, match="needs Windows"):
        KinectSource()


def test_another_version_of_pykinect2_is_refused():
    with pytest.raises(InputError, match=r"not pykinect2 0\.1\.0"):
        mended("INT_PTR = c_int")
