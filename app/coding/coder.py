"""Who is at the desk: which set their edits go to, and what a blind coder may be shown."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from recorder.data.copies.identity import fingerprint
from recorder.data.details import Details, Marker, Phase
from recorder.data.labels.classes import Classes
from recorder.data.labels.coders import Coding, coded_set, coder_name
from recorder.data.labels.label_set import CORRECTED, LabelSet, Role
from recorder.data.recording import Recording
from recorder.errors import InputError

_CODE_LENGTH = 6
# From the word with the first separator to the last file ending, since a path may have spaces. "I/O" is none.
_PATH = re.compile(r"(?!I/O)(?<!\S)(\S*[/\\].*(?<! I)[/\\.]\w\S*|\S*[/\\]\S*|\S+\.[A-Za-z]\w+)")


@dataclass(frozen=True)
class Coder:
    name: str = ""  # Without one, edits go to the set `corrected`.
    from_nothing: bool = False
    is_blind: bool = False
    has_seen: bool = False  # This recording's labels or condition, so that hiding them comes too late.

    def __post_init__(self) -> None:
        if self.name:
            coder_name(self.name)
        elif self.from_nothing or self.is_blind:
            raise InputError("Coding from nothing, or blind, needs a coder's name.")

    @property
    def starts_blank(self) -> bool:
        return self.from_nothing or self.is_blind

    def set_name(self, label_sets: Mapping[str, LabelSet]) -> str:
        return coder_name(self.name, label_sets.values()) if self.name else CORRECTED

    def coding(self, shown: LabelSet, label_sets: Mapping[str, LabelSet]) -> Coding:
        """Where an edit to the labels shown goes. Nobody changes another coder's set."""
        name = self.set_name(label_sets)
        if shown.role == Role.AGREED:
            return Coding(shown.name, classes=shown.classes)
        if shown.name == name:  # Should it be undone to nothing, redoing begins it in the same way again.
            return Coding(name, shown.based_on, shown.classes, self.is_blind and not self.has_seen)
        if shown.is_editable:
            whose = f"{shown.coder}'s labels" if shown.coder else "an unnamed coder's corrections"
            raise InputError(f"These are {whose}. To go on with them, choose Coders > Code as.")
        if not self.name:
            if name in label_sets:
                raise InputError(
                    "This recording already has corrections. Choose the corrected labels to go on with them."
                )
            # A model's labels never take the place of an archive's own.
            archives = (s for s in label_sets.values() if s.role == Role.ARCHIVE)
            return Coding(name, next((s for s in archives if s.class_labels == shown.class_labels), shown).name)
        if name in label_sets or self.starts_blank:
            raise InputError(f"These are not {name}'s labels. Choose {name} under Labels to go on coding.")
        return Coding(name, shown.name)


UNNAMED = Coder()


def blank_set(name: str, others: Mapping[str, LabelSet], model_classes: Classes, frame_count: int) -> LabelSet:
    """With the classes that the others use, a person's before a model's, so that the sets can be compared."""
    pattern = min(reversed(list(others.values())), key=lambda labels: labels.is_by_model, default=None)
    return replace(coded_set(name, pattern.classes if pattern else model_classes, (), ()), holes=((1, frame_count),))


def neutral_details(details: Details) -> Details:
    """Names give the condition away, so phases and markers are only numbered."""
    phases = (Phase(f"Phase {number}", p.start_s, p.end_s) for number, p in enumerate(details.phases, 1))
    markers = (Marker(marker.time_s, str(number)) for number, marker in enumerate(details.markers, 1))
    return Details(details.fps, markers=tuple(markers), phases=tuple(phases)).recorded_as(details)


def neutral_name(recording: Recording) -> str:
    """The same on every day and in every copy, so that a blind coder can keep track."""
    return f"Recording {fingerprint(recording)[:_CODE_LENGTH]}"


def without_paths(message: str) -> str:
    """A file's name or folder may give the condition away."""
    return _PATH.sub("a file", message)
