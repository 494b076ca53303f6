from dataclasses import replace

import pytest

from app.teaching.custom_classes import CustomClasses
from recorder.data.labels.classes import SMG_CLASSES, GestureClass, Group, label_for
from recorder.errors import InputError

NAILS = GestureClass(0, "bite_nails", " Biting  nails", True, Group.HAND_TO_HEAD, "K", "=Teeth, on a nail")


def test_added_and_reworded_classes_are_there_the_next_time(tmp_path):
    CustomClasses(tmp_path).put(NAILS, SMG_CLASSES, is_new=True)
    CustomClasses(tmp_path).put(replace(SMG_CLASSES[0], name="Shrug"), SMG_CLASSES, is_new=False)
    nails = replace(NAILS, file_id=18, name="Biting nails")
    shrug = replace(SMG_CLASSES[0], name="Shrug")
    assert CustomClasses(tmp_path).merged_with(SMG_CLASSES) == (shrug, *SMG_CLASSES[1:], nails)
    CustomClasses(tmp_path).remove("bite_nails")
    assert CustomClasses(tmp_path).stored() == (shrug,)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"name": " "}, "needs a name"),
        ({"label": "9lives"}, "starts with a letter"),
        ({"label": "upper_body"}, "sum of classes"),
        ({"label": "touch_face"}, "already has the label"),
        ({"name": "folding ARMS"}, "already a class called"),
        ({"key": "F"}, "already has the key"),
    ],
)
def test_a_class_that_would_clash_is_refused(tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        CustomClasses(tmp_path).put(replace(NAILS, **change), SMG_CLASSES, is_new=True)
    assert CustomClasses(tmp_path).stored() == ()


def test_a_label_is_suggested_from_the_name():
    assert label_for("Nägel kauen (links)!") == "nägel_kauen_links"
