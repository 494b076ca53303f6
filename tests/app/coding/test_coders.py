"""Named coders at the desk, and settling between them."""

import zipfile

import pytest

from app.coding.coder import Coder, without_paths
from app.coding.settling import Settling
from models.evaluation.comparison import Choice
from recorder.data.classes import SMG_CLASSES
from recorder.data.coders import coded_set
from recorder.errors import InputError
from recorder.formats.finding import find_one_recording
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


def decide(settling, index, choice):
    settling.save(settling.disagreements[index], choice)


@pytest.mark.parametrize("name", ["", "Ann", "Cy"])
def test_nobody_edits_another_coders_set(window, session, name):
    before, review = stored(session), window(session, Coder(name))
    review.show("Bo")
    with pytest.raises(InputError, match="These are Bo's labels"):
        review.exchange(HAIR[1], None)
    assert stored(session) == before


def test_a_set_begun_from_the_model_is_never_shown_as_blind(window, session):
    window(session, Coder("Cy")).mark_reviewed((1, 5), True)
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
        review.exchange(None, review.event_over(label, span))
        assert (list(review.label_sets), review.reference) == (["Cy"], None)
        assert review.notices == [f"The corrections to {review.name} are kept in a copy"]
    own = stored(folder)["Cy"]
    assert ([event.label for event in own.events], own.is_blind) == (["rub_eyes", "fold_arms"], True)


def test_settling_goes_on_another_day_and_keeps_corrections(window, session):
    review = window(session)
    decide(Settling(review, "Ann", "Bo"), 0, Choice.SECOND)
    assert not stored(session)["agreed"].is_reviewed(FACE[2])
    review.show("agreed")
    review.exchange(FACE[0], None)
    settling = Settling(window(session), "Bo", "Ann")
    assert (list(settling.choices.values()), settling.next_open(-1)) == ([Choice.FIRST], 1)
    for index, choice in ((1, Choice.BOTH), (2, Choice.FIRST), (2, Choice.SECOND)):
        decide(settling, index, choice)
    agreed = stored(session)["agreed"]
    assert (set(agreed.events), len(agreed.events)) == ({HAIR[1], HAIR[2], FACE[2], FACE[3]}, 4)
    assert agreed.reviewed == ((1, 200),)


def test_the_second_decision_on_one_disagreement_is_refused(window, session):
    first, second = (Settling(window(session), "Ann", "Bo") for _ in range(2))
    decide(first, 0, Choice.FIRST)
    decide(second, 1, Choice.SECOND)
    with pytest.raises(ConflictError):
        decide(first, 1, Choice.NEITHER)
    assert stored(session)["agreed"].events == (*FACE[:2], HAIR[2])


def test_what_other_coders_agreed_is_not_added_to(window, session):
    review = window(session)
    decide(Settling(review, "Ann", "Bo"), 0, Choice.FIRST)
    with pytest.raises(InputError, match="settled by Ann, Bo"):
        decide(Settling(review, "Ann", "live"), 0, Choice.SECOND)


def test_settling_ends_the_time_in_which_a_coder_can_be_blind(window, session):
    window(session, BLIND).mark_reviewed((1, 200), True)
    Settling(window(session), "Ann", "Cy").save()
    assert stored(session)["Cy"].is_blind
    assert window(session, BLIND).would_end_blinding


@pytest.mark.parametrize("path", ["/data/lie study/P1 stressed.smglive", r"C:\lie study\stressed", "stressed.smglive"])
def test_a_message_to_a_blind_coder_names_no_file(path):
    assert without_paths(f"{path} can't be read: disk I/O error.") == "a file can't be read: disk I/O error."
    assert without_paths(f"{path} is damaged.") == "a file is damaged."
