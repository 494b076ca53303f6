"""The classes that a lab has added or reworded, kept between runs."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from recorder.data.labels.classes import Classes, GestureClass, all_classes
from recorder.data.text import storable
from recorder.errors import InputError
from recorder.files.paths import File
from recorder.formats.labels.class_file import read_classes, write_classes

# Not classes.csv, which would replace the class list of every archive in a folder below.
_FILE = "own-classes.csv"
_LABEL = re.compile(r"[^\W\d_]\w{0,39}")
_TAKEN_LABELS = re.compile("micro_gestures|upper_body|group_.*")  # The study table has columns of these names.


class CustomClasses:
    """The lab's class file. It is read for every call, so that two windows never undo each other's changes."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / _FILE

    def stored(self) -> Classes:
        return read_classes(File(self.path)) if self.path.exists() else ()

    def merged_with(self, model_classes: Classes) -> Classes:
        """Return the model's classes as the lab has worded them, then the lab's own."""
        stored = self.stored()
        by_label = {gesture.label: gesture for gesture in all_classes([stored, model_classes])}
        return tuple(by_label[label] for label in dict.fromkeys(c.label for c in (*model_classes, *stored)))

    def put(self, gesture: GestureClass, known: Classes, *, is_new: bool) -> None:
        """Add a class to those `known`, or replace the one with its label."""
        gesture = replace(gesture, name=_tidied(gesture.name), definition=_tidied(gesture.definition))
        others = [other for other in known if is_new or other.label != gesture.label]
        _check(gesture, others, is_new=is_new)
        if is_new:
            gesture = replace(gesture, file_id=max((other.file_id for other in known), default=0) + 1)
        all_classes([known, (gesture,)])  # Refuses one class too many.
        by_label = {own.label: own for own in (*self.stored(), gesture)}
        write_classes(self.path, all_classes([tuple(by_label.values())]))

    def remove(self, label: str) -> None:
        """Remove a class from the file. Recordings and models keep their own copy of it."""
        if rest := tuple(own for own in self.stored() if own.label != label):
            write_classes(self.path, rest)
        else:
            self.path.unlink(missing_ok=True)


def _tidied(text: str) -> str:
    return " ".join(storable(text).split())


def _check(gesture: GestureClass, others: Iterable[GestureClass], *, is_new: bool) -> None:
    if not gesture.name:
        raise InputError("The class needs a name.")
    if is_new and not (_LABEL.fullmatch(gesture.label) and gesture.label == gesture.label.lower()):
        raise InputError("A label starts with a letter, and has up to 40 small letters, digits and underscores.")
    if is_new and _TAKEN_LABELS.fullmatch(gesture.label):
        raise InputError(f"The study table uses {gesture.label} for a sum of classes. Choose another label.")
    for other in others:
        if other.label == gesture.label:
            raise InputError(f"{other.name} already has the label {gesture.label}.")
        if other.name.casefold() == gesture.name.casefold():
            raise InputError(f"There is already a class called {other.name}.")
        if gesture.key and other.key == gesture.key:
            raise InputError(f"{other.name} already has the key {gesture.key}.")
