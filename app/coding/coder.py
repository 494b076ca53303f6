"""The person who is coding, and the label set that their edits go to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from app.coding.blindness import Blindness
from recorder.data.labels.classes import Classes
from recorder.data.labels.coders import Coding, coded_set, coder_name
from recorder.data.labels.label_set import CORRECTED, LabelSet, Role
from recorder.errors import InputError


@dataclass(frozen=True)
class Coder:
    """A coder's name, and how they have chosen to work."""

    name: str = ""  # Without one, edits go to the set `corrected`.
    from_nothing: bool = False
    is_blind: bool = False
    has_seen: bool = False  # They were shown this recording's labels or condition, so hiding them comes too late.

    def __post_init__(self) -> None:
        if self.name:
            coder_name(self.name)
        elif self.from_nothing or self.is_blind:
            raise InputError("Coding from nothing, or blind, needs a coder's name.")

    @property
    def starts_blank(self) -> bool:
        return self.from_nothing or self.is_blind

    @property
    def blindness(self) -> Blindness:
        return Blindness(self.is_blind, self.has_seen)

    def set_name(self, label_sets: Mapping[str, LabelSet]) -> str:
        """Return the name of the coder's own set, spelled as the recording spells it."""
        return coder_name(self.name, label_sets.values()) if self.name else CORRECTED

    def coding(self, shown: LabelSet, label_sets: Mapping[str, LabelSet], *, is_blind: bool) -> Coding:
        """Return the set that an edit to the labels shown goes to. Nobody changes another coder's set."""
        name = self.set_name(label_sets)
        if shown.role == Role.AGREED:
            return Coding(shown.name, classes=shown.classes)
        if shown.name == name:  # Should it be undone to nothing, redoing begins it in the same way again.
            return Coding(name, shown.based_on, shown.classes, is_blind)
        if shown.is_editable:
            whose = f"{shown.coder}'s labels" if shown.coder else "an unnamed coder's corrections"
            raise InputError(f"These are {whose}. To go on with them, choose Code > Code as.")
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
    """Return an empty set with the classes that the others use (a person's first), so that they can be compared."""
    pattern = min(reversed(list(others.values())), key=lambda labels: labels.is_by_model, default=None)
    return replace(coded_set(name, pattern.classes if pattern else model_classes, (), ()), holes=((1, frame_count),))
