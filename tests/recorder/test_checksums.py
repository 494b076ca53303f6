"""A flipped bit in a session is harmless, reported or refused. Another program's edit is none of those."""

import logging
import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from recorder.data.details import Marker, Phase
from recorder.data.video_link import Alignment, SyncPoint, VideoLink
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.session.editing import Editor
from recorder.session.reader import Session
from tests.app.sessions import by_model, corrected, idle_frames, save, spread
from tests.app.test_stored_measures import measured, run
from tests.support import all_frames, assert_same_frames

FRAMES = idle_frames(210)  # Two blocks of checksums.
FRAMES["utc_ns"] = 10**18 + 12345 + FRAMES["number"].astype(np.int64) * 2 * 10**8
FRAMES["floor"][:, 0] = FRAMES["number"] + 0.25  # So that each frame's row can be found in the file.
EVENTS = spread(6, 0, 120)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    (video := folder / "a.mp4").write_text("a video")
    details = {"participant": "P07", "markers": (Marker(3.5, "clap"),), "phases": (Phase("task", 1.5, 100.5),)}
    path = save(folder / "a.smglive", FRAMES, by_model(EVENTS, "aaaa"), corrected(EVENTS[1:], FRAMES), **details)
    video = VideoLink(video, Alignment(SyncPoint(0.5, 2.5)))
    Editor.of(Session(File(path))).edit(lambda edit: edit.link_video(None, video, folder))
    return measured(path).read_bytes()


def flipped(folder, contents, at, bit=0):
    (path := folder / "a.smglive").write_bytes(contents[:at] + bytes([contents[at] ^ 1 << bit]) + contents[at + 1 :])
    return Session(File(path))


def behind_a_table(session):
    """All that a table is made from where measures are stored. Those that are passed over are taken afresh."""
    measures = session.measures()
    return session.details(), session.label_sets(), session.start_ns(), session.frame_count(), session.video(), measures


def test_no_flipped_bit_changes_what_is_read_in_silence(sound, tmp_path, caplog):
    (path := tmp_path / "a.smglive").write_bytes(sound)
    *expected, measures = behind_a_table(Session(File(path)))
    dice, reported = random.Random(4), 0
    used = [at for at, byte in enumerate(sound) if byte]
    # The first pages hold the schema and the small tables.
    for at in dice.sample(used, 8) + dice.sample([at for at in used if at < 40 * 4096], 16):
        caplog.clear()
        session = flipped(tmp_path, sound, at, dice.randrange(8))
        try:
            *found, found_measures = behind_a_table(session)
            assert caplog.messages or (found == expected and found_measures in (measures, None)), at
            frames = all_frames(session)
        except InputError:
            continue
        if not caplog.messages:
            assert_same_frames(frames, FRAMES)
        reported += bool(caplog.messages)
    assert reported > 5


@pytest.mark.parametrize("field", ["floor", "joints"])
def test_a_flipped_bit_in_a_frame_costs_that_frame_and_the_session_can_still_be_edited(sound, tmp_path, caplog, field):
    stored = FRAMES[field][299] if field == "floor" else FRAMES[field][299, 0]
    session = flipped(tmp_path, sound, sound.index(stored.tobytes()))
    Editor.of(session).edit(lambda edit: edit.exchange("corrected", EVENTS[1], None))
    assert_same_frames(all_frames(session), np.delete(FRAMES, 299))
    assert session.lost() == "frame 300"
    assert [(level, "frame 300" in text) for _, level, text in caplog.record_tuples] == [(logging.WARNING, True)]


def test_seeking_a_damaged_frame_gives_the_next(sound, tmp_path):
    session = flipped(tmp_path, sound, sound.index(FRAMES["floor"][299].tobytes()))
    assert session.seek(300)["number"].tolist() == [301]


def test_a_flipped_bit_in_the_time_of_day_is_found_without_reading_the_frames(sound, tmp_path):
    session = flipped(tmp_path, sound, sound.index(int(FRAMES["utc_ns"][0]).to_bytes(8)) + 1)
    assert session.start_ns() == FRAMES["utc_ns"][1]


def test_a_flipped_bit_in_a_code_never_gives_another_participant(sound, tmp_path):
    session = flipped(tmp_path, sound, sound.index(b"participantP07") + len("participantP0"))
    assert session.details().participant == ""
    assert "its participant" in session.lost()


def test_a_flipped_bit_in_an_event_costs_that_event_but_no_frame_although_a_video_is_linked(sound, tmp_path):
    session = flipped(tmp_path, sound, sound.index(b"livetouch_face") + len("livetouch_fac"))
    assert session.lost() == "some of its events"
    assert [len(labels.events) for labels in session.label_sets()] == [5, 5]
    assert_same_frames(all_frames(session), FRAMES)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET start_frame = start_frame + 300, end_frame = end_frame + 300",
        "INSERT OR IGNORE INTO info VALUES ('site', 'Oulu')",
        "UPDATE frames SET followed = -1 WHERE number = 300",
        "DELETE FROM events WHERE rowid = 1; VACUUM",
        "CREATE TABLE ours (note); CREATE INDEX by_label ON events (label)",
    ],
)
def test_another_programs_edit_is_no_damage_and_gets_checksums_at_our_next(sound, tmp_path, statement):
    (path := tmp_path / "a.smglive").write_bytes(sound)
    run(path, statement)
    session = Session(File(path))
    assert session.lost() == ""
    Editor.of(session).edit(lambda edit: edit.describe(session.details(), replace(session.details(), notes="seen")))
    assert Session(File(path)).lost() == ""
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM checksums WHERE crcs IS NULL").fetchone() == (0,)
