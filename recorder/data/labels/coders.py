"""The people who code a recording. A coder's label set bears their name."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from decoder.events import Event
from recorder.data.labels.classes import Classes
from recorder.data.labels.label_set import (
    AGREED,
    ARCHIVE,
    CORRECTED,
    HUMAN,
    LIVE,
    PROMPTED,
    LabelSet,
    Role,
    in_time_order,
    name_key,
)
from recorder.data.spans import FRAMES, FrameSpan, merged
from recorder.data.text import storable
from recorder.errors import InputError

_LONGEST_NAME = 40
_RESERVED = re.compile(f"{LIVE}|{ARCHIVE}|{CORRECTED}|{AGREED}|{PROMPTED}|{HUMAN}|model([0-9a-f]{{8}})?")


@dataclass(frozen=True)
class Coding:
    """The set that an edit goes to, and how it begins if it doesn't exist yet."""

    name: str = CORRECTED
    based_on: str | None = None  # None for coding from nothing, which needs `classes`.
    classes: Classes = ()
    is_blind: bool = False  # The coder has been shown nothing but the movement and their own labels.
    is_sample: bool = False

    def __post_init__(self) -> None:
        if self.is_blind and self.based_on is not None:
            raise InputError(f"Blind coding starts from nothing, so it can't go on from the {self.based_on} labels.")


def coder_name(typed: str, label_sets: Iterable[LabelSet] = ()) -> str:
    """Return a typed name, checked and tidied, and spelt as these sets already spell it if they do."""
    name = " ".join(unicodedata.normalize("NFC", storable(typed)).split())
    if not name or len(name) > _LONGEST_NAME or "," in name or not name.isprintable():
        raise InputError(f"A coder's name needs 1 to {_LONGEST_NAME} printable characters, and no comma.")
    same = next((labels for labels in label_sets if name_key(labels.name) == name_key(name)), None)
    if _RESERVED.fullmatch(name_key(name)) or (same and same.role != Role.CODING):
        raise InputError(f"{name!r} is the name of other labels, so a coder can't have it. Choose another.")
    return same.name if same else name


def coded_set(coder: str, classes: Classes, events: Iterable[Event], reviewed: Iterable[FrameSpan]) -> LabelSet:
    """Return a coder's set of labels that were made from nothing, here or elsewhere."""
    spans = merged(reviewed, FRAMES)
    return LabelSet(coder, classes, in_time_order(events), None, spans, role=Role.CODING, coder=coder)


def agreed_set(
    coders: Iterable[str], classes: Classes, events: Iterable[Event], reviewed: Iterable[FrameSpan]
) -> LabelSet:
    spans = merged(reviewed, FRAMES)
    return LabelSet(AGREED, classes, in_time_order(events), None, spans, role=Role.AGREED, coder=", ".join(coders))
