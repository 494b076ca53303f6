"""Coders' names, their sets and the record of blindness."""

from dataclasses import replace

import pytest

from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.labels.coders import Coding, agreed_set, coded_set, coder_name
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from recorder.session.editing import Editor
from tests.app.sessions import by_model, idle_frames, save, spread

EVENTS = tuple(spread(4, 0, 10))
BLIND = Coding("Bo", classes=SMG_CLASSES, is_blind=True)


@pytest.fixture
def session(tmp_path):
    return find_one_recording(save(tmp_path / "a.smglive", idle_frames(10), by_model(EVENTS, "aaaa")))


def add(session, coding, event):
    return Editor(session).edit(lambda edit: edit.exchange(coding.name, None, event), coding)


@pytest.mark.parametrize("name", ["", " ", "Live", "ARCHIVE", "cor rected", "agreed", "Model 12ab34cd", "a,b", "a\0"])
def test_a_name_that_would_mislead_is_refused(name):
    with pytest.raises(InputError, match="name"):
        coder_name(name)


def test_a_stored_set_is_replaced_only_on_request_under_any_spelling(session):
    editor = Editor(session)
    assert editor.store(coded_set(" Ann  Lee", SMG_CLASSES, EVENTS[:1], [(1, 50)])) == "Ann Lee"
    again = coded_set("annlee", SMG_CLASSES, EVENTS[1:], [(1, 50)])
    with pytest.raises(InputError, match="already has labels called Ann Lee"):
        editor.store(again)
    editor.store(again, overwrite=True)
    assert session.effective_labels("ANN LEE") == replace(again, name="Ann Lee", coder="Ann Lee")
    editor.store(agreed := agreed_set(["Ann Lee", "Bo"], SMG_CLASSES, EVENTS[:2], [(1, 50)]))
    assert session.label_sets()[-1] == agreed


def test_a_set_begins_with_its_first_edit_and_goes_with_its_last(session):
    for coding, count in ((Coding("Ann", "live"), 5), (BLIND, 1)):
        changes = add(session, coding, replace(EVENTS[0], label="rub_eyes"))
        labels = session.label_sets()[-1]
        assert labels.coder == coding.name
        assert labels.based_on == coding.based_on
        assert labels.is_blind == coding.is_blind
        assert len(labels.events) == count
        Editor(session).edit(lambda edit, changes=changes: edit.reverse(changes), coding)
        assert [labels.name for labels in session.label_sets()] == ["live"]


@pytest.mark.parametrize("was_lifted", [False, True])
def test_a_set_is_blind_only_while_it_holds_no_sighted_edit(session, was_lifted):
    add(session, BLIND, EVENTS[0])
    if was_lifted:
        Editor(session).lift_blinding("Bo")
    assert session.label_sets()[-1].is_blind
    sighted = replace(BLIND, is_blind=was_lifted)
    changes = add(session, sighted, EVENTS[1])
    assert not session.label_sets()[-1].is_blind
    Editor(session).edit(lambda edit: edit.reverse(changes), sighted)
    assert session.label_sets()[-1].is_blind
