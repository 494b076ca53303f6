"""What a study lays down for every session."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from recorder.data.details import Condition
from recorder.data.labels import name_key
from recorder.errors import InputError
from recorder.files.limits import MAX_DURATION_S

STUDY_FILE = "study.toml"
SHORTEST_PHASE_S = 1.0

_VARIABLE_NAME = re.compile(r"[^\W\d_]\w*")  # One that R takes as a column's name.


@dataclass(frozen=True)
class PlannedPhase:
    name: str
    seconds: float | None = None  # Without a length, it lasts until someone moves on.
    condition: Condition | None = None


@dataclass(frozen=True)
class Study:
    folder: Path
    name: str = ""
    model: str = ""  # A folder, from the study's own. Empty for the starter.
    classes: tuple[str, ...] = ()  # The labels that its tables report. Empty for all.
    phases: tuple[PlannedPhase, ...] = ()
    markers: dict[str, str] = field(default_factory=dict)  # The text of each key, which is in lower case.
    variables: dict[str, tuple[str, ...]] = field(default_factory=dict)  # The values of each. Empty allows any.

    @property
    def path(self) -> Path:
        return self.folder / STUDY_FILE

    @property
    def title(self) -> str:
        return self.name or self.folder.resolve().name

    @property
    def model_folder(self) -> Path | None:
        return None if self.model.lower() in ("", "starter") else self.folder / Path(self.model).expanduser()

    def phase_name(self, typed: str) -> str | None:
        """As the protocol spells it."""
        return _spelling(typed, (phase.name for phase in self.phases))

    def marker_text(self, typed: str) -> str | None:
        """As the study spells it."""
        return _spelling(typed, self.markers.values())

    def marker_for(self, typed: str) -> str:
        """What is meant by a marker's key, or its text in any letter case. Anything else stands as it is."""
        return self.markers.get(typed.lower()) or self.marker_text(typed) or typed

    def values_from(self, typed: Mapping[str, str], *, keeping_empty: bool = False) -> dict[str, str]:
        """A session's variables, in the study's spelling and order."""
        values = {}
        for typed_name, typed_value in typed.items():
            if (name := _spelling(typed_name, self.variables)) is None:
                known = ", ".join(self.variables) or "none"
                raise InputError(f"{self.path} has no variable {typed_name!r}. It has: {known}.")
            value = typed_value.strip()
            if value and (allowed := self.variables[name]) and not (value := _spelling(value, allowed) or ""):
                raise InputError(f"{name} should be one of {', '.join(allowed)}, not {typed_value!r}.")
            values[name] = value
        return {name: values[name] for name in self.variables if name in values and (values[name] or keeping_empty)}

    def check(self) -> None:
        """Whether it was typed into the file or into the window."""
        for number, phase in enumerate(self.phases, 1):
            if not phase.name:
                raise InputError(f"phase {number} has no name")
            if phase.name != (first := self.phase_name(phase.name)):
                raise InputError(f"phase {number} is spelt {phase.name!r}, and an earlier one {first!r}")
            if phase.seconds is not None and not SHORTEST_PHASE_S <= phase.seconds <= MAX_DURATION_S:
                limits = f"{SHORTEST_PHASE_S:g} to {MAX_DURATION_S} seconds"
                raise InputError(f"phase {number} ({phase.name}) should last {limits}, not {phase.seconds:g}")
        for key, text in self.markers.items():
            if not re.fullmatch("[a-z0-9]", key):
                raise InputError(f"the marker key {key!r} should be one letter from a to z, or one digit")
            if not text:
                raise InputError(f"the marker key {key} has no text")
        for name, values in self.variables.items():
            if not _VARIABLE_NAME.fullmatch(name):
                raise InputError(f"the variable {name!r} should be a letter, followed by letters, digits or _")
            refuse_repeats(values, f"{name}'s value")
        refuse_repeats(self.variables, "the variable")
        refuse_repeats(self.classes, "the class")


def refuse_repeats(names: Iterable[str], what: str) -> None:
    for name, times in Counter(map(name_key, names)).items():
        if times > 1:
            raise InputError(f"{what} {name!r} is listed twice")


def _spelling(typed: str, names: Iterable[str]) -> str | None:
    return next((name for name in names if name_key(name) == name_key(typed)), None)
