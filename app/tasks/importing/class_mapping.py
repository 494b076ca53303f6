"""Mapping a label file's annotations to gesture classes."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache

from app.tasks.importing.questions import SKIP, ImportChoices, Question, Topic
from app.tasks.importing.selection import text_key
from recorder.data.labels.annotations import Annotation, LabelFile
from recorder.data.labels.classes import Classes
from recorder.errors import InputError
from recorder.files.tables import parse_number
from recorder.formats.registry import label_named

SKIPPED = ""  # No class can have this label, whereas one could be called skip.


def class_of_each(
    annotations: Sequence[Annotation], file: LabelFile, classes: Classes, answers: ImportChoices
) -> list[str | None]:
    """Return each annotation's class, or SKIPPED, or None where it is unknown."""
    mapped = {text_key(name): _target(target, classes) for name, target in answers.labels.items()}

    @cache
    def class_of(text: str, modifiers: str, tier: str) -> str | None:
        for name in (full_name(text, modifiers), text):
            if text_key(name) in mapped:
                return mapped[text_key(name)]
        # Another program's code 3 need not be our class 3.
        is_meaningful = file.has_class_numbers or parse_number(text) is None
        own = label_named(text or tier, classes) if is_meaningful else None
        return own or (mapped.get(text_key(tier)) if tier else None)

    return [class_of(one.text, one.modifiers, one.tier) for one in annotations]


def labels_question(found: Mapping[str, int], classes: Classes) -> Question:
    names = {text.casefold(): gesture.label for gesture in classes for text in (gesture.label, gesture.name)}
    close = {name: get_close_matches(name.casefold(), names, 1, 0.7) for name in list(found)[:200]}
    suggested = {name: names[matches[0]] for name, matches in close.items() if matches}
    options = [*(gesture.label for gesture in classes), SKIP]
    return Question(Topic.LABELS, "These labels are none of the classes.", found, options, suggested)


def full_name(text: str, modifiers: str) -> str:
    return "|".join(filter(None, (text, modifiers))) or "(empty)"


def _target(name: str, classes: Classes) -> str:
    label = SKIPPED if text_key(name) == SKIP else label_named(name, classes)
    if label is None:
        raise InputError(f"{name!r} is no class. Choose {SKIP} or one of {', '.join(one.label for one in classes)}.")
    return label
