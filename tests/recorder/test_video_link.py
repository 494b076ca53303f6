"""The saved link to a video, and what ELAN exports make of it."""

import shutil

import numpy as np
import pytest
from pympi import Eaf

from app.coding.history import EditHistory
from recorder.data.labels.annotations import TableOptions
from recorder.data.video_link import Alignment, SyncPoint, VideoLink
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.formats.discovery import find_one_recording
from recorder.formats.labels import eaf
from tests.app.test_export import write_session
from tests.videos import write_video

DRIFTING = Alignment(SyncPoint(4, 14.5), SyncPoint(14, 24.6))  # The video's time is 10.46 s + 1.01 t.
LATE = Alignment(SyncPoint(4, 3.5), SyncPoint(14, 13.6))  # −0.54 s + 1.01 t.


def edits_of(path):
    return EditHistory(find_one_recording(path), path.parent / "copies")


def link(history, seen, wanted):
    folder = history.writable_editor().folder
    history.commit(lambda rows: rows.link_video(seen, wanted, folder))


def linked(folder, alignment=DRIFTING):
    session, video = write_session(folder / "sessions/a.smglive"), folder / "films/Ann Lee.mp4"
    video.parent.mkdir()
    video.write_bytes(b"a video")
    link(edits_of(session), None, VideoLink(video, alignment))
    return session, video


def test_two_points_give_the_line_through_them():
    assert (DRIFTING.lead_s, DRIFTING.rate, DRIFTING.video_s(100)) == pytest.approx((10.46, 1.01, 111.46))
    assert DRIFTING.time_s(111.46) == pytest.approx(100)
    assert DRIFTING.shifted(-1).video_s(100) == pytest.approx(110.46)


@pytest.mark.parametrize(("second", "words"), [((5, 15.5), "10 s apart"), ((24, 14.5), "0.00 times")])
def test_a_misplaced_second_point_is_refused(second, words):
    with pytest.raises(InputError, match=words):
        Alignment(SyncPoint(4, 14.5)).with_second(SyncPoint(*second))


def test_the_link_survives_a_move_and_takes_no_namesake(tmp_path):
    linked(tmp_path / "study")
    study = (tmp_path / "study").rename(tmp_path / "moved")
    session, video = study / "sessions/a.smglive", study / "films/Ann Lee.mp4"
    assert find_one_recording(session).video() == VideoLink(video, DRIFTING)
    video = video.rename(session.with_name(video.name))
    assert find_one_recording(session).video() == VideoLink(video, DRIFTING)
    video.write_bytes(b"the next person's video")
    assert find_one_recording(session).video() == VideoLink(
        tmp_path / "study/films/Ann Lee.mp4", DRIFTING, is_found=False
    )


def test_linking_is_undone_and_overwrites_no_other_window(tmp_path):
    session, video = linked(tmp_path)
    one, other = edits_of(session), edits_of(session)
    link(one, one.saved.video, VideoLink(video, LATE))
    with pytest.raises(InputError, match="Another window"):
        link(other, VideoLink(video, DRIFTING), None)
    link(one, one.saved.video, None)
    seen = [one.saved.video]
    for _ in range(2):
        one.undo()
        seen.append(one.saved.video)
    assert seen == [None, VideoLink(video, LATE), VideoLink(video, DRIFTING)]


def test_an_archive_and_a_format_1_session_take_a_video(sample, tmp_path, request):
    (video := tmp_path / "a.mp4").touch()
    released = request.config.rootpath / "tests/formats/session-1.smglive"
    for path in (sample, tmp_path / shutil.copy(released, tmp_path)):
        assert edits_of(path).saved.video is None
        link(edits_of(path), None, VideoLink(video, LATE))
        assert edits_of(path).saved.video == VideoLink(video, LATE)


@pytest.mark.parametrize(
    ("alignment", "options", "origin", "span_ms"),
    [
        (DRIFTING, (), "10460", (1010, 4074)),
        (LATE, (), None, (470, 3534)),
        (DRIFTING, ("--video", "films/Ann Lee.mp4"), "10460", (1010, 4074)),
        (DRIFTING, ("--sync", "clap=6"), "2000", (1000, 4033)),
        (DRIFTING, ("--video", "other.mp4"), None, (1000, 4033)),
    ],
)
def test_elan_gets_the_saved_alignment(smglive, tmp_path, monkeypatch, alignment, options, origin, span_ms):
    session, _ = linked(tmp_path, alignment)
    (tmp_path / "other.mp4").touch()
    monkeypatch.chdir(tmp_path)
    assert smglive("export", session, "--format", "elan", "--out", "a.eaf", *options).code == 0
    document = Eaf("a.eaf")
    assert document.media_descriptors[0].get("TIME_ORIGIN") == origin
    assert document.get_annotation_data_for_tier("gestures") == [(*span_ms, "touch_hair")]
    clock = eaf.read(File(tmp_path / "a.eaf"), TableOptions()).exported.clock
    assert [clock.time_s(ms / 1000) for ms in span_ms] == pytest.approx([1, 4 + 1 / 30], abs=0.001)


def test_only_elan_files_name_the_video_even_a_missing_one(smglive, tmp_path):
    session, video = linked(tmp_path)
    for export_format in ("csv", "smg"):
        assert smglive("export", session, "--format", export_format, "--out", tmp_path / "out").code == 0
    assert not [path for path in (tmp_path / "out").rglob("*.*") if b"Ann Lee" in path.read_bytes()]
    video.unlink()
    assert "no longer there" in smglive("export", session, "--format", "elan", "--out", tmp_path).err
    assert Eaf(str(tmp_path / "a.eaf")).media_descriptors[0]["TIME_ORIGIN"] == "10460"


def test_other_programs_get_a_players_times_from_a_link_that_counts_from_the_first_picture(smglive, tmp_path):
    session = write_session(tmp_path / "a.smglive")
    path = write_video(tmp_path / "late.mp4", 0.48 + np.arange(100) / 25, beeps_s=[0])
    link(edits_of(session), None, VideoLink(path, Alignment(SyncPoint(0, 2)), counts_from_picture=True))
    assert smglive("export", session, "--format", "elan", "--out", tmp_path / "a.eaf").code == 0
    assert Eaf(str(tmp_path / "a.eaf")).media_descriptors[0]["TIME_ORIGIN"] == "2480"
    (table := tmp_path / "labels.csv").write_text("label,start_s,end_s\ntouch_face,3.48,3.88\n")
    assert smglive("import", session, table, "--coder", "Jo", "--times", "film").code == 0
    (coded,) = (labels for labels in find_one_recording(session).label_sets() if labels.name == "Jo")
    assert coded.events[0].start_s == pytest.approx(1)
