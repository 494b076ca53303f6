"""What is typed, or piped, into a recording without a window."""

import io
import json
import os
import sys
import threading

import numpy as np
import pytest

from app.commands.common.terminal import Terminal
from app.live.monitor import Monitor
from recorder.data.frames import followed_joints
from recorder.formats.discovery import find_one_recording
from tests.app.test_recording import HandFedSensor, fill_the_disk
from tests.support import acted, all_frames, read_csv, wait_for

LATIN_1 = "Zoë".encode("latin-1")
AS_PYTHON_GIVES_IT = LATIN_1.decode(errors="surrogateescape")


def test_continue_goes_on_in_another_file_without_losing_a_frame(model, tmp_path, monkeypatch, capsys):
    monitor, first, second = Monitor(HandFedSensor(), model), tmp_path / "a.smglive", tmp_path / "b c.smglive"
    reading, writing = os.pipe()

    def experimenter():
        try:
            monitor.source.feed(0, 100)
            wait_for(lambda: monitor.run.writer.frames_saved == 100)
            fill_the_disk(monitor.run.writer)
            monitor.source.feed(100, 200)
            wait_for(lambda: monitor.has_failed)
            os.write(writing, f"/continue {first}\n/continue {second}\n".encode() + LATIN_1 + b"\n")
            wait_for(lambda: monitor.run.details.markers)
            monitor.source.feed(200, 300)
        finally:
            os.write(writing, b"/quit\n")
            os.close(writing)

    with os.fdopen(reading) as keyboard:
        monkeypatch.setattr(sys, "stdin", keyboard)
        threading.Thread(target=experimenter).start()
        Terminal(monitor).run(lambda: monitor.record(first, "P1"))
        wait_for(lambda: all(thread.name != "keyboard" for thread in threading.enumerate()))
    before, after = find_one_recording(first), find_one_recording(second)
    frames = np.concatenate([all_frames(before), all_frames(after)])
    np.testing.assert_array_equal(followed_joints(frames), acted()[:300])
    assert after.details().participant == "P1"
    assert [marker.text for marker in after.details().markers] == ["Zoë"]
    assert "never overwritten" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has file names that are not Unicode")
def test_latin_1_in_options_and_file_names_is_kept_as_it_was_meant(smglive, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    text, record = AS_PYTHON_GIVES_IT, ("live", "--headless", "--speed", 0, "--seconds", 45)
    first, second = tmp_path / text / f"{text}.smglive", tmp_path / "b.smglive"
    assert smglive(*record, "--source", "demo", "--record", first, "--participant", text, "--notes", text).code == 0
    assert smglive(*record, "--source", first, "--record", second, "--participant", text, "--baseline", first).code == 0
    info = smglive("info", first, "--json").json
    assert (info["name"], info["participant"], info["notes"]) == ("Zoë",) * 3
    assert find_one_recording(second).details().earlier_baseline.recording == "Zoë"
    assert smglive("analyze", first, "--out", tmp_path / "out").code == 0
    assert read_csv(tmp_path / "out/summary.csv")[0]["participant"] == "Zoë"
    assert json.loads((tmp_path / "out/run.json").read_text())["inputs"][0]["origin"] == str(
        tmp_path / "Zoë/Zoë.smglive"
    )
