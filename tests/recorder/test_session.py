import shutil
import sqlite3
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from decoder.events import Event
from recorder.data.details import Condition, Details, Kind, Marker, Phase
from recorder.data.frames import empty_frames, followed_joints
from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.labels.label_set import LabelSet, Role
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording, find_recordings
from recorder.live.ring import RingBuffer
from recorder.session import access
from recorder.session.writer import SessionWriter, new_session
from tests.support import acted_frames, all_frames, assert_same_frames, wait_for

DETAILS = Details.of_kind(
    Kind.KINECT,
    30.0,
    "P'1; DROP TABLE frames",
    "é\n=1+1",
    (Marker(0.5, "clap"),),
    (Phase("task", 0.1, 0.9, Condition.SES),),
)
LIVE = LabelSet("live", SMG_CLASSES, (), "abc", role=Role.LIVE)


def noisy_frames(count, first=1, bodies=6):
    random = np.random.default_rng(first)
    frames = empty_frames(count)
    frames["number"] = np.arange(first, first + count)
    frames["time_s"] = (frames["number"] - 1) / 30
    frames["sensor_ticks"], frames["utc_ns"] = random.integers(2**62, size=(2, count))
    frames["floor"], frames["followed"] = random.random((count, 4)), random.integers(-1, bodies, count)
    frames["tracking_ids"][:, :bodies] = random.integers(2**63, 2**64, (count, bodies), np.uint64)
    for field in ("joints", "orientations", "joint_states", "hand_states"):
        frames[field][:, :bodies] = 3 * random.random(frames[field][:, :bodies].shape)
    frames["joints"][:, 0, 5] = np.nan
    return frames


class Recorder:
    def __init__(self, path):
        self.ring = RingBuffer(4000)
        self.writer = SessionWriter(
            path, new_session(path, DETAILS, [LIVE], "test"), self.ring.reader(), empty_frames(0)
        )

    def __enter__(self):
        return self

    def write(self, frames):
        self.ring.write(frames)
        wait_for(lambda: self.writer.frames_saved == self.ring.written or self.writer.failure)

    def __exit__(self, *_):
        self.writer.end_at(self.ring.written)
        self.writer.end_labels()
        self.writer.wait()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study" / "a b#é?.smglive".replace("?", "" if sys.platform == "win32" else "?")


@pytest.fixture
def finished(path):
    with Recorder(path) as recorder:
        recorder.write(noisy_frames(30))
    return path


def test_everything_comes_back_bit_for_bit_from_a_single_private_file(path):
    frames, event = noisy_frames(700), Event("fold_arms", 3, 20, 0.1, 0.7, 0.9, 1.5)
    frames["time_s"][600:] += 2
    with Recorder(path) as recorder:
        recorder.write(frames)
        recorder.writer.add_events([event])
        recorder.writer.labelled_frame = 700
    session = find_one_recording(path.parent)
    assert_same_frames(all_frames(session), frames)
    assert_same_frames(session.seek(650, 2), frames[649:651])
    assert session.details() == DETAILS
    assert session.label_sets() == [LabelSet("live", SMG_CLASSES, (event,), "abc", role=Role.LIVE)]
    assert session.gaps() == [tuple(frames["time_s"][599:601])]
    assert session.ended_cleanly()
    assert session.ground_truth() is None  # Nobody has vouched for the model's labels.
    assert list(path.parent.iterdir()) == [path]
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


def test_it_is_read_while_it_grows_and_a_reader_never_holds_up_the_writer(path):
    with Recorder(path) as recorder:
        recorder.write(noisy_frames(10))
        with closing(sqlite3.connect(path)) as other_program:
            other_program.execute("BEGIN")
            assert other_program.execute("SELECT count(*) FROM frames").fetchone() == (10,)
            recorder.write(noisy_frames(10, first=11))
            assert find_one_recording(path).frame_count() == 20
            assert recorder.writer.failure == ""
        assert sys.platform == "win32" or {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}


def test_a_marker_costs_one_row_however_many_came_before(path):
    with Recorder(path) as recorder:
        for index in range(5000):
            recorder.writer.add_marker(Marker(1 + index, "trial"))
        recorder.write(noisy_frames(1))
        wait_for(lambda: len(find_one_recording(path).details().markers) == 5001)
        assert recorder.writer._database.total_changes < 5500


def test_a_reader_that_was_left_halfway_can_be_closed_by_any_thread(finished):
    blocks = find_one_recording(finished).raw_frames()
    with ThreadPoolExecutor(1) as pool:
        assert len(pool.submit(next, blocks).result()) == 30
    blocks.close()


def test_an_hour_of_one_person_fits_in_120_mb(path):
    with Recorder(path) as recorder:
        recorder.write(noisy_frames(3600, bodies=1))
    assert 30 * path.stat().st_size < 120e6


def test_a_session_is_never_overwritten(finished):
    before = finished.read_bytes()
    with pytest.raises(InputError, match="never overwritten"):
        Recorder(finished)
    assert finished.read_bytes() == before


def test_free_space_is_checked_first(path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    with pytest.raises(InputError, match="only 1 MB free"):
        Recorder(path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "newer smglive"),
        ("PRAGMA application_id = 0", "not an smglive session"),
        (None, "not an smglive session"),
    ],
)
def test_newer_and_foreign_files_are_refused_untouched(finished, statement, message):
    if statement:
        with closing(sqlite3.connect(finished)) as database:
            database.executescript(f"PRAGMA journal_mode = WAL; {statement}")
    else:
        finished.write_text("Dear participant, " * 20)
    before = finished.read_bytes()
    with pytest.raises(InputError, match=message) as refusal:
        find_one_recording(finished).details()
    assert str(finished) in str(refusal.value)
    assert finished.read_bytes() == before
    assert list(finished.parent.iterdir()) == [finished]


def test_a_session_is_found_under_any_name_and_inside_a_zip(finished, tmp_path):
    with zipfile.ZipFile(tmp_path / "study.zip", "w") as archive:
        archive.write(finished, "a.smglive")
    finished.rename(finished.with_name("p1.db"))
    for place in (finished.parent, tmp_path / "study.zip"):
        assert_same_frames(all_frames(find_one_recording(place)), noisy_frames(30))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows doesn't let an open file be deleted")
@pytest.mark.parametrize("fault", ["deleted", "folder deleted", "moved", "replaced"])
def test_a_file_that_vanishes_while_recording_is_rescued_whole(path, tmp_path, fault):
    frames = noisy_frames(60)
    (other := tmp_path / "other").write_text("another file")
    with Recorder(path) as recorder:
        recorder.write(frames[:40])
        {
            "deleted": path.unlink,
            "folder deleted": lambda: shutil.rmtree(path.parent.rename(tmp_path / "bin")),
            "moved": lambda: path.rename(other),
            "replaced": lambda: other.replace(path),
        }[fault]()
        recorder.write(frames[40:])
    (rescued,) = (tmp_path if fault == "folder deleted" else path.parent).glob("*_rescued_*")
    assert recorder.writer.vanished == [path]
    assert recorder.writer.outcome == f"Saved 60 frames in {rescued}"
    assert_same_frames(all_frames(find_one_recording(rescued)), frames)
    assert find_one_recording(rescued).details() == DETAILS
    rescued.unlink()
    assert recorder.writer.outcome.startswith("NOT SAVED")


@pytest.mark.parametrize("is_stated_as_30", [False, True], ids=["new", "as 0.1.0 wrote it"])
def test_half_the_frame_rate_is_told_and_exported_without_empty_rows(path, smglive, tmp_path, is_stated_as_30):
    frames = acted_frames()[::2]
    frames["number"] = np.arange(1, 301)
    with Recorder(path) as recorder:
        recorder.write(frames)
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute("SELECT count(*) FROM gaps").fetchone() == (0,)
        if is_stated_as_30:
            database.execute("UPDATE info SET value = '30.0' WHERE key = 'fps'")
    info = smglive("info", path, "--json").json
    assert info["fps"] == 15
    assert info["gaps"] == 0
    assert info["duration_s"] == 20
    assert smglive("export", path, "--format", "smg", "--out", tmp_path / "smg").code == 0
    exported = find_one_recording(tmp_path / "smg")
    assert exported.details().fps == 15
    np.testing.assert_array_equal(followed_joints(all_frames(exported)), followed_joints(frames))


def test_a_zipped_session_is_unpacked_once_and_only_one_is_held(finished, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "study.zip", "w") as archive:
        for name in "ab":
            archive.write(finished, f"{name}.smglive")
    unpacked, in_memory = [], access.in_memory
    monkeypatch.setattr(access, "in_memory", lambda file: unpacked.append(file.name[0]) or in_memory(file))
    a, b = find_recordings([tmp_path / "study.zip"])
    numbers = [int(session.seek(number)["number"][0]) for session in (a, b, a) for number in (9, 2, 30)]
    assert numbers == [9, 2, 30] * 3
    assert unpacked == ["a", "b", "a"]
