"""Which labels count."""

from dataclasses import replace

import pytest

from decoder.events import Event
from recorder.data.classes import SMG_CLASSES
from recorder.data.labels import LabelSet, Role
from recorder.errors import InputError
from recorder.formats.finding import find_one_recording
from tests.app.sessions import idle_frames, save
from tests.support import read_csv


def labelled(name, role, label, **fields):
    """An event in each half of a recording of 100 frames."""
    events = tuple(Event(label, first, first + 4, (first - 1) / 5, (first + 3) / 5) for first in (11, 71))
    return LabelSet(name, SMG_CLASSES, events, role=role, **fields)


LIVE = labelled("live", Role.LIVE, "touch_face", model_hash="aaaa")
NEWER = labelled("model bbbb", Role.ANALYSIS, "touch_hair", model_hash="bbbb")
ARCHIVE = labelled("archive", Role.ARCHIVE, "rub_eyes", reviewed=((1, 100),))
ANN = labelled("A", Role.CODING, "touch_neck", reviewed=((1, 50),), coder="A", based_on="live", model_hash="aaaa")
BLANK = labelled("B", Role.CODING, "fold_arms", reviewed=((1, 50),), coder="B")
AGREED = labelled("agreed", Role.AGREED, "rub_hands", reviewed=((1, 50),))


@pytest.mark.parametrize(
    ("label_sets", "name", "expected", "last_reviewed"),
    [
        ((LIVE, NEWER), None, ["touch_hair"] * 2, 0),
        ((LIVE, replace(NEWER, holes=((90, 200),))), None, ["touch_face"] * 2, 0),
        ((ARCHIVE, NEWER), None, ["rub_eyes"] * 2, 100),
        ((LIVE, ANN, NEWER), None, ["touch_neck"] * 2, 50),
        ((LIVE, ARCHIVE, ANN), None, ["touch_neck", "rub_eyes"], 100),
        ((LIVE, BLANK), None, ["fold_arms", "touch_face"], 50),
        ((LIVE, ANN, BLANK, AGREED), None, ["rub_hands", "touch_face"], 50),
        ((LIVE, ANN, AGREED), None, ["rub_hands", "touch_neck"], 50),
        ((LIVE, ANN, BLANK, AGREED), "B", ["fold_arms", "touch_face"], 50),
        ((LIVE, ANN), "live", ["touch_face"] * 2, 0),
    ],
)
def test_the_labels_that_count(tmp_path, label_sets, name, expected, last_reviewed):
    labels = find_one_recording(save(tmp_path / "a.smglive", idle_frames(20), *label_sets)).effective_labels(name)
    assert [event.label for event in labels.events] == expected
    assert labels.reviewed == (((1, last_reviewed),) if last_reviewed else ())


def test_between_two_coders_the_user_chooses(tmp_path):
    session = find_one_recording(save(tmp_path / "a.smglive", idle_frames(20), LIVE, ANN, BLANK))
    assert [labels.author for labels in session.label_sets()] == ["aaaa", "A", "B"]
    with pytest.raises(InputError, match=r"a\.smglive: .* no agreed labels: A, B. .* --labels"):
        session.effective_labels()


def test_time_that_nobody_labelled_is_not_time_without_gestures(smglive, tmp_path):
    smglive("export", save(tmp_path / "a.smglive", idle_frames(20), BLANK), "--format", "summary", "--out", tmp_path)
    (row,) = read_csv(tmp_path / "summary.csv")
    assert (row["fold_arms_count"], row["observed_s"], row["reviewed_share"]) == ("1", "9.8", "0.5")
