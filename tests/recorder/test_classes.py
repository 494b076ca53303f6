import pytest

from recorder.data.labels.classes import CLASS_KEYS, SMG_CLASSES, GestureClass, Group, all_classes
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.formats.labels.class_file import read_classes, write_classes

NAILS = GestureClass(18, "bite_nails", "Biting nails", True, Group.HAND_TO_HEAD, "K", '=A "nail", at the teeth')


def classes_in(tmp_path, text):
    (tmp_path / "classes.csv").write_text(text)
    return read_classes(File(tmp_path / "classes.csv"))


def test_every_smg_class_has_its_own_key_and_a_definition():
    assert len({gesture.key for gesture in SMG_CLASSES} & set(CLASS_KEYS)) == 17
    assert all(gesture.definition for gesture in SMG_CLASSES)


def test_classes_are_read_as_they_were_written(tmp_path):
    classes = (*SMG_CLASSES, NAILS, GestureClass(19, "nod", "Nod", False))
    write_classes(tmp_path / "classes.csv", classes)
    assert read_classes(File(tmp_path / "classes.csv")) == classes


@pytest.mark.parametrize(
    "text",
    [
        "1,bite,Biting,yes,hand_to_head,k\n2,nod,Nod,no\n",
        "Key;ID;Label;Name;Group;Micro gesture\nk;1;bite;Biting;Hand to head;yes\n;2;nod;Nod;;no\n",
    ],
)
def test_the_group_and_key_are_optional(tmp_path, text):
    assert [(c.group, c.key) for c in classes_in(tmp_path, text)] == [(Group.HAND_TO_HEAD, "K"), (None, "")]


@pytest.mark.parametrize(
    ("ending", "message"), [("face", "the group should be"), (",a", "the key should be"), (",k", "K is listed twice")]
)
def test_a_bad_group_or_key_is_named(tmp_path, ending, message):
    with pytest.raises(InputError, match=message):
        classes_in(tmp_path, f"1,nod,Nod,yes,,K\n2,bite,Biting,yes,{ending}\n")


def test_no_two_classes_come_to_share_a_key(tmp_path):
    own = classes_in(tmp_path, "1,nod,Nod,yes,,F\n2,touch_face,Face,yes\n3,touch_hair,Hair,yes\n")
    assert [gesture.key for gesture in own] == ["F", "", "H"]
    assert all_classes([SMG_CLASSES, own])[-1].key == ""
