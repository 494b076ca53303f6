"""A study's coding scheme: its classes with their keys and definitions, and the modifiers of an event."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from recorder.data.labels.classes import CLASS_KEYS, RESERVED_KEYS, Classes, GestureClass, Group, all_classes
from recorder.data.labels.label_set import name_key
from recorder.errors import InputError
from recorder.files.limits import MAX_CLASSES

_WORD = re.compile(r"[^\W\d_]\w{0,39}")  # One that R takes as a column's name.


@dataclass(frozen=True)
class SchemeClass:
    """What a study says about a class. Whatever it leaves empty stays as the model or the labels have it."""

    name: str = ""
    key: str = ""
    definition: str = ""
    group: Group | None = None  # Only for a class that the study adds.
    modifiers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scheme:
    """The classes that a study adds or rewords, by label, and the values of each modifier, by name."""

    classes: dict[str, SchemeClass] = field(default_factory=dict, hash=False)
    modifiers: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def reworded(self, classes: Classes) -> Classes:
        """Return these classes with the scheme's names, keys and definitions. Any other gives up a key that it uses."""
        taken = {one.key for one in self.classes.values()}

        def worded(gesture: GestureClass) -> GestureClass:
            own = self.classes.get(gesture.label, SchemeClass())
            key = own.key or ("" if gesture.key in taken else gesture.key)
            name, definition = own.name or gesture.name, own.definition or gesture.definition
            return replace(gesture, name=name, key=key, definition=definition)

        return tuple(map(worded, classes)) if self.classes else classes

    def lacking_from(self, classes: Classes) -> Classes:
        """Return the scheme's classes that are not among these."""
        known, last_id = {one.label for one in classes}, max((one.file_id for one in classes), default=0)
        new = [(label, own) for label, own in self.classes.items() if label not in known]
        return self.reworded(
            tuple(
                GestureClass(last_id + number, label, label.replace("_", " ").capitalize(), group=own.group)
                for number, (label, own) in enumerate(new, 1)
            )
        )

    def applied_to(self, classes: Classes) -> Classes:
        """Return these classes as the scheme words them, followed by those that it adds."""
        return all_classes([self.reworded(classes), self.lacking_from(classes)]) if self.classes else classes

    def modifiers_of(self, label: str) -> dict[str, tuple[str, ...]]:
        """Return a class's modifiers with their values: those that it lists, and any that no class lists."""
        listed = {name for one in self.classes.values() for name in one.modifiers}
        own = self.classes.get(label, SchemeClass()).modifiers
        return {name: values for name, values in self.modifiers.items() if name in own or name not in listed}

    def check(self) -> None:
        """Refuse a faulty class or modifier."""
        if len(self.classes) > MAX_CLASSES:
            raise InputError(f"the scheme has {len(self.classes)} classes, past the limit of {MAX_CLASSES}")
        for what, names in (("class's label", self.classes), ("modifier", self.modifiers)):
            for name in names:
                if not _WORD.fullmatch(name):
                    raise InputError(f"the {what} {name!r} should be a letter, then up to 39 letters, digits or _")
        for name, values in self.modifiers.items():
            if not values:
                raise InputError(f"the modifier {name} needs its values, such as left and right")
            if len(set(map(name_key, values))) < len(values):
                raise InputError(f"the modifier {name} lists a value twice")
        keys = Counter(one.key for one in self.classes.values())
        for label, one in self.classes.items():
            if one.key and one.key not in CLASS_KEYS:
                reserved = ", ".join(RESERVED_KEYS)
                raise InputError(f"the key of {label} should be one digit, or one letter other than {reserved}")
            if one.key and keys[one.key] > 1:
                raise InputError(f"{label} and another class both have the key {one.key}")
            for name in one.modifiers:
                if name not in self.modifiers:
                    raise InputError(f"{label} has the modifier {name!r}, which is not among the study's modifiers")


def scheme_class(label: str, name: str, key: str, definition: str, group: str, modifiers: Iterable[str]) -> SchemeClass:
    """Return a class of the scheme from what was typed, in any letter case."""
    found = next((one for one in Group if name_key(group) in (one, name_key(one.words))), None)
    if group and not found:
        raise InputError(f"the group of {label} should be one of {', '.join(Group)}, not {group!r}")
    return SchemeClass(name, key.upper(), definition, found, tuple(one.lower() for one in modifiers))
