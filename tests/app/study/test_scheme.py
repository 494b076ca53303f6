"""A study's coding scheme, from study.toml through coding to the tables and ELAN."""

import shutil
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from pympi.Elan import Eaf

from app.coding.coder import Coder
from app.coding.edits import ChangeEvent, ChangeModifiers, MarkReviewed
from app.coding.review import Review
from app.study.editor_rows import scheme_cells, scheme_from
from app.study.recordings import find_one_recording
from app.study.toml_reading import parse_study, read_study
from app.study.toml_writing import save_study
from models.stress.baseline import StressOptions
from recorder.data.labels.label_set import AGREED
from recorder.errors import InputError
from recorder.session.transaction import ConflictError
from tests.app.coding.conftest import settled
from tests.app.sessions import FPS, by_model, idle_frames, save, spread
from tests.support import read_csv

STUDY = """
[scheme.Touch_face]
key = "h"  # As in the manual.
definition = "A hand touches the face."
modifiers = ["Hand"]

[scheme.nod]
name = "Nodding"
key = "F"

[modifiers]
hand = ["left", "right"]
force = ["light", "=firm"]
"""
FIRST, SECOND = spread(2, 0, 10)
(NOD,) = spread(1, 12, 14, "nod")
WHOLE = [(1, 20 * FPS)]


@pytest.fixture
def path(tmp_path, model):
    (folder := tmp_path / "study").mkdir()
    (folder / "study.toml").write_text(STUDY)
    return save(folder / "P1.smglive", idle_frames(20), by_model([FIRST, SECOND], model.hash), participant="P1")


@pytest.fixture
def code(path, model, tmp_path):
    with ExitStack() as stack:

        def open_as(name, place=path, **how):
            review = Review(find_one_recording(place), model, StressOptions(), tmp_path, Coder(name, **how))
            return settled(stack.enter_context(closing(review)))

        yield open_as


@pytest.fixture
def events(smglive, path, tmp_path):
    def export(*columns):
        assert smglive("export", path.parent, "--format", "events", "--out", tmp_path / "e.csv", "--force").code == 0
        return [tuple(row[column] for column in columns) for row in read_csv(tmp_path / "e.csv")]

    return export


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ('key = "F"', 'key = "H"', "both have the key H"),
        ('key = "F"', 'key = "a"', "key of nod should be one digit, or one letter other than"),
        ('key = "F"', 'kee = "F"', r"\[scheme.nod\] has 'kee'"),
        ('key = "F"', 'group = "head"', "group of nod should be one of"),
        ('["Hand"]', '["side"]', "modifier 'side', which is not among"),
        ('["left", "right"]', "[]", "hand needs its values"),
        ("scheme.nod", 'scheme."a nod"', "label 'a nod' should be"),
    ],
)
def test_a_faulty_scheme_is_named(tmp_path, right, wrong, named):
    with pytest.raises(InputError, match=named):
        parse_study(STUDY.replace(right, wrong), tmp_path)


def test_the_editors_rows_change_only_what_was_typed(path):
    study = read_study(path.parent)
    (face, _), modifiers = scheme_cells(study.scheme)
    scheme = scheme_from([face, ("", "Head shake", "s", "", "Posture", "force")], modifiers)
    save_study(study, replace(study, scheme=scheme))
    assert list(read_study(path.parent).scheme.classes) == ["touch_face", "head_shake"]
    assert 'key = "h"  # As in the manual.' in study.path.read_text()


@pytest.mark.parametrize("is_blind", [False, True])
def test_a_coder_has_the_studys_keys_and_classes(code, events, is_blind):
    review = code("Ann", is_blind=is_blind)
    keys = {gesture.label: gesture.key for gesture in review.classes}
    assert [keys[label] for label in ("touch_face", "nod", "touch_hair")] == ["H", "F", ""]
    review.apply(MarkReviewed([]))
    assert not review.history.can_undo
    review.apply(ChangeEvent(None, NOD))
    review.history.undo()
    assert "Ann" not in review.history.saved.label_sets
    review.history.redo()
    review.poll()
    review.apply(MarkReviewed(WHOLE))
    assert ("nod", "yes") in events("label", "counted")


def test_modifiers_follow_their_event_into_the_table_and_elan(code, events, smglive, path, tmp_path):
    shutil.copy(path, path.with_name("backup.smglive"))
    review, other_window = code("Ann"), code("Ann")
    for event in (FIRST, SECOND):
        review.apply(ChangeModifiers(event, {}, {"hand": "left", "force": "=firm"}))
    with pytest.raises(ConflictError):
        other_window.apply(ChangeModifiers(FIRST, {}, {"hand": "right"}))
    review.apply(ChangeEvent(SECOND, replace(SECOND, label="nod")))
    expected = [("touch_face", "left", "'=firm"), ("nod", "", "'=firm")]
    assert events("label", "modifier_hand", "modifier_force") == expected
    review.history.undo()
    assert smglive("export", path, "--format", "elan", "--out", tmp_path / "P1.eaf").code == 0
    hands = Eaf(str(tmp_path / "P1.eaf")).get_annotation_data_for_tier("modifier hand")
    assert hands == [(1000, 2000, "left"), (6000, 7000, "left")]


def test_where_coders_differ_in_a_modifier_the_agreed_one_counts_or_else_the_primary_coders(code, events, path):
    for name, hand in (("Ann", "left"), ("Ben", "right")):
        review = code(name)
        review.apply(MarkReviewed(WHOLE))
        review.apply(ChangeModifiers(FIRST, {}, {"hand": hand}))
    assert events("modifier_hand") == [("left / right",), ("",)]
    path.with_name("study.toml").write_text(f'primary_coder = "Ben"{STUDY}')
    assert events("modifier_hand") == [("right",), ("",)]
    (review := code("Ann")).show(AGREED)
    first = review.labels.events[0]
    review.apply(ChangeModifiers(first, review.queue.modifiers(first), {"hand": "left"}))
    assert events("modifier_hand") == [("left",), ("",)]
