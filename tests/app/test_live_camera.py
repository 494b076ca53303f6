"""A live camera, through the real source, with stand-ins for the device and the pose networks."""

import errno
import shutil
import threading
import time
from collections import defaultdict

import av
import numpy as np
import pytest

from app.live.camera.reader import Shot, ShotQueue
from app.live.monitor import Monitor
from app.live.sources import default_source, open_source
from models.pose.networks import PoseNetworks
from recorder.data.frames import followed_joints
from recorder.data.sensor import Space
from recorder.data.skeleton import Joint
from recorder.errors import InputError
from recorder.files.hints import Hints
from recorder.formats.discovery import find_one_recording
from recorder.live.framing import view_of
from recorder.tracking.camera_follower import followed_frames
from recorder.video.camera import Camera, choose_camera
from tests.landmarks import SENSOR, figure, scene
from tests.models.pose.stand_ins import HEIGHT, WIDTH, Figure, FigureNetworks
from tests.recorder.stand_in_camera import StandInCamera, plug_in
from tests.support import all_frames, wait_for

GRAPH = f"testsrc=size={WIDTH}x{HEIGHT}:rate=30"


def stand_before_the_camera(monkeypatch, *figures):
    """Make the pose networks find these figures in every picture, and return the networks."""
    networks = FigureNetworks()
    networks._figures = defaultdict(lambda: figures)
    monkeypatch.setattr("app.live.camera.source.installed_networks", lambda: networks)
    return networks


@pytest.fixture
def camera(monkeypatch):
    stand_before_the_camera(monkeypatch, Figure(200))
    return plug_in(monkeypatch, StandInCamera(GRAPH))


@pytest.fixture
def monitor(camera, model):
    monitor = Monitor(open_source("camera"), model)
    yield monitor
    monitor.stop()


def live(smglive, *options):
    return smglive("live", "--headless", "--source", "camera", "--seconds", 0.7, *options)


def test_nothing_switches_a_camera_on_unasked(smglive, camera):
    assert smglive("camera", "list", "--json").json["cameras"][0]["name"] == camera.name
    smglive("doctor", "--seconds", 0.5)
    default_source()
    assert camera.times_opened == 0


def test_a_recording_is_a_camera_session_and_leaves_the_camera_off(smglive, camera, tmp_path):
    live(smglive, "--record", tmp_path / "a.smglive", "--mirrored")
    recording = find_one_recording(tmp_path / "a.smglive")
    assert recording.details().kind == "camera"
    assert recording.details().sensor.picture_size == (WIDTH, HEIGHT)
    assert recording.details().sensor.is_mirrored
    assert all_frames(recording)["followed"][-1] == 0
    assert not camera.is_on


@pytest.mark.parametrize(("person", "x"), [("left", 100), ("right", 300), ("2", 300)])
def test_the_named_person_is_followed(smglive, camera, monkeypatch, tmp_path, person, x):
    stand_before_the_camera(monkeypatch, Figure(100), Figure(300))
    live(smglive, "--record", tmp_path / "a.smglive", "--person", person)
    neck = followed_joints(all_frames(find_one_recording(tmp_path / "a.smglive")))[-1, Joint.SPINE_SHOULDER]
    assert WIDTH / 2 - neck[0] * HEIGHT == pytest.approx(x, abs=2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"refusal": errno.EBUSY}, "Camera busy"),
        ({"refusal": errno.EACCES}, "Camera forbidden"),
        ({"is_plugged": False}, "No camera"),
    ],
)
def test_a_camera_that_cannot_be_opened_is_named_by_cause(smglive, camera, monkeypatch, tmp_path, change, cause):
    monkeypatch.setattr("app.live.doctor.qt_problem", str)
    vars(camera).update(change)
    assert cause in live(smglive, "--record", tmp_path / "a.smglive").err
    assert not (tmp_path / "a.smglive").exists()
    assert cause.lower() in smglive("doctor", "--source", "camera").out


def test_without_the_pose_models_the_camera_stays_off(smglive, monkeypatch, tmp_path):
    camera = plug_in(monkeypatch, StandInCamera())
    monkeypatch.setattr("app.live.camera.source.installed_networks", lambda: PoseNetworks(tmp_path))
    assert "smglive camera install" in live(smglive).err
    assert camera.times_opened == 0


def test_a_recording_goes_on_after_a_replug_and_no_other_camera_is_switched_on(monitor, camera, monkeypatch, tmp_path):
    other = StandInCamera(GRAPH, "Built in", camera.address, is_plugged=False)
    plug_in(monkeypatch, other, camera)
    monitor.record(tmp_path / "a.smglive")
    monitor.start()
    wait_for(lambda: monitor.snapshot().is_tracking)
    camera.is_plugged, other.is_plugged = False, True
    wait_for(lambda: monitor.snapshot().status == "Camera unplugged")
    time.sleep(0.7)
    camera.address, camera.is_plugged = "/dev/video2", True
    wait_for(lambda: monitor.snapshot().is_tracking and monitor.snapshot().newest["time_s"][0] > 1.2)
    monitor.stop()
    frames = all_frames(find_one_recording(tmp_path / "a.smglive"))
    assert np.diff(frames["time_s"]).max() > 0.7
    assert np.diff(frames["time_s"]).min() > 0
    assert frames["followed"][-1] == 0
    assert other.times_opened == 0


def test_pictures_and_markers_keep_time_while_estimation_is_stuck(monitor, monkeypatch):
    times_s, may_go_on = [], threading.Event()
    monitor.start()
    monitor.source.on_picture = lambda _, time_s: times_s.append(time_s)
    wait_for(lambda: monitor.snapshot().is_tracking)
    body = FigureNetworks.body
    monkeypatch.setattr(FigureNetworks, "body", lambda *arguments: may_go_on.wait(30) and body(*arguments))
    stuck_at = len(times_s)
    wait_for(lambda: len(times_s) > stuck_at + 20)
    pictured_s = times_s[-1]
    monitor.mark("now")
    may_go_on.set()
    assert monitor.run.details.markers[-1].time_s >= pictured_s - 0.001
    wait_for(lambda: monitor.snapshot().skipped)


def test_a_computer_that_cannot_keep_up_is_said_to(monitor, monkeypatch):
    body = FigureNetworks.body
    monkeypatch.setattr(FigureNetworks, "body", lambda *arguments: time.sleep(0.3) or body(*arguments))
    monitor.start()
    wait_for(lambda: "can't keep up" in monitor.snapshot().advice)


def taken_from_300(pictures_per_take):
    queue, taken = ShotQueue(), []
    for number in range(300):
        queue.put(Shot(None, number / 30, number, 0))
        if number % pictures_per_take == 0:
            taken.append(queue.take(0).ticks)
    return taken, queue.skipped


def test_estimation_that_keeps_up_skips_nothing():
    assert taken_from_300(1)[0] == list(range(300))


def test_slow_estimation_skips_evenly_and_counts():
    taken, skipped = taken_from_300(3)
    assert set(np.diff(taken[10:])) == {3}
    assert skipped == taken[-1] + 1 - len(taken)


CAMERAS = [Camera("HD Webcam", "0:none"), Camera("HD Webcam C920", "1:none"), Camera("Desk View", "2:none")]


@pytest.mark.parametrize(("wanted", "index"), [("", 0), ("2", 1), ("hd webcam", 0), ("920", 1), ("2:none", 2)])
def test_a_camera_is_chosen_by_number_name_or_address(wanted, index):
    assert choose_camera(wanted, CAMERAS) == CAMERAS[index]


@pytest.mark.parametrize("wanted", ["webcam", "0", "9", "phone"])
def test_an_unclear_name_chooses_no_camera(wanted):
    with pytest.raises(InputError, match=r"3 \(Desk View\)"):
        choose_camera(wanted, CAMERAS)


def test_an_option_that_a_camera_cannot_obey_is_refused(camera):
    with pytest.raises(InputError, match="--fps does not apply"):
        open_source("camera", hints=Hints(fps=25))


def test_a_study_is_recorded_by_its_protocol_with_the_starter_for_cameras(smglive, camera, model, tmp_path):
    (tmp_path / "study.toml").write_text('[[phases]]\nname = "baseline"\nseconds = 1\n[[phases]]\nname = "talk"\n')
    outcome = live(smglive, "--study", tmp_path, "--participant", "P1", "--seconds", 1.2)
    assert outcome.code == 0, outcome.err
    recording = find_one_recording(next(tmp_path.glob("P1*.smglive")))
    assert {phase.name: phase.start_s for phase in recording.details().phases} == {"baseline": 0, "talk": 1}
    assert [labels.author for labels in recording.label_sets()] == [model.for_space(Space.IMAGE_2D).hash]


def test_a_model_for_the_kinect_is_refused_before_anything_is_recorded(smglive, camera, model, tmp_path):
    own = shutil.copytree(model.folder, tmp_path / "own")
    assert "reads 3-D skeletons" in live(smglive, "--model", own, "--record", tmp_path / "a.smglive").err
    assert not (tmp_path / "a.smglive").exists()


def test_a_driver_that_has_no_picture_ready_is_asked_again(camera, monkeypatch):
    decode, errors = StandInCamera.decode, [av.error.BlockingIOError(errno.EAGAIN, "Try again")] * 3

    def reluctant(self, video):
        if errors:
            raise errors.pop()
        return decode(self, video)

    monkeypatch.setattr(StandInCamera, "decode", reluctant)
    assert open_source("camera").sensor.picture_size == (WIDTH, HEIGHT)


@pytest.mark.parametrize(
    ("people", "advice"),
    [
        ({1: figure(320)}, ""),
        ({1: figure(320, 70)}, "Head out of view: tilt the camera up."),
        ({1: figure(320, 420)}, "Waist out of view: move back, or tilt the camera down. Both hands are out of view."),
        (
            {1: figure(320, 280, 3.5)},
            "Too close: move back until the head and the waist are in view. Both hands are out of view.",
        ),
        ({1: figure(320, 200, 0.4)}, "Too far: move closer."),
        ({1: figure(582)}, "The left hand is out of view."),
        ({}, "Face the camera, so that it sees you from the waist up, with both hands."),
    ],
)
def test_framing_is_advised_in_words(people, advice):
    (frames,) = followed_frames([scene((1, people))], SENSOR, None, "")
    assert view_of(frames)[1] == advice
