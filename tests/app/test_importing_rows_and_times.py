"""Whose rows a label file holds, and on which clock. The session is P07's, with 60 s at 5 frames a second."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from pympi import Eaf

from app.tasks.batch import Batch
from app.tasks.importing.questions import ImportChoices, QuestionError, Topic
from app.tasks.importing.store import import_labels
from recorder.data.labels.annotations import TimeBase, Unit
from recorder.data.video_link import Alignment, VideoLink
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from recorder.session.editing import Editor
from tests.app.sessions import FPS, by_model, idle_frames, save
from tests.events import event_at
from tests.videos import write_video

FACE, HAIR = "touch_face", "touch_hair"
BORIS_7 = "Observation id\tMedia file\tTotal length\tBehavior\tStart (s)\tStop (s)\n"
BORIS_9 = "Observation id\tSource\tTime offset (s)\tMedia duration (s)\tBehavior\tStart (s)\tStop (s)\n"
ELAN = "Begin Time - msec\tEnd Time - msec"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """It lasts 40 s, at 4 frames a second."""
    path = tmp_path_factory.mktemp("video") / "side.mp4"
    write_video(path, np.arange(160) / 4, size=(48, 32))
    return path


class Session:
    def __init__(self, folder, video):
        self.path = save(folder / "P07_visit1.smglive", idle_frames(60), participant="P07", session_id="a1")
        self.video = video

    def link(self, lead_s):
        video = VideoLink(self.video, Alignment.of_line(lead_s, 1))
        Editor.of(find_one_recording(self.path)).edit(lambda edit: edit.link_video(None, video, self.path.parent))

    def read(self, text, name="labels.txt", **answers):
        """Import a file, which is first written if there is a text. Return each event's class, start and end."""
        if text:
            self.path.with_name(name).write_text(text)
        import_labels(
            Batch(),
            find_one_recording(self.path),
            self.path.with_name(name),
            "Jo",
            ImportChoices(**answers),
            force=True,
        )
        return [(one.label, round(one.start_s, 3), round(one.stop_s(FPS), 3)) for one in self.labels.events]

    def asks(self, text, name="labels.txt", **answers):
        with pytest.raises(QuestionError) as asked:
            self.read(text, name, **answers)
        return asked.value.question

    @property
    def labels(self):
        return next(one for one in find_one_recording(self.path).label_sets() if one.name == "Jo")

    @property
    def reviewed_s(self):
        return [((first - 1) / FPS, last / FPS) for first, last in self.labels.reviewed]


@pytest.fixture
def session(tmp_path, video):
    return Session(tmp_path, video)


@pytest.mark.parametrize("column", ["participant_id", "Participant ID", "id", "session", "file", "video", "coder"])
def test_a_column_that_names_owners_is_asked_about(session, column):
    table = f"{column},label,start_s,end_s\nA,touch_face,5,7\nB,touch_hair,20,22\n"
    assert session.asks(table).found == {"A": 1, "B": 1}
    assert session.read(table, subjects=["B"]) == [(HAIR, 20, 22)]


@pytest.mark.parametrize(
    "rows",
    [
        "x,touch_face,30,32\ny,touch_hair,5,7",
        "x,touch_face,5,7\ny,touch_hair,9,10\nx,touch_hair,20,22",
        "x,touch_face,5,7\n,touch_face,30,32\ny,touch_hair,9,10",
        "a.mp4,touch_face,5,7\nb.mp4,touch_hair,9,10",
        "P06,touch_face,5,7\nP07,touch_hair,9,10",
    ],
    ids=["restarting", "interleaved", "merged cells", "file names", "codes like ours"],
)
def test_any_column_that_parts_the_rows_is_asked_about(session, rows):
    table = f"Proband,label,start_s,end_s\n{rows}\n"
    question = session.asks(table)
    assert question.column == "Proband"
    assert len(session.read(table, rows={"proband": [list(question.found)[1]]})) == 1
    assert len(session.read(table, rows={"proband": ["all"]})) == rows.count("\n") + 1


@pytest.mark.parametrize(
    ("column", "cells"),
    [("", "0 1 2 3"), ("id", "1 2 3 4"), ("part", "a a b b"), ("size", ".5 .7 .5 .2"), ("kind", "a b a b")],
    ids=["index", "row numbers", "phases", "measurements", "categories"],
)
def test_a_column_that_only_describes_the_rows_is_not_asked_about(session, column, cells):
    rows = zip(cells.split(), [FACE, HAIR] * 2, (5, 10, 15, 20), strict=True)
    lines = [f"{cell},{label},{start},{start + 1}" for cell, label, start in rows]
    assert len(session.read("\n".join([f"{column},label,start_s,end_s", *lines]))) == 4


def test_a_merged_cell_holds_for_its_whole_block(session):
    table = "subject,label,start_s,end_s\nP07,touch_face,5,7\n,touch_face,9,10\nP08,touch_hair,5,7\n,touch_hair,9,10\n"
    assert session.read(table, subjects=["P07"]) == [(FACE, 5, 7), (FACE, 9, 10)]


def test_where_a_header_is_lacking_later_columns_still_part_the_rows(session):
    assert session.asks("5.5,7,touch_face,x\n5.5,8,touch_hair,y\n").column == "D"


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("participant", "P02"),
        ("subject", "child"),
        ("recording", "P07_visit2"),
        ("recording", "P07"),
        ("session", "P07_visit1-2"),
        ("observation", "p 2"),
        ("who", "P02"),
    ],
)
def test_another_owner_must_be_confirmed(session, column, value):
    table = f"{column},label,start_s,end_s\n{value},touch_face,5,7\n"
    assert session.asks(table).found == {value: 1}
    answer = {"observation": value} if column == "observation" else {"subjects": [value]}
    assert session.read(table, **answer) == [(FACE, 5, 7)]


@pytest.mark.parametrize(("column", "value"), [("participant", "p7"), ("video", "P07.mp4"), ("observation", "talk")])
def test_our_own_name_needs_no_confirming(session, column, value):
    assert session.read(f"{column},label,start_s,end_s\n{value},touch_face,5,7\n") == [(FACE, 5, 7)]


@pytest.mark.parametrize(("kind", "name"), [("elan", "later.eaf"), ("csv", "later.events.csv"), ("events", "all.csv")])
def test_our_export_of_another_visit_must_be_confirmed(session, smglive, tmp_path, kind, name):
    labels = by_model([event_at(FACE, 26, 36, FPS)], "aaaa")
    later = save(tmp_path / "later.smglive", idle_frames(60, 2), labels, participant="P07", session_id="b2")
    out = tmp_path / name if kind == "events" else tmp_path
    assert smglive("export", later, "--format", kind, "--out", out).code == 0
    question = session.asks("", name)
    assert session.read("", name, rows={question.column: list(question.found)})
    assert smglive("import", later, tmp_path / name, "--coder", "Jo").code == 0


def test_an_export_of_a_session_with_no_id_is_known_by_its_frames(session, smglive, tmp_path):
    labels = by_model([event_at(FACE, 26, 36, FPS)], "aaaa")
    later = save(tmp_path / "later.smglive", idle_frames(60, 2), labels, participant="P07")
    with closing(sqlite3.connect(later)) as database, database:
        database.execute("DELETE FROM info WHERE key = 'session_id'")
    smglive("export", later, "--format", "elan", "--out", tmp_path / "coded.eaf")
    assert "exported from another session" in session.asks("", "coded.eaf").text
    assert smglive("import", later, tmp_path / "coded.eaf", "--coder", "Jo").code == 0


def test_an_elan_export_of_two_clips_is_asked_about(session):
    table = f"Stück\t{ELAN}\thands\nP07_a\t5000\t7000\ttouch_face\nP08_a\t20000\t22000\ttouch_hair\n"
    assert session.asks(table).column == "Stück"
    assert session.read(table, observation="P07_a") == [(FACE, 5, 7)]


@pytest.mark.parametrize(
    ("table", "answers"),
    [
        ("label,start (min),end (min)\ntouch_face,0.5,0.6", {}),
        ("label,start,end\ntouch_face,30000.5,36000", {"unit": Unit.MILLISECONDS}),
        ("touch_face,30000.5,36000", {"unit": Unit.MILLISECONDS}),
        ("touch_face,0.5,0.6", {"unit": Unit.MINUTES}),
        ("label,start,duration\ntouch_face,151,30", {"unit": Unit.FRAMES}),
        (
            "Was;Ab (ms);Bis (ms)\ntouch_face;30000;36000",
            {"columns": {"label": "was", "start": "Ab (ms)", "end": "Bis (ms)"}},
        ),
        ("x\t0:30\t6\ttouch_face", {"columns": {"label": "D", "start": "B", "duration": "C"}}),
        ("a.ordinal,a.onset,a.offset,a.code\n0,30000,36000,touch_face\n0,30000,36000,touch_face", {}),
        ("a_ordinal,a_onset,a_offset,a_code\n0,00:00:30:000,00:00:36:000,touch_face", {"unit": Unit.MILLISECONDS}),
        ("Time_Relative_sf,Behavior,Event_Type\n30,touch_face,State start\n36,touch_face,State stop", {}),
    ],
)
def test_every_unit_and_layout_gives_the_same_time(session, table, answers):
    assert session.read(table, **answers) == [(FACE, 30, 36)]


@pytest.mark.parametrize("header", ["label,start (h),end (h)", "Geste,Anfang,Ende"])
def test_a_header_that_is_not_understood_is_never_passed_over(session, header):
    assert session.asks(f"{header}\ntouch_face,0.5,0.6\n").topic == Topic.COLUMNS


@pytest.mark.parametrize(
    ("table", "answers", "problem"),
    [
        ("label,start_s,end_s\ntouch_face,5,7", {"unit": Unit.MILLISECONDS}, "--unit can't be ms"),
        ("label,start_frame,end_frame\ntouch_face,5,7", {"offset_s": 2.0}, "take no --offset"),
        ("label,start_frame,end_frame\ntouch_face,5,7", {"times": TimeBase.VIDEO}, "must be linked"),
        ("label,start_s,end_s\ntouch_face,5,7", {"times": TimeBase.EXPORT, "offset_s": 2.0}, "no room for --offset"),
        ("label,start_s,end_s\ntouch_face,5,7", {"rows": {"who": ["x"]}}, "no column 'who'"),
        ("label,start_s,end_s\ntouch_face,5,7", {"columns": {"label": "what", "start": "when"}}, "no columns what"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(session, table, answers, problem):
    with pytest.raises(InputError, match=problem):
        session.read(table, **answers)


@pytest.mark.parametrize(("name", "program"), [("a.TextGrid", "Praat"), ("a.json", "Label Studio")])
def test_a_format_that_is_not_read_is_named(session, name, program):
    with pytest.raises(InputError, match=program):
        session.read("{}", name)


def test_a_videos_frames_go_by_its_own_rate(session):
    session.link(10)
    table = "label,start_frame,end_frame\ntouch_face,121,128\n"
    assert session.asks(table).topic == Topic.TIMES
    assert session.read(table, times=TimeBase.VIDEO) == [(FACE, 20, 22)]
    assert session.reviewed_s == [(0, 30)]


@pytest.mark.parametrize(
    ("lead_s", "row", "start_s", "reviewed_s"),
    [
        (-20, "side.mp4\t20\t40\ttouch_face\t30\t32", 30, (20, 60)),
        (0, "side.mp4\t0\t30\ttouch_face\t10\t12", 10, (0, 30)),
        (0, "side.mp4\t-10\t40\ttouch_face\t-6\t-4", 4, (0, 40)),
        (None, "side.mp4\t36000\t60\ttouch_face\t36010\t36012", 10, (0, 60)),
        (0, "C:/v/first.mp4;C:/v/side.mp4\t5\t30;40\ttouch_face\t45\t47", 10, (0, 40)),
    ],
    ids=["late", "short", "negative offset", "not linked", "second video"],
)
def test_boris_offsets_and_lengths_say_what_was_seen(session, lead_s, row, start_s, reviewed_s):
    if lead_s is not None:
        session.link(lead_s)
    assert session.read(f"{BORIS_9}o\tplayer #1:{row}\n") == [(FACE, start_s, start_s + 2)]
    assert session.reviewed_s == [reviewed_s]


@pytest.mark.parametrize(
    "table",
    [
        f"{BORIS_7}o\tside.mp4\t70\ttouch_face\t40\t42",
        f"{BORIS_9}o\tplayer #1:a.mp4|player #2:side.mp4\t0\t70|40\ttouch_face\t40\t42",
    ],
    ids=["version 7", "second player"],
)
def test_where_boris_does_not_state_the_videos_start_it_is_asked_for(session, table):
    session.link(2)
    assert session.asks(table).topic == Topic.VIDEO_OFFSET
    assert session.read(table, times=TimeBase.VIDEO, offset_s=28) == [(FACE, 10, 12)]
    assert session.reviewed_s == [(0, 38)]


def test_elans_offset_is_that_of_the_linked_camera(session, tmp_path):
    session.link(10)
    document = Eaf()
    document.add_linked_file("file:///front.mp4", mimetype="video/mp4")
    document.add_linked_file("file:///side.mp4", mimetype="video/mp4", time_origin=4000)
    document.add_annotation("default", 20000, 22000, FACE)
    document.to_file(str(tmp_path / "a.eaf"))
    assert session.read("", "a.eaf") == [(FACE, 14, 16)]
    assert session.reviewed_s == [(0, 30)]


def test_a_gesture_on_a_tier_per_hand_is_one(session):
    table = (
        "tier,label,start_s,end_s\nrh,touch_face,5,9\nlh,touch_face,5.2,9.4\nrh,touch_face,9.4,11\nlh,touch_hair,5,9"
    )
    assert session.read(table, tiers=["rh", "lh"]) == [(HAIR, 5, 9), (FACE, 5, 9.4), (FACE, 9.4, 11)]


def test_a_gesture_repeated_beside_its_phases_is_one(session):
    rows = [
        "5000\t5600\ttouch_face\tprep",
        "5600\t8000\ttouch_face\tstroke",
        "9000\t10000\ttouch_face\t",
        "10000\t11000\ttouch_face\t",
    ]
    found = session.read("\n".join([f"{ELAN}\thands\tphase", *rows]), tiers=["hands"])
    assert found == [(FACE, 5, 8), (FACE, 9, 10), (FACE, 10, 11)]


def test_the_command_takes_columns_and_rows(session, smglive, tmp_path):
    (path := tmp_path / "a.csv").write_text("Wer,Was,Ab,Bis\nx,touch_face,5,7\ny,touch_hair,5,7\n")
    command = (
        "import",
        session.path,
        path,
        "--coder",
        "Jo",
        "--columns",
        "label=Was,start=Ab,end=Bis",
        "--unit",
        "seconds",
    )
    assert '--where "Wer=VALUE"' in smglive(*command).err
    assert smglive(*command, "--where", "Wer=y", "--json").json["mapping"] == {HAIR: HAIR}


def test_point_events_agree_within_the_tolerance_and_count_once(session, smglive, tmp_path):
    for coder, times_s in (("A", (10, 10.6, 40)), ("B", (10.4, 11, 40.2))):
        (path := tmp_path / "a.csv").write_text("".join(f"touch_face,{time_s}\n" for time_s in times_s))
        smglive("import", session.path, path, "--coder", coder, "--columns", "label=A,start=B", "--unit", "seconds")
    assert smglive("agreement", session.path, "--json").json["matched"] == 3
    assert smglive("agreement", session.path, "--tolerance", 0.1, "--json").json["matched"] == 0
    assert len(find_one_recording(session.path).effective_labels().events) == 3
