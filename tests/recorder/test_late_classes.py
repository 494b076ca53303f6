from dataclasses import replace

import pytest

from models.evaluation.comparison import LabelComparison
from recorder.data.details import Phase
from recorder.data.labels.classes import SMG_CLASSES, GestureClass, Group
from recorder.data.labels.coders import Coding
from recorder.data.labels.label_set import CORRECTED
from recorder.formats.discovery import find_one_recording
from recorder.session.editing import Editor
from recorder.session.transaction import ConflictError
from tests.app.sessions import by_model, idle_frames, save, spread
from tests.support import read_csv

NAILS = GestureClass(1, "bite_nails", "Biting nails", key="F")
(BITE,) = spread(1, 10, 20, "bite_nails")
CODING = Coding(based_on="live")


@pytest.fixture
def session(tmp_path):
    return find_one_recording(save(tmp_path / "a.smglive", idle_frames(30), by_model(spread(2, 0, 30), "aaaa")))


def edit(session, method, *arguments):
    return Editor.of(session).edit(lambda edit: getattr(edit, method)(CORRECTED, *arguments), CODING)


def undo(session, changes):
    Editor.of(session).edit(lambda edit: edit.reverse(changes), CODING)


def test_an_added_class_gets_a_free_number_and_key_and_can_be_taken_back(session):
    changes = edit(session, "add_class", NAILS)
    assert session.effective_labels().classes == (*SMG_CLASSES, GestureClass(18, "bite_nails", "Biting nails"))
    undo(session, changes)
    assert [labels.name for labels in session.label_sets()] == ["live"]


def test_an_earlier_review_says_nothing_of_an_added_class(session):
    edit(session, "review", (1, 150))
    edit(session, "add_class", NAILS)
    assert session.ground_truth().classes == SMG_CLASSES
    assert session.ground_truth().reviewed == ((1, 150),)

    edit(session, "exchange", None, BITE)
    edit(session, "review", (40, 90))
    assert "bite_nails" in session.ground_truth().class_labels
    assert session.ground_truth().reviewed == ((40, 90),)
    labels = session.effective_labels()
    assert labels.reviewed == ((1, 150),)
    assert BITE in labels.without_unreviewed_classes([(50, 90)]).events
    assert labels.without_unreviewed_classes([(50, 91)]).classes == SMG_CLASSES


@pytest.mark.parametrize(("table", "column"), [("summary", "bite_nails_count"), ("tidy", "count")])
def test_a_late_class_is_counted_only_in_phases_that_were_reviewed_for_it(smglive, tmp_path, table, column):
    phases = (Phase("first", 0, 20), Phase("second", 20, 40))
    path = save(tmp_path / "b.smglive", idle_frames(40), by_model(spread(4, 0, 40), "aaaa"), phases=phases)
    session = find_one_recording(path)
    edit(session, "review", (1, 200))
    edit(session, "add_class", NAILS)
    edit(session, "review", (101, 200))
    assert smglive("export", path, "--format", table, "--out", tmp_path / "table.csv").code == 0
    rows = [row for row in read_csv(tmp_path / "table.csv") if row.get("label", "bite_nails") == "bite_nails"]
    assert [row[column] for row in rows] == ["", "0"]


def test_relabelling_to_a_late_class_takes_nothing_from_the_totals(smglive, session, tmp_path):
    edit(session, "add_class", replace(NAILS, group=Group.HAND_TO_HEAD))
    touch = session.effective_labels().events[0]
    edit(session, "exchange", touch, replace(touch, label="bite_nails"))
    assert smglive("export", session.origin, "--format", "summary", "--out", tmp_path).code == 0
    (row,) = read_csv(tmp_path / "summary.csv")
    names = ("touch_face", "bite_nails", "group_hand_to_head", "micro_gestures")
    assert [row[f"{name}_count"] for name in names] == ["1", "", "2", "2"]


def test_coders_are_compared_only_where_a_late_class_was_looked_for(session):
    edit(session, "review", (1, 150))
    edit(session, "add_class", NAILS)
    before = LabelComparison(*session.label_sets(), 150)
    assert before.classes == SMG_CLASSES
    assert before.spans == ((1, 150),)
    edit(session, "exchange", None, BITE)
    assert LabelComparison(*session.label_sets(), 150).spans == ((BITE.start_frame, BITE.end_frame),)


def test_no_event_is_left_without_its_class(session):
    edit(session, "review", (1, 10))
    adding = edit(session, "add_class", NAILS)
    labelling = edit(session, "exchange", None, BITE)
    with pytest.raises(ConflictError):
        undo(session, adding)
    undo(session, labelling)
    undo(session, adding)
    with pytest.raises(ConflictError):
        edit(session, "exchange", None, BITE)
