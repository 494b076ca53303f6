"""`smglive import`"""

from dataclasses import replace

import numpy as np
import pytest
from pympi import Eaf

from app.tasks.batch import Batch
from app.tasks.importing.questions import ImportChoices, QuestionError, Topic
from app.tasks.importing.store import import_labels
from recorder.data.details import Marker
from recorder.data.video_link import Alignment, VideoLink
from recorder.formats.discovery import find_one_recording
from recorder.session.editing import Editor
from tests.app.sessions import FPS, by_model, idle_frames, save
from tests.events import event_at

FACE, HAIR, LEGS = "touch_face", "touch_hair", "move_legs"
LIVE = [
    (HAIR, 3, 8),
    (FACE, 12, 30),
    (FACE, 51, 60),
    (LEGS, 55, 70),
    (HAIR, 101, 110),
    (FACE, 200, 200),
    (LEGS, 281, 300),
]
# The video began early or late, and its clock may drift. The late one begins during the second gesture.
ALIGNMENTS = [Alignment.of_line(*line) for line in ((12.3456, 1), (-4.8, 1), (7.25, 1.02), (-3.0004, 0.98))]


@pytest.fixture
def session(tmp_path):
    labels = by_model([event_at(*row, FPS) for row in LIVE], "aaaa")
    markers = (Marker(10.0, "clap"), Marker(31.2, "question"))
    return save(tmp_path / "P07.smglive", idle_frames(60), labels, participant="P07", markers=markers)


@pytest.fixture
def imported(smglive, session, tmp_path):
    def run(text, *options):
        (tmp_path / "labels.csv").write_text(text)
        return smglive("import", session, tmp_path / "labels.csv", "--coder", "Jo", *options)

    return run


def link(session, alignment):
    video = session.with_name("video.mp4")
    video.write_bytes(b"video")
    recording = find_one_recording(session)
    saved = recording.extras.video()
    Editor.of(recording).edit(lambda edit: edit.link_video(saved, VideoLink(video, alignment), session.parent))


def counted(session):
    return find_one_recording(session).effective_labels()


def places(session):
    return [(event.label, event.start_frame, event.end_frame) for event in counted(session).events]


def exported(smglive, session, *options):
    path = session.with_suffix(".eaf")
    assert smglive("export", session, "--format", "elan", "--out", path, *options).code == 0
    return path


def edit(path, change):
    document = Eaf(str(path), suppress_version_warning=True)
    change(document)
    path.unlink()
    document.to_file(str(path))


@pytest.mark.parametrize("alignment", [None, *ALIGNMENTS])
def test_our_elan_file_comes_back_with_exactly_its_edits(smglive, session, alignment):
    if alignment:
        link(session, alignment)
    path = exported(smglive, session)

    def change(document):
        origin_ms = int(document.media_descriptors[0].get("TIME_ORIGIN", 0)) if alignment else 0

        def ms(frame):
            """Where a person who watches the video in ELAN sees that frame."""
            return round(1000 * (alignment or Alignment()).video_s((frame - 1) / FPS)) - origin_ms

        for frame in (53, 105, 290):
            assert document.remove_annotation("gestures", ms(frame)) == 1
        for label, first, last in ((HAIR, 51, 60), (FACE, 151, 163), (LEGS, 275, 296)):
            document.add_annotation("gestures", ms(first), ms(last + 1), label)

    edit(path, change)
    link(session, Alignment.of_line(1.0, 1))  # The file carries the alignment that it was made with.
    assert smglive("import", session, path, "--coder", "Jo").code == 0
    assert places(session) == [*LIVE[:2], (HAIR, 51, 60), LIVE[3], (FACE, 151, 163), LIVE[5], (LEGS, 275, 296)]
    assert smglive("agreement", session, "--coders", "Jo,live", "--json").json["same_model"]


@pytest.mark.parametrize("clap_s", [14.5, 10, 6.2])
def test_a_file_of_version_0_1_0_is_placed_by_its_markers(smglive, session, clap_s):
    video = session.with_name("video.mp4")
    video.write_bytes(b"video")
    path = exported(smglive, session, "--video", video, "--sync", f"clap={clap_s}")
    edit(path, lambda document: [document.remove_property(f"smglive.time_{name}") for name in ("offset_s", "rate")])
    assert smglive("import", session, path, "--coder", "Jo").code == 0
    assert places(session) == LIVE
    edit(path, lambda document: document.remove_tier("markers"))
    refused = smglive("import", session, path, "--coder", "Jo", "--force")
    assert ("its markers are not the session's" in refused.err) == (clap_s <= 10)


@pytest.mark.parametrize("alignment", ALIGNMENTS)
def test_a_videos_times_follow_the_saved_alignment(smglive, session, imported, tmp_path, alignment):
    link(session, alignment)
    start_s, end_s = alignment.video_s(40), alignment.video_s(44)
    boris = "Observation id,Media file,Time offset (s),Behavior,Start (s),Stop (s)\no,{},100,touch_face,{},{}\n"
    assert imported(boris.format("video.mp4", start_s + 100, end_s + 100), "--covers", "0:60").code == 0
    assert places(session) == [(FACE, 201, 220)]
    assert "coded from other.mp4" in imported(boris.format("other.mp4", 1, 2), "--force").err

    document = Eaf()
    document.add_linked_file("file:///C:/films/video.mp4", mimetype="video/mp4", time_origin=2000)
    document.add_annotation("default", round(1000 * start_s) - 2000, round(1000 * end_s) - 2000, "Playing with hair")
    document.to_file(str(tmp_path / "theirs.eaf"))
    assert smglive("import", session, tmp_path / "theirs.eaf", "--coder", "Jo", "--force").code == 0
    assert places(session)[-1] == (HAIR, 201, 220)
    assert counted(session).reviewed == ((max(round(alignment.time_s(2) * FPS) + 1, 1), 300),)

    table = f"label,start_s,end_s\nmove_legs,{start_s},{end_s}\n"
    assert "Answer with --times" in imported(table, "--force").err
    assert imported(table, "--force", "--times", "video").code == 0
    assert places(session)[-1] == (LEGS, 201, 220)


@pytest.mark.parametrize("alignment", [None, ALIGNMENTS[0]])
def test_elans_text_export_of_our_file_has_the_same_frames(smglive, imported, session, alignment):
    if alignment:
        link(session, alignment)
    document = Eaf(str(exported(smglive, session)), suppress_version_warning=True)
    tiers = [tier for tier in document.get_tier_names() if tier.startswith("gestures")]
    rows = [("gestures", "P07", *row) for tier in tiers for row in document.get_annotation_data_for_tier(tier)]
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    assert imported(text, *(("--times", "export") if alignment else ())).code == 0
    assert places(session) == LIVE


def test_an_elan_file_of_version_0_2_ends_as_its_last_frame_begins(smglive, session):
    def as_then(document):
        document.properties = [pair for pair in document.properties if pair[0] != "smglive.frame_s"]
        for tier in ("gestures", "gestures 2"):
            document.remove_all_annotations_from_tier(tier)
        document.add_annotation("gestures", 10_000, 11_800, FACE)

    edit(path := exported(smglive, session), as_then)
    assert smglive("import", session, path, "--coder", "Jo").code == 0
    assert places(session) == [(FACE, 51, 60)]


def test_an_event_that_ends_before_a_dropout_keeps_its_last_frame(smglive, tmp_path):
    frames = idle_frames(20)
    frames["time_s"][50:] += 30
    session = save(tmp_path / "a.smglive", frames)
    (tmp_path / "a.csv").write_text("label,start_s,end_s\ntouch_face,9,10\n")
    assert smglive("import", session, tmp_path / "a.csv", "--coder", "Jo").code == 0
    assert places(session) == [(FACE, 46, 50)]


def test_seconds_go_by_the_frames_own_times(smglive, tmp_path):
    frames = idle_frames(20)
    frames["time_s"][50:] += 30  # The sensor dropped out.
    session = save(tmp_path / "a.smglive", frames)
    (tmp_path / "a.csv").write_text("label,start_s,end_s\ntouch_face,41.09,42.11\n")
    assert smglive("import", session, tmp_path / "a.csv", "--coder", "Jo").code == 0
    assert places(session) == [(FACE, 56, 61)]


def test_the_task_asks_until_nothing_is_left_to_guess(session, tmp_path):
    path = tmp_path / "a.csv"
    rows = [
        "o1,hands,P,face touch,1,5",
        "o1,hands,P,cough,6,9",
        "o1,hands,E,nod,1,5",
        "o1,talk,P,hi,1,5",
        "o2,,,nod,1,5",
    ]
    path.write_text("\n".join(["observation,tier,subject,label,start,end", *rows]))
    recording, answers = find_one_recording(session), ImportChoices()
    for topic, found, answer in [
        (Topic.UNIT, {}, "frames"),
        (Topic.OBSERVATION, {"o1": 4, "o2": 1}, "o1"),
        (Topic.TIERS, {"hands": 3, "talk": 1}, ["Hands"]),
        (Topic.SUBJECTS, {"P": 2, "E": 1}, ["P"]),
        (Topic.LABELS, {"face touch": 1, "cough": 1}, {"face touch": FACE, "cough": "skip"}),
    ]:
        with pytest.raises(QuestionError) as asked:
            import_labels(Batch(), recording, path, "Jo", answers)
        assert asked.value.question.topic == topic
        assert asked.value.question.found == found
        assert len(recording.label_sets()) == 1
        answers = replace(answers, **{topic: answer})
    notes = " ".join(import_labels(Batch(), recording, path, "Jo", answers).result["notes"])
    assert places(session) == [(FACE, 1, 5)]
    assert all(f"{name!r} (1)" in notes for name in ("o2", "talk", "E", "cough"))


def test_what_is_left_out_or_changed_is_named(imported, session):
    rows = ["touch_face,2,2", "touch_hair,58,70", "move_legs,61,62", "fold_arms,5,6", "fold_arms,5,6"]
    outcome = imported("\n".join(["label,start_s,end_s", *rows]))
    assert places(session) == [(FACE, 11, 11), ("fold_arms", 26, 30), (HAIR, 291, 300)]
    for words in (
        "Point events, kept as one frame each (1): touch_face at 2.000 s (line 2)",
        "Cut short at the recording's start or end (1): touch_hair",
        "past the recording's end (1): move_legs",
        "a second time (1): fold_arms at 5.000 s (line 6)",
    ):
        assert words in outcome.err


def test_outside_what_a_file_covers_nothing_is_labelled(imported, session):
    outcome = imported("label,start_s,end_s\nfold_arms,5,6\nfold_arms,50,51\n", "--covers", "0:30")
    assert places(session) == [("fold_arms", 26, 30)]
    assert counted(session).reviewed == ((1, 150),)
    assert "fold_arms at 50.000 s" in outcome.err


def test_a_coders_set_is_replaced_only_when_asked(imported, session):
    imported("label,start_frame,end_frame\ntouch_face,1,5\n")
    other = "label,start_frame,end_frame\ntouch_hair,1,5\n"
    assert "already has labels by Jo" in imported(other, "--coder", " JO").err
    assert imported(other.replace("hair", "hare"), "--force").code == 1
    assert places(session) == [(FACE, 1, 5)]
    assert imported(other, "--force").code == 0
    assert places(session) == [(HAIR, 1, 5)]


def test_modifiers_and_tiers_can_name_the_class(imported, session):
    boris = "Observation id,Behavior,Modifiers,Start (s),Stop (s)\no,touch,face,1,2\no,touch,hair,3,4\no,12,,5,6\n"
    assert all(name in imported(boris).err for name in ("'touch|hair' (1), perhaps touch_hair", "'12' (1)"))
    imported(boris, "--map", "touch|hair=touch_hair", "--map", "touch=touch_face", "--map", "12=skip")
    assert places(session) == [(FACE, 6, 10), (HAIR, 16, 20)]
    tiers = ("--tier", "Moving legs", "--tier", "face", "--map", "face=touch_face")
    imported("Moving legs\t\t1.0\t2.0\t\nface\t\t3.0\t4.0\tleft\n", "--force", *tiers)
    assert places(session) == [(LEGS, 6, 10), (FACE, 16, 20)]


@pytest.mark.parametrize(
    ("rows", "options", "problem"),
    [
        ("label,start_frame,end_frame\ntouch_face,0,5", (), "count from 1"),
        ("label,start_s,end_s\ntouch_face,5,4", (), "(line 2) ends before it starts"),
        ("label,start_s,end_s\ntouch_face,5000,6000", (), "None of it fits"),
        ("label,start_s,end_s,start_frame,end_frame\ntouch_face,4,5,100,125", (), "Answer with --unit"),
        ("label,start_s,end_s\nnod,4,5", ("--map", "nod=head"), "'head' is no class"),
        ("label,start_s,end_s\nnod,4,5", ("--map", "nod"), "--map takes"),
        ("label,start_s,end_s\nnod,4,5", ("--tier", "hands"), "Nothing in it is of the tier 'hands'"),
        ("label,start_s,end_s\nnod,4,5", ("--times", "video"), "has no video"),
        ("label,start_s,end_s\nnod,4,5", ("--coder", "live"), "name of other labels"),
    ],
)
def test_a_refusal_stores_nothing(imported, session, rows, options, problem):
    outcome = imported(rows, *options)
    assert outcome.code == 1
    assert problem in outcome.err
    assert places(session) == LIVE


def test_another_participants_export_is_queried(smglive, session, tmp_path):
    other = save(tmp_path / "P08.smglive", idle_frames(60, 2), participant="P08")
    assert "gives its subject as P07" in smglive("import", other, exported(smglive, session), "--coder", "Jo").err


def test_evaluate_reads_the_same_files(smglive, session, tmp_path):
    link(session, ALIGNMENTS[2])
    path = exported(smglive, session)
    smglive("import", session, path, "--coder", "Jo")
    for events in (path, tmp_path):
        result = smglive("evaluate", session, "--events", events, "--json").json
        assert result["hits"] == len(LIVE)
        assert result["f1"] == 1
        assert result["kappa"] == 1


@pytest.mark.parametrize(
    ("name", "options", "spans_s"),
    [
        ("boris-tabular.csv", ("--subject", "subject1"), [(3.3, 7.75), (9.9, 16.2), (18.35, 24.475)]),
        ("boris-aggregated.tsv", ("--subject", "subject1"), [(266.165, 276.69), (280.965, 294.215)]),
        (
            "boris-aggregated.tsv",
            ("--subject", "subject2", "--map", "p=touch_hair"),
            [(286.215, 292.065), (314.49, 314.49), (316.065, 316.065), (317.39, 320.365)],
        ),
    ],
)
def test_boris_own_samples(smglive, real_data, tmp_path, name, options, spans_s):
    session = save(tmp_path / "a.smglive", idle_frames(330))
    path = real_data / "other-formats" / name
    assert smglive("import", session, path, "--coder", "Jo", "--map", "s=touch_face", *options).code == 0
    found = [(event.start_s, event.stop_s(FPS)) for event in counted(session).events]
    spans_s = [(start_s, max(end_s, start_s + 1 / FPS)) for start_s, end_s in spans_s]  # A point has one frame.
    np.testing.assert_allclose(found, spans_s, rtol=0, atol=0.5 / FPS + 1e-9)


def test_a_copy_of_another_coders_labels_is_known_for_one(smglive, imported, session):
    imported("label,start_s,end_s\nfold_arms,5,6\n")
    path = exported(smglive, session)
    assert smglive("import", session, path, "--coder", "Al", "--covers", "0:30").code == 0
    result = smglive("agreement", session, "--json").json
    assert result["same_start"] is True
    assert result["same_model"] is False
    assert result["seconds"] == 30
    assert len(find_one_recording(session).effective_labels("Al").events) == 1
