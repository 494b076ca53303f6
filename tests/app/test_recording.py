"""Recording, whatever the pipeline, the disk or the process does."""

import threading
from contextlib import suppress
from dataclasses import replace
from itertools import count
from queue import Empty, SimpleQueue
from unittest.mock import Mock

import numpy as np
import pytest

from app.live.monitor import Monitor
from app.live.sources import replay_monitor
from models.analysis import analyse, with_labels
from models.pipeline import Pipeline
from models.stress.baseline import StressOptions
from recorder.data.copies.identity import fingerprint_of
from recorder.data.details import EarlierBaseline, Marker, Phase, Purpose
from recorder.data.frames import followed_joints
from recorder.data.sensor import KINECT_SENSOR
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from recorder.live.sources import Source, SourceState
from tests.support import ROUTINE, acted, acted_frames, all_frames, posix_only, read_csv, wait_for


class HandFedSensor(Source):
    name, sensor, purpose, fps, state = "test", KINECT_SENSOR, Purpose.REAL, 30.0, SourceState.FLOWING

    def __init__(self):
        self.blocks = SimpleQueue()

    def frames(self, stop):
        while not stop.is_set():
            with suppress(Empty):
                block, delivered = self.blocks.get(timeout=0.01)
                yield block
                delivered.set()

    def feed(self, start, stop):
        self.blocks.put((acted_frames()[start:stop], delivered := threading.Event()))
        assert delivered.wait(30)


@pytest.fixture
def start(model):
    monitors = []

    def started(**options):
        monitors.append(Monitor(HandFedSensor(), model, **options))
        monitors[-1].start()
        return monitors[-1]

    yield started
    for monitor in monitors:
        monitor.stop()


def replayed(path, model):
    monitor = replay_monitor(find_one_recording(path), model, StressOptions(), 0)
    monitor.start()
    wait_for(lambda: monitor.has_ended)
    monitor.stop()
    return monitor.snapshot().run.labels


def test_a_recording_begun_mid_gesture_replays_exactly_as_it_was_shown(start, model, tmp_path):
    monitor, path = start(), tmp_path / "a.smglive"
    monitor.source.feed(0, 85)
    monitor.record(path, "P1")
    run = monitor.run
    monitor.source.feed(85, 146)
    monitor.set_phase("baseline")
    monitor.source.feed(146, 236)
    monitor.mark("bell")
    monitor.set_phase("task")
    monitor.source.feed(236, 490)
    monitor.stop_recording()
    monitor.source.feed(490, 600)
    monitor.stop()

    session = find_one_recording(path)
    frames, details = all_frames(session), session.details()
    np.testing.assert_array_equal(followed_joints(frames), acted()[85:490])
    assert frames["number"][0] == 1
    assert frames["time_s"][0] == 0
    assert details.participant == "P1"
    assert details.markers == (Marker(pytest.approx(5), "bell"),)
    assert details.phases == (
        Phase("baseline", pytest.approx(2), pytest.approx(5)),
        Phase("task", pytest.approx(5), pytest.approx(404 / 30)),
    )
    assert [event.label for event in run.labels.events] == [label for label, _, _ in ROUTINE]
    replay, analysis = replayed(path, model), analyse(session, model)
    assert session.measures() == replace(analysis.observed.as_measures(), fingerprint=fingerprint_of([frames]))
    assert run.labels.events == session.effective_labels().events == replay.events == analysis.labels.events
    assert (
        run.labels.readings
        == replay.readings
        == tuple(analysis.readings)
        == tuple(with_labels(session, session.effective_labels(), model).readings)
    )


@pytest.mark.parametrize("failing_calls", [{2}, set(range(2, 99))], ids=["once", "for good"])
def test_an_exception_in_the_pipeline_costs_no_frame(start, model, tmp_path, monkeypatch, failing_calls):
    monitor, calls, push = start(), count(), Pipeline.push
    monitor.record(tmp_path / "a.smglive")
    with monkeypatch.context() as patch:
        patch.setattr(Pipeline, "push", lambda *arguments: 1 / 0 if next(calls) in failing_calls else push(*arguments))
        for first in range(0, 600, 50):
            monitor.source.feed(first, first + 50)
            wait_for(
                lambda first=first: (
                    monitor.run.labels.labelled_frame == first + 50 or monitor.pipeline_thread.has_given_up
                )
            )
        monitor.stop()
    assert "ZeroDivisionError" in monitor.new_problems()[0]
    np.testing.assert_array_equal(followed_joints(all_frames(find_one_recording(tmp_path))), acted())
    assert len(monitor.run.labels.events) == (3 if len(failing_calls) == 1 else 0)
    assert replayed(tmp_path, model).events == monitor.run.labels.events
    assert find_one_recording(tmp_path).effective_labels() is None  # So that an export labels it afresh.
    assert find_one_recording(tmp_path).measures() is None


def test_a_stalled_pipeline_costs_no_frame_and_the_replay_skips_what_it_skipped(start, model, tmp_path, monkeypatch):
    monitor, released, push = start(ring_frames=200), threading.Event(), Pipeline.push
    monitor.record(tmp_path / "a.smglive")
    monkeypatch.setattr(Pipeline, "push", lambda *arguments: released.wait() and push(*arguments))
    for first in range(0, 600, 150):
        monitor.source.feed(first, first + 150)
        wait_for(lambda first=first: monitor.run.writer.frames_saved == first + 150)
    released.set()
    monitor.stop()
    assert monitor.snapshot().unlabelled == 250
    assert monitor.snapshot().dropped == 0
    assert find_one_recording(tmp_path).frame_count() == 600
    assert [event.label for event in monitor.run.labels.events] == ["touch_hair", "fold_arms"]
    assert replayed(tmp_path, model).events == monitor.run.labels.events


def test_a_snapshot_stays_as_it_was_while_the_recording_goes_on(start, tmp_path):
    monitor = start()
    monitor.record(tmp_path / "a.smglive")
    monitor.source.feed(0, 10)
    early = monitor.snapshot()
    monitor.mark("bell")
    monitor.source.feed(10, 600)
    monitor.stop()
    late = monitor.snapshot()
    assert early.newest["number"].tolist() == [10]
    assert early.run.labels.events == ()
    assert early.run.details.markers == ()
    assert not early.run.file.has_finished
    assert len(late.run.labels.events) == len(ROUTINE)
    assert late.run.file.frames_saved == 600


def test_a_source_gives_its_own_advice(model):
    source = HandFedSensor()
    source.state, source.advice = SourceState.NO_SENSOR, {SourceState.NO_SENSOR: "Open the lens cap."}
    assert Monitor(source, model).snapshot().advice == "Open the lens cap."


def fill_the_disk(writer):
    """SQLite then fails exactly as it does on a full disk."""
    writer._changes.put(lambda: writer._database.execute("PRAGMA max_page_count = 1").fetchall())
    wait_for(writer._changes.empty)


@pytest.mark.parametrize("fault", ["full", pytest.param("gone", marks=posix_only)])
def test_when_the_disk_fails_the_rest_goes_on_in_another_file(start, model, tmp_path, monkeypatch, fault):
    monitor, first, second = start(), tmp_path / "disk/a.smglive", tmp_path / "b.smglive"
    monitor.record(first, "P1")
    monitor.source.feed(0, 150)
    monitor.set_phase("task")
    wait_for(lambda: monitor.run.writer.frames_saved == 150)
    if fault == "full":
        fill_the_disk(monitor.run.writer)
    else:
        with monkeypatch.context() as patch:
            patch.setattr("recorder.session.writer.create", Mock(side_effect=InputError("no such disk")))
            first = first.parent.rename(tmp_path / "unplugged")
            wait_for(lambda: monitor.run.writer.failure)
    monitor.source.feed(150, 300)
    wait_for(lambda: monitor.run.writer.failure)
    (problem,) = monitor.new_problems()
    assert problem.startswith("RECORDING HAS STOPPED")
    assert fault in problem
    monitor.source.feed(300, 400)
    monitor.record(second)
    monitor.source.feed(400, 600)
    monitor.stop()
    before, after = find_one_recording(first), find_one_recording(second)
    np.testing.assert_array_equal(followed_joints(np.concatenate([all_frames(before), all_frames(after)])), acted())
    assert after.details().participant == "P1"
    assert after.details().phases == (Phase("task", 0, pytest.approx(449 / 30)),)
    assert replayed(second, model).events == after.effective_labels().events != ()


@pytest.mark.parametrize("earlier", [None, (5, 1, 100, 100)])
def test_a_rescued_recording_keeps_the_finished_baseline(start, model, tmp_path, earlier):
    before = earlier and EarlierBaseline("before", "P1", model.hash, *earlier)
    monitor = start(options=StressOptions(earlier_baseline=before))
    monitor.record(tmp_path / "a.smglive", "P1")
    monitor.source.feed(0, 1)
    monitor.set_phase("baseline")
    monitor.source.feed(1, 301)
    monitor.set_phase("task")
    monitor.source.feed(301, 350)
    wait_for(lambda: monitor.run.writer.frames_saved == monitor.run.labels.labelled_frame == 350)
    fill_the_disk(monitor.run.writer)
    monitor.source.feed(350, 500)
    wait_for(lambda: monitor.run.writer.failure)
    monitor.record(tmp_path / "b.smglive")
    monitor.source.feed(500, 600)
    monitor.stop()
    kept = find_one_recording(tmp_path / "b.smglive").details().earlier_baseline
    # The baseline's ten seconds hold the hair touch and the leg movement.
    expected = np.add((1, 1, 10, 10), earlier or 0)
    assert (kept.upper_body, kept.legs, kept.observed_s, kept.legs_observed_s) == pytest.approx(expected)
    assert monitor.run.labels.readings[-1].estimate.baseline_s == pytest.approx(expected[2])


def test_a_rehearsal_is_marked_wherever_it_appears(smglive, sample, tmp_path):
    path = tmp_path / "a.smglive"
    assert (
        "REHEARSAL"
        in smglive("live", "--source", sample, "--record", path, "--headless", "--speed", 0, "--baseline", "0:8").err
    )
    info = smglive("info", path, "--json").json
    assert info["kind"] == "rehearsal"
    assert info["frames"] == 600
    assert info["phases"][0]["name"] == "baseline"
    assert "REHEARSAL" in smglive("replay", path, "--headless", "--speed", 0).err
    assert "REHEARSAL" in smglive("analyze", path, "--out", tmp_path / "out").err
    rows = read_csv(tmp_path / "out/summary.csv")
    assert [(row["kind"], row["phase"]) for row in rows] == [
        ("rehearsal", "baseline"),
        ("rehearsal", "outside baseline"),
    ]
    assert read_csv(tmp_path / "out/a.events.csv")[0]["start_utc"].endswith("Z")
    smglive("export", path, "--format", "smg", "--out", tmp_path / "smg")
    assert smglive("info", tmp_path / "smg", "--json").json["kind"] == "rehearsal"


def test_a_baseline_from_an_earlier_recording_is_saved_with_the_session(smglive, tmp_path):
    record = ("live", "--source", "demo", "--headless", "--speed", 0, "--seconds", 45, "--record")
    smglive(*record, tmp_path / "before.smglive", "--participant", "P1")
    smglive(*record, tmp_path / "after.smglive", "--participant", "p1", "--baseline", tmp_path / "before.smglive")
    assert "too short" in smglive("analyze", tmp_path / "after.smglive", "--out", tmp_path / "out").err
    assert read_csv(tmp_path / "out/summary.csv")[0]["compared_with"] == "this person's baseline"
    assert (
        "of participant P1, not P2"
        in smglive(
            *record, tmp_path / "c.smglive", "--participant", "P2", "--baseline", tmp_path / "before.smglive"
        ).err
    )
