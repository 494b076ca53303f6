"""Named coders at the desk, and settling between them."""

import zipfile
from dataclasses import replace

import pytest

from app.coding.adjudication import Adjudication
from app.coding.coder import Coder
from app.coding.edits import ChangeEvent, ChangeNote, MarkReviewed
from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.labels.coders import Coding, coded_set
from recorder.data.labels.decisions import sets_before_settling
from recorder.data.labels.disputes import Choice
from recorder.data.measures import FollowCorrection
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from recorder.session.editing import Editor
from recorder.session.transaction import ConflictError
from tests.app.sessions import by_model, idle_frames, save, spread

FACE, HAIR = spread(4, 0, 40), spread(4, 0, 40, "touch_hair")
BLIND = Coder("Cy", is_blind=True)


@pytest.fixture
def session(tmp_path):
    """Ann and Bo differ over the last three gestures."""
    ann, bo = (
        coded_set(name, SMG_CLASSES, events, [(1, 200)])
        for name, events in (("Ann", FACE), ("Bo", FACE[:1] + HAIR[1:]))
    )
    return save(tmp_path / "a.smglive", idle_frames(40), by_model(spread(2, 0, 40, "rub_eyes"), "aaaa"), ann, bo)


def stored(path):
    return {labels.name: labels for labels in find_one_recording(path).label_sets()}


def effective(path, name=None):
    return find_one_recording(path).effective_labels(name)


def settle_all(review, choice, first="Ann", second="Bo"):
    settling = Adjudication(review, first, second)
    while (index := settling.next_open(-1)) is not None:
        decide(settling, index, choice)
        settling.refresh()


def decide(settling, index, choice):
    settling.save(settling.disagreements[index], choice)


@pytest.mark.parametrize("name", ["", "Ann", "Cy"])
def test_nobody_edits_another_coders_set(window, session, name):
    before, review = stored(session), window(session, Coder(name))
    review.show("Bo")
    with pytest.raises(InputError, match="These are Bo's labels"):
        review.apply(ChangeEvent(HAIR[1], None))
    assert stored(session) == before


def test_a_set_begun_from_the_model_is_never_shown_as_blind(window, session):
    window(session, Coder("Cy")).apply(MarkReviewed([(1, 5)]))
    with pytest.raises(InputError, match="can't be coded blind"):
        window(session, BLIND)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_blind_coder_of_what_cannot_be_written_gets_a_blind_set_in_its_copy(
    window, session, sample, folder, tmp_path, is_zipped
):
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.write(session, "a.smglive")
    for label, span in (("rub_eyes", (1, 9)), ("fold_arms", (20, 29))):
        review = window(tmp_path / "backup.zip" if is_zipped else sample, BLIND)
        review.apply(ChangeEvent(None, review.frames.event_over(label, span)))
        assert list(review.label_sets) == ["Cy"]
        assert list(review.choices) == ["Cy"]
        assert review.notices == [f"The corrections to {review.name} are kept in a copy"]
    own = stored(folder)["Cy"]
    assert [event.label for event in own.events] == ["rub_eyes", "fold_arms"]
    assert own.is_blind is True


def test_settling_goes_on_another_day_and_keeps_corrections(window, session):
    review = window(session)
    decide(Adjudication(review, "Ann", "Bo"), 0, Choice.SECOND)
    assert not stored(session)["agreed"].is_reviewed(FACE[2])
    review.show("agreed")
    review.apply(ChangeEvent(FACE[0], None))
    settling = Adjudication(window(session), "Bo", "Ann")
    assert list(settling.choices.values()) == [Choice.FIRST]
    assert settling.next_open(-1) == 1
    for index, choice in ((1, Choice.BOTH), (2, Choice.FIRST), (2, Choice.SECOND)):
        decide(settling, index, choice)
    agreed = effective(session)
    assert set(agreed.events) == {HAIR[1], HAIR[2], FACE[2], FACE[3]}
    assert agreed.reviewed == ((1, 200),)


def test_the_second_decision_on_one_disagreement_is_refused(window, session):
    first, second = (Adjudication(window(session), "Ann", "Bo") for _ in range(2))
    decide(first, 0, Choice.FIRST)
    decide(second, 1, Choice.SECOND)
    with pytest.raises(ConflictError):
        decide(first, 1, Choice.NEITHER)
    assert stored(session)["agreed"].events == (FACE[1], HAIR[2])


def test_a_recording_is_refused_until_its_last_dispute_is_settled(window, session):
    review = window(session)
    decide(Adjudication(review, "Ann", "Bo"), 0, Choice.SECOND)
    with pytest.raises(InputError, match=r"a\.smglive: The coders Ann, Bo disagree in 2 places, from 22\.0 s"):
        effective(session)
    review.show("agreed")
    assert review.labels.events == (FACE[0], HAIR[1])
    with pytest.raises(InputError, match="disagree in 2 places"):
        review.labels_to_export()
    settle_all(review, Choice.FIRST)
    assert effective(session).events == (FACE[0], HAIR[1], *FACE[2:])


def test_undoing_the_only_decision_leaves_nothing_of_settling(window, session):
    before, review = stored(session), window(session)
    decide(Adjudication(review, "Ann", "Bo"), 0, Choice.SECOND)
    review.history.undo()
    assert stored(session) == before
    review.history.redo()
    assert stored(session)["agreed"].events == (HAIR[1],)


def test_starting_afresh_opens_every_dispute_again(window, session):
    settle_all(review := window(session), Choice.FIRST)
    (settling := Adjudication(review, "Ann", "Bo")).start_afresh()
    assert settling.choices == {}


def test_a_third_coder_is_settled_against_one_of_the_others(window, session):
    cy = window(session, Coder("Cy", from_nothing=True))
    for event in (*FACE[1:], extra := cy.frames.event_over("fold_arms", (30, 35))):
        cy.apply(ChangeEvent(None, event))
    cy.apply(MarkReviewed([(1, 200)]))
    settle_all(review := window(session), Choice.FIRST)
    with pytest.raises(InputError, match="Ann, Bo, Cy disagree in 2 places"):
        effective(session)
    settle_all(review, Choice.SECOND, "Ann", "Cy")
    assert effective(session).events == (extra, *FACE[1:])


def test_a_coders_edits_after_settling_count_but_leave_agreement_as_it_was(smglive, window, session):
    before = smglive("agreement", session, "--json").out
    settle_all(window(session), Choice.FIRST)
    ann = window(session, Coder("Ann"))
    ann.apply(ChangeEvent(None, added := ann.frames.event_over("rub_hands", (190, 195))))
    ann.apply(ChangeEvent(FACE[0], longer := ann.frames.event_over("touch_face", (8, 16))))
    ann.apply(ChangeEvent(FACE[1], relabelled := ann.frames.event_over("fold_arms", (61, 65))))
    ann.apply(ChangeEvent(FACE[2], None))
    assert effective(session).events == (longer, relabelled, FACE[3], added)
    assert Adjudication(window(session), "Ann", "Bo").next_open(-1) is None
    assert smglive("agreement", session, "--json").out == before


def test_correcting_the_agreed_labels_changes_no_coders_set_and_hides_no_neighbour(window, session):
    settle_all(window(session), Choice.FIRST)
    before, review = stored(session), window(session)
    review.apply(ChangeEvent(None, overlapping := review.frames.event_over("touch_neck", (13, 20))))
    review.apply(ChangeNote(overlapping, "", "left hand"))
    review.apply(ChangeEvent(overlapping, longer := review.frames.event_over("touch_neck", (13, 25))))
    review.apply(ChangeEvent(FACE[3], None))
    assert effective(session).events == review.labels.events == (FACE[0], longer, *FACE[1:3])
    assert effective(session).notes == (("touch_neck", 13, 25, "left hand"),)
    assert stored(session)["Ann"] == before["Ann"]
    assert stored(session)["Bo"] == before["Bo"]


def test_the_window_opens_on_the_events_that_an_export_gives(window, tmp_path):
    path = save(tmp_path / "b.smglive", idle_frames(40), by_model([replace(e, final_s=e.end_s) for e in FACE], "aaaa"))
    for name in ("Ann", "Bo"):
        window(path, Coder(name)).apply(MarkReviewed([(1, 100)]))
    review = window(path)
    assert [event.start_frame for event in review.labels.events] == [event.start_frame for event in FACE]
    assert review.labels.events == effective(path).events
    review.apply(ChangeEvent(review.labels.events[3], None))  # The model's, where neither coder has been.
    review.apply(MarkReviewed([(101, 200)]))
    assert review.labels.events == effective(path).events == tuple(FACE[:3])


def test_events_of_a_person_who_is_followed_after_settling_are_settled_anew(window, session):
    settle_all(window(session), Choice.FIRST)
    editor, nothing = Editor.of(find_one_recording(session)), by_model((), "aaaa")
    editor.edit(lambda edit: edit.follow(FollowCorrection(101, 200, 9), {1: [(101, 200)]}, nothing))
    for name, label in (("Ann", "fold_arms"), ("Bo", "rub_hands")):
        review = window(session, Coder(name))
        review.apply(ChangeEvent(None, review.frames.event_over(label, (130, 140))))
        review.apply(MarkReviewed([(101, 200)]))
    ann = sets_before_settling(list(stored(session).values()))[1]
    assert [event.label for event in ann.events] == ["touch_face", "touch_face", "fold_arms"]
    settle_all(window(session), Choice.SECOND)
    assert [event.label for event in effective(session).events] == ["touch_face", "touch_face", "rub_hands"]


def test_a_set_begun_as_a_sample_keeps_its_mark(session):
    coding = Coding("Cy", classes=SMG_CLASSES, is_sample=True)
    Editor.of(find_one_recording(session)).edit(lambda edit: edit.review("Cy", (1, 50)), coding)
    assert stored(session)["Cy"].is_sample


def test_a_settled_sample_changes_the_model_s_labels_only_in_its_disputes(window, tmp_path):
    sample = replace(coded_set("Ann", SMG_CLASSES, [FACE[0], HAIR[1]], [(1, 150)]), is_sample=True)
    path = save(tmp_path / "b.smglive", idle_frames(40), by_model(FACE, "aaaa"), sample)
    assert effective(path).events == tuple(FACE)
    decide(Adjudication(window(path), "Ann", "live"), 0, Choice.FIRST)
    assert effective(path).events == (FACE[0], HAIR[1], *FACE[2:])


def test_settling_ends_the_time_in_which_a_coder_can_be_blind(window, session):
    window(session, BLIND).apply(MarkReviewed([(1, 200)]))
    Adjudication(window(session), "Ann", "Cy").save()
    assert stored(session)["Cy"].is_blind
    assert window(session, BLIND).would_end_blinding


@pytest.mark.parametrize("path", ["/data/lie study/P1 stressed.smglive", r"C:\lie study\stressed", "stressed.smglive"])
def test_a_message_to_a_blind_coder_names_no_file(path):
    assert BLIND.blindness.message(f"{path} can't be read: disk I/O error.") == "A file can't be read: disk I/O error."
    assert BLIND.blindness.message(f"{path} is damaged.") == "A file is damaged."
    assert BLIND.blindness.message(f"It failed. {path} is damaged.") == "It failed. A file is damaged."
