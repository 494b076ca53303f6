"""Recording video from the fake Kinect and a stand-in camera, with pictures that show their own number."""

import errno
import io
import shutil
import stat
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.cli import main
from app.live.monitor import Monitor
from app.live.sources import open_source
from recorder.formats.discovery import find_one_recording
from recorder.live.kinect import colour
from recorder.live.kinect.declarations import load_declarations
from recorder.video import writer as video_writer
from recorder.video.reader import VideoFile
from tests.app.test_live_camera import stand_before_the_camera
from tests.models.pose.stand_ins import HEIGHT, WIDTH, Figure
from tests.recorder import stand_in_camera
from tests.recorder.kinect.fake_dll import FakeColour, plug_in, restarting, simulated, with_colour
from tests.recorder.numbered_pictures import BITS, numbers_in_step
from tests.support import acted, all_frames, wait_for

COUNTING = f"color=size={BITS}x2:rate=30,geq=lum='16+219*mod(floor(N/pow(2,X)),2)':cb=128:cr=128"
NUMBERED = f"{COUNTING},scale={WIDTH}:{HEIGHT}:flags=neighbor"


def plug_in_kinect(monkeypatch, script):
    """Plug in a fake Kinect whose pictures are small, to spare the processor."""
    for name, pixels in (("WIDTH", 160), ("HEIGHT", 90)):
        monkeypatch.setattr(FakeColour, name, pixels)
        monkeypatch.setattr(colour, f"_{name}", pixels)
    load_declarations.cache_clear()
    return plug_in(script, monkeypatch, paced=True, patient=True)


def plug_in_camera(monkeypatch):
    stand_before_the_camera(monkeypatch, Figure(200))
    return stand_in_camera.plug_in(monkeypatch, stand_in_camera.StandInCamera(NUMBERED))


def shots(count=45):
    return simulated(acted()[:count])


@pytest.fixture(autouse=True)
def fresh_declarations():
    yield
    load_declarations.cache_clear()


@pytest.fixture
def kinect(monkeypatch):
    return plug_in_kinect(monkeypatch, with_colour(shots()))


@pytest.fixture
def record(smglive, tmp_path):
    """Record the first 30 frames, or so many seconds, and give the outcome and the session."""

    def run(*options, seconds=0.98):
        path = tmp_path / "a.smglive"
        outcome = smglive("live", "--headless", "--record", path, "--seconds", seconds, *options)
        return outcome, find_one_recording(path)

    return run


def test_without_asking_there_is_no_video_and_the_colour_stream_stays_shut(record, kinect, tmp_path):
    outcome, session = record(seconds=0.3)
    assert "Video recording off" in outcome.err
    assert session.extras.video() is None
    assert not list(tmp_path.glob("*.mkv"))
    assert kinect.colour.openings == 0


@pytest.mark.parametrize("every", [1, 2])
def test_the_kinects_video_is_linked_in_step_and_the_right_way_round(record, monkeypatch, tmp_path, every):
    kinect = plug_in_kinect(monkeypatch, with_colour(shots(), every))
    (tmp_path / "a.mkv").write_text("Someone's own")
    outcome, session = record("--video")
    shown, path = numbers_in_step(session), tmp_path / "a_2.mkv"
    assert "VIDEO ON" in outcome.err
    assert session.frame_count() == 30
    assert len(shown) > 20 / every
    assert list(shown) == list(shown.values())
    assert session.extras.recorded_video() == (path.name, path.stat().st_size)
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (tmp_path / "a.mkv").read_text() == "Someone's own"
    assert kinect.is_tidy


def test_the_video_goes_on_in_step_after_the_sensor_has_restarted(record, monkeypatch):
    plug_in_kinect(monkeypatch, with_colour(restarting(shots(60), every=15, seconds=0.6)))
    _, session = record("--video", seconds=1.55)
    shown = numbers_in_step(session)
    assert max(shown) > 24
    assert list(shown) == list(shown.values())


def test_a_recording_that_starts_later_has_a_picture_for_its_first_frame(monkeypatch, model, tmp_path):
    plug_in_camera(monkeypatch)
    monitor = Monitor(open_source("camera"), model)
    monitor.video.choose(True)
    monitor.start()
    try:
        wait_for(lambda: monitor.capture.now_s() > 0.3)
        monitor.record(tmp_path / "a.smglive")
        wait_for(lambda: monitor.writers[0].frames_saved > 10)
    finally:
        monitor.stop()
    session = find_one_recording(tmp_path / "a.smglive")
    assert numbers_in_step(session)[1] == round(all_frames(session)["sensor_ticks"][0] * 30 / 1e7)


@pytest.mark.parametrize("source", ["kinect", "camera"])
def test_after_a_kill_the_session_and_its_video_open_and_are_in_step(source, tmp_path):
    path = tmp_path / "before" / "a.smglive"
    command = [sys.executable, "-m", __name__, source, path]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=Path(__file__).parents[2]) as recorder:
        try:
            wait_for(lambda: path.exists() and find_one_recording(path).frame_count() > 50)
        finally:
            recorder.kill()
    session = find_one_recording(path.parent.rename(tmp_path / "moved") / path.name)
    frames, shown = all_frames(session), numbers_in_step(session)
    by_clock = (frames["sensor_ticks"] * 30 / 1e7).round() + (source == "kinect")
    assert len(shown) > 25
    assert shown == {number: by_clock[frames["number"] == number][0] for number in shown}
    assert VideoFile.probe(session.extras.video().path).duration_s > frames["time_s"][-1] - 1
    shutil.copy(__file__, session.extras.video().path)
    assert not session.extras.video().is_found


def test_a_stalled_video_costs_no_frame_and_holds_few_pictures(record, kinect, monkeypatch):
    def stall(_):
        if threading.current_thread().name == "video writer":
            kinect.finished.wait(1.2)

    monkeypatch.setattr(video_writer, "_require_room", stall)
    outcome, session = record("--video", seconds=1.31)
    assert session.frame_count() == 40
    assert "were skipped" in outcome.err


def test_on_a_filling_disk_the_video_stops_and_the_skeletons_go_on(record, kinect, monkeypatch, tmp_path):
    def disk_usage(_):
        return SimpleNamespace(free=400 * 2**20 if (tmp_path / "a.mkv").exists() else 2**40)

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    outcome, session = record("--video", seconds=1.31)
    assert "THE VIDEO HAS STOPPED: the disk has only 400 MB free" in " ".join(outcome.err.split())
    assert outcome.code == 1
    assert session.frame_count() == 40
    assert 0 < len(numbers_in_step(session)) < 40


def test_a_failed_write_is_named_and_costs_no_frame(record, kinect, monkeypatch):
    class SmallDisk(io.FileIO):
        def write(self, data):
            if self.tell() > 1500:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(video_writer, "open", lambda path, *_, **__: SmallDisk(path, "xb"), raising=False)
    outcome, session = record("--video")
    assert "THE VIDEO HAS STOPPED: No space left on device" in " ".join(outcome.err.split())
    assert session.frame_count() == 30
    assert numbers_in_step(session)


@pytest.mark.parametrize(("options", "has_video"), [((), True), (("--no-video",), False)])
def test_a_study_can_ask_for_video(record, kinect, tmp_path, options, has_video):
    (tmp_path / "study.toml").write_text("video = true")
    _, session = record("--study", tmp_path, "--participant", "P1", *options, seconds=0.5)
    assert bool(session.extras.video()) == has_video


def test_video_is_refused_where_none_can_be_made(smglive, tmp_path):
    demo = ("live", "--headless", "--source", "demo", "--video")
    assert "needs --record" in smglive(*demo).err
    assert "camera or the Kinect" in smglive(*demo, "--record", tmp_path / "a.smglive").err
    assert not (tmp_path / "a.smglive").exists()


if __name__ == "__main__":
    patch = pytest.MonkeyPatch()
    plug_in_camera(patch) if sys.argv[1] == "camera" else plug_in_kinect(patch, with_colour(shots(600)))
    main(["live", "--headless", "--video", "--source", sys.argv[1], "--record", sys.argv[2], "--seconds", "20"])
