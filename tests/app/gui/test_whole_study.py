"""From a rehearsal in the window to a model that has learned its correction."""

from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog, QInputDialog

from app.live.sources import open_source
from recorder.data.frames import followed_joints
from recorder.formats.discovery import find_one_recording
from tests.support import ROUTINE, acted, all_frames, assert_same_frames, read_csv, write_sample


@pytest.fixture(params=["simulated", "real Kinect"])
def rehearsal(request, tmp_path):
    if request.param == "simulated":
        routine = tuple((label, start + lap * 600, frames) for lap in range(3) for label, start, frames in ROUTINE[:3])
        return write_sample(tmp_path, joints=acted(routine, 1800), routine=None)
    return request.getfixturevalue("real_data") / "pku-native/skeleton/0160-M.txt"


@pytest.mark.usefixtures("small_batches")
def test_a_whole_study(user, rehearsal, tmp_path, monkeypatch, smglive):
    page = user.monitor_page
    user.window.watch_source(open_source(str(rehearsal), speed=12))
    QTest.keyClicks(page.participant, "P07")
    user.press("Ctrl+R")
    user.wait(lambda: page.monitor.capture.now_s() > 1)
    assert "RECORDING" in page.recording_banner.label.text()
    user.press("F6")
    user.wait(lambda: page.monitor.capture.now_s() > 20)
    page.phase_name.setText("speech")
    user.press("F7")
    user.press("F5")
    user.wait(lambda: page.monitor.capture.now_s() > 50)
    user.press("Ctrl+R")

    (path,) = user.window.settings.recent
    assert path.name[:4] == "P07_"
    assert path.stem[-10:] == "_rehearsal"
    page.monitor.writers[0].wait()
    user.open(path)
    raw, live = all_frames(find_one_recording(path)), user.review.labels.events
    monkeypatch.setattr(QInputDialog, "getItem", lambda *asked: (next(n for n in asked[3] if "turtle_neck" in n), True))
    user.timeline.setFocus()
    for keys in ("N", "L", "Right", "Right", "[", "N", "Del", "Ctrl+Z"):
        user.press(keys)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    user.press("Ctrl+E")
    user.settle()

    expected = [replace(live[0], label="turtle_neck"), replace(live[1], start_frame=live[1].start_frame + 2), *live[2:]]
    exported = read_csv(tmp_path / f"out/{path.stem}.events.csv")
    assert [(row["label"], int(row["start_frame"]), int(row["end_frame"])) for row in exported] == [
        (e.label, e.start_frame, e.end_frame) for e in expected
    ]
    summary = read_csv(tmp_path / "out/summary.csv")
    assert [(row["participant"], row["phase"], row["labels"]) for row in summary] == [
        ("P07", "baseline", "corrected"),
        ("P07", "speech", "corrected"),
    ]
    session = find_one_recording(path)
    assert session.label_sets()[0].events == live
    assert session.ground_truth().reviewed == user.review.labels.reviewed
    assert_same_frames(all_frames(session), raw)

    for keys in ("Ctrl+A", "R"):
        user.press(keys)
    user.settle()
    # Only the correction can teach this. The checkpoint is chosen on the same movements, a step to the side.
    routine = [(e.label, e.start_frame - 1, e.frame_count) for e in expected]
    aside = write_sample(tmp_path / "aside", joints=followed_joints(raw) + np.array([0.1, 0, 0]), routine=routine)
    smglive("train", path, "--from", "starter", "--validate", aside, "--epochs", 12, "--out", tmp_path / "model")
    for model, hits in (("starter", 0), (tmp_path / "model", 1)):
        assert smglive("evaluate", path, "--model", model, "--json").json["per_class"]["turtle_neck"]["hits"] == hits
