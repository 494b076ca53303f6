"""Record from the fake DLL with Windows Python and the real comtypes. Started by .ci/wine."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from app.cli import main
from recorder.files.paths import File
from recorder.live.kinect.declarations import load_declarations
from recorder.session.reader import Session
from tests.recorder.kinect.fake_dll import TICKS_PER_FRAME, Shot, plug_in
from tests.support import ROUTINE, acted, all_frames

FRAMES = 1000
TRACKING_ID = 2**63 + 1


def check():
    assert sys.platform == "win32"
    joints = acted(ROUTINE, FRAMES + 60)
    script = [Shot(n * TICKS_PER_FRAME, {n // 400: (TRACKING_ID, pose)}) for n, pose in enumerate(joints)]
    with pytest.MonkeyPatch.context() as monkeypatch, tempfile.TemporaryDirectory() as folder:
        kinect, path = plug_in(script, monkeypatch, paced=True), Path(folder) / "séance 1.smglive"
        assert "site-packages" in sys.modules[load_declarations().IUnknown.__module__].__file__
        with pytest.raises(SystemExit) as ending:
            main(["live", "--headless", "--record", str(path), "--seconds", str((FRAMES - 0.5) / 30)])
        session = Session(File(path))
        frames = all_frames(session)
        print("reference counts:", [thing.references for thing in kinect.objects])
        assert (ending.value.code, len(frames)) == (0, FRAMES)
        np.testing.assert_array_equal(frames["joints"][np.arange(FRAMES), frames["followed"]], joints[:FRAMES])
        assert [event.label for event in session.best_labels().events] == [label for label, _, _ in ROUTINE]
        assert kinect.is_tidy
        assert list(Path(folder).iterdir()) == [path]
    print(f"{FRAMES} frames recorded and labelled, with every reference released")


if __name__ == "__main__":
    check()
