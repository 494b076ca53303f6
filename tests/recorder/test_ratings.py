"""A session keeps ratings, and takes them only from someone who is still blind."""

import sqlite3
from contextlib import closing

import pytest

from recorder.data.details import Condition
from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.labels.coders import Coding
from recorder.data.labels.ratings import Rating
from recorder.formats.discovery import find_one_recording
from recorder.session.editing import Editor
from recorder.session.tables.rating_rows import NotBlindError
from tests.app.sessions import by_model, idle_frames, save, spread

SES, NES = Condition.SES, Condition.NES
FIRST, SECOND = (0.0, 4.1), (5.0, 9.0)
EVENTS = spread(2, 0, 10)
BLIND = Coding("Ann", classes=SMG_CLASSES, is_blind=True)


@pytest.fixture
def session(tmp_path):
    return find_one_recording(save(tmp_path / "a.smglive", idle_frames(10), by_model(EVENTS, "aaaa")))


def code(session, coding):
    return Editor(session).edit(lambda edit: edit.exchange(coding.name, None, EVENTS[0]), coding)


def test_each_rater_has_one_rating_of_a_span_under_any_spelling(session):
    editor = Editor(session)
    for rating in (("Ann", FIRST, SES), ("Bo", FIRST, SES), ("ANN", FIRST, NES), ("Ann", SECOND, SES)):
        editor.rate(*rating)
    editor.rate("ann", SECOND, None)
    assert session.ratings() == (Rating("Bo", FIRST, SES), Rating("Ann", FIRST, NES))


@pytest.mark.parametrize("see", [lambda s: Editor(s).lift_blinding("ann"), lambda s: code(s, Coding("Ann", "live"))])
def test_ratings_are_final_once_the_rater_has_seen_the_rest(session, see):
    Editor(session).rate("Ann", FIRST, SES)
    see(session)
    for span, condition in ((FIRST, NES), (FIRST, None), (SECOND, SES)):
        with pytest.raises(NotBlindError):
            Editor(session).rate("Ann", span, condition)
    Editor(session).rate("Bo", FIRST, NES)
    assert session.ratings() == (Rating("Ann", FIRST, SES), Rating("Bo", FIRST, NES))


def test_undoing_ones_labels_does_not_make_one_blind_again(session):
    changes = code(session, BLIND)
    Editor(session).lift_blinding("Ann")
    Editor(session).edit(lambda edit: edit.reverse(changes), BLIND)
    assert session.was_seen_by("Ann")
    code(session, BLIND)
    assert not session.label_sets()[-1].is_blind


def test_a_damaged_rating_costs_no_other(session):
    Editor(session).rate("Ann", FIRST, SES)
    Editor(session).rate("Ann", SECOND, NES)
    Editor(session).lift_blinding("Ann")
    with closing(sqlite3.connect(session.file.path)) as database, database:
        database.execute("UPDATE ratings SET condition = 'S3S' WHERE start_s = 0")
    salvaged = find_one_recording(session.file.path)
    assert salvaged.lost() == "some of its ratings"
    assert salvaged.ratings() == (Rating("Ann", SECOND, NES),)
    assert salvaged.was_seen_by("Ann")
