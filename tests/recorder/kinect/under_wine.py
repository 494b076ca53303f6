"""Record from the fake DLL with Windows Python and the real comtypes. Started by .ci/wine."""

import ctypes
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest

from app.cli import main
from recorder.files.paths import File
from recorder.live.kinect.declarations import load_declarations
from recorder.session.reader import Session
from tests.recorder.kinect.fake_dll import TICKS_PER_FRAME, Shot, plug_in, with_colour
from tests.recorder.numbered_pictures import numbers_in_step
from tests.support import ROUTINE, acted, all_frames, wait_for

FRAMES = 1000
CTRL_CLOSE_EVENT = 2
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
        assert ending.value.code == 0
        assert len(frames) == FRAMES
        np.testing.assert_array_equal(frames["joints"][np.arange(FRAMES), frames["followed"]], joints[:FRAMES])
        assert [event.label for event in session.effective_labels().events] == [label for label, _, _ in ROUTINE]
        assert kinect.is_tidy
        assert kinect.colour.openings == 0
        assert list(Path(folder).iterdir()) == [path]
    print(f"{FRAMES} frames recorded and labelled, with every reference released")


def check_video():
    frame_count = 150
    script = [Shot(n * TICKS_PER_FRAME, {0: (TRACKING_ID, pose)}) for n, pose in enumerate(acted()[: frame_count + 30])]
    load_declarations.cache_clear()  # They hold on to the DLL that they were loaded with.
    with pytest.MonkeyPatch.context() as monkeypatch, tempfile.TemporaryDirectory() as folder:
        kinect = plug_in(with_colour(script), monkeypatch, paced=True, patient=True)
        path = Path(folder) / "séance 2.smglive"
        with pytest.raises(SystemExit) as ending:
            main(["live", "--headless", "--video", "--record", str(path), "--seconds", str((frame_count - 0.5) / 30)])
        session = Session(File(path))
        shown = numbers_in_step(session)
        assert ending.value.code == 0
        assert session.frame_count() == frame_count
        assert len(shown) > frame_count / 3
        assert all(frame == picture for frame, picture in shown.items())
        assert kinect.is_tidy
        assert sorted(Path(folder).iterdir()) == [path.with_suffix(".mkv"), path]
    print(f"{len(shown)} pictures recorded in step with {frame_count} frames, with every reference released")


def record_until_the_console_closes(path):
    def close_console():
        wait_for(lambda: path.exists() and Session(File(path)).frame_count())
        # What Windows does: it runs the handlers on a new thread, and then ends the process.
        kernel = ctypes.windll.kernel32
        ctypes.windll.kernelbase.CtrlRoutine(ctypes.c_void_p(CTRL_CLOSE_EVENT))
        kernel.TerminateProcess(ctypes.c_void_p(-1), 1)

    threading.Thread(target=close_console, daemon=True).start()
    main(["live", "--source", "demo", "--headless", "--record", str(path)])


def check_closed_console():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "closed.smglive"
        subprocess.run([sys.executable, "-m", __spec__.name, path], input=b"", capture_output=True, timeout=120)
        assert list(Path(folder).iterdir()) == [path]
        assert Session(File(path)).ended_cleanly()
    print("Closing the console ends the recording cleanly")


if __name__ == "__main__":
    if sys.argv[1:]:
        record_until_the_console_closes(Path(sys.argv[1]))
    else:
        check_closed_console()
        check()
        check_video()
