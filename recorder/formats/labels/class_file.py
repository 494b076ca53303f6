"""classes.csv, a lab's own list of gesture classes."""

import re
from pathlib import Path

from recorder.data.labels.classes import (
    CLASS_KEYS,
    RESERVED_KEYS,
    SMG_CLASSES,
    Classes,
    GestureClass,
    Group,
    with_smg_notes,
)
from recorder.errors import InputError
from recorder.files import limits
from recorder.files.fixed_tables import read_table
from recorder.files.paths import File
from recorder.files.tables import Row
from recorder.files.writing import write_csv

CLASS_FILE = "classes.csv"
_COLUMNS = ("id", "label", "name", "micro_gesture")
_EXTRAS = ("group", "key", "definition")
_YES_NO = {"yes": True, "true": True, "y": True, "1": True, "no": False, "false": False, "n": False, "0": False}
_SMG_GROUPS = {gesture.label: gesture.group for gesture in SMG_CLASSES}


def read_classes(file: File) -> Classes:
    classes: list[GestureClass] = []
    for row in read_table(file, _COLUMNS, extras=_EXTRAS):
        gesture = _class_in(row)
        if any(gesture.file_id == known.file_id or gesture.label == known.label for known in classes):
            raise row.error(f"the id {gesture.file_id} or the label {gesture.label!r} is listed twice")
        if gesture.key and any(gesture.key == known.key for known in classes):
            raise row.error(f"the key {gesture.key} is listed twice")
        if len(classes) == limits.MAX_CLASSES:
            raise row.error(f"past the limit of {limits.MAX_CLASSES} classes")
        classes.append(gesture)
    if not classes:
        raise InputError(f"{file} lists no classes.")
    return with_smg_notes(classes)


def write_classes(path: Path, classes: Classes) -> None:
    rows = [
        (c.file_id, c.label, c.name, "yes" if c.micro_gesture else "no", c.group or "", c.key, c.definition)
        for c in classes
    ]
    write_csv(path, (*_COLUMNS, *_EXTRAS), rows)


def share_classes(path: Path, classes: Classes) -> None:
    """Write a folder's list of classes, or check that the one there is the same. All its samples go by it."""
    if not path.exists():
        write_classes(path, classes)
    elif _meanings(read_classes(File(path))) != _meanings(classes):
        raise InputError(f"{path} lists other classes than these labels use. Export them to another folder.")


def _meanings(classes: Classes) -> set[tuple[int, str, bool]]:
    return {(gesture.file_id, gesture.label.strip().lower(), gesture.micro_gesture) for gesture in classes}


def _class_in(row: Row) -> GestureClass:
    file_id, label = row.whole_number("id"), row.cells["label"].lower()
    micro_gesture = _YES_NO.get(_plain(row.cells["micro_gesture"]).lower())
    if micro_gesture is None:
        raise row.error(f"micro_gesture should be yes or no, not {row.cells['micro_gesture']!r}")
    group = re.sub(r"[\s-]+", "_", row.cells["group"].lower())
    if group and group not in tuple(Group):
        raise row.error(f"the group should be empty or one of {', '.join(Group)}, not {row.cells['group'][:40]!r}")
    key = _plain(row.cells["key"]).upper()
    if key and key not in CLASS_KEYS:
        raise row.error(f"the key should be one digit, or a letter other than {RESERVED_KEYS}, not {key[:40]!r}")
    known_group = Group(group) if group else _SMG_GROUPS.get(label)
    return GestureClass(file_id, label, row.cells["name"], micro_gesture, known_group, key, row.cells["definition"])


def _plain(cell: str) -> str:
    """Return a cell without the decimal that a spreadsheet may have added, as in 1.0."""
    return cell.removesuffix(".0").removesuffix(",0")
