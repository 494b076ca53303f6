"""Hints: the user's word on what a skeleton file doesn't state, such as its frame rate."""

import re
from dataclasses import dataclass

from recorder.errors import InputError
from recorder.files.limits import FPS_RANGE
from recorder.files.paths import File

UNITS_PER_METRE = {"m": 1.0, "dm": 10.0, "cm": 100.0, "mm": 1000.0, "in": 1 / 0.0254, "ft": 1 / 0.3048}


@dataclass(frozen=True)
class Hints:
    fps: float | None = None
    length_unit: str | None = None
    axes: str | None = None  # Which of the file's axes our X, Y and Z are, such as "-x,z,y".

    def __post_init__(self) -> None:
        if self.fps is not None and not FPS_RANGE[0] <= self.fps <= FPS_RANGE[1]:
            raise InputError(f"The frame rate should lie between {FPS_RANGE[0]} and {FPS_RANGE[1]}, not {self.fps:g}.")
        if self.length_unit is not None and self.length_unit not in UNITS_PER_METRE:
            raise InputError(f"The length unit should be one of {', '.join(UNITS_PER_METRE)}, not {self.length_unit}.")
        if self.axes is not None and sorted(re.sub(r"[-+, ]", "", self.axes.lower())) != ["x", "y", "z"]:
            raise InputError(f"The axes should name x, y and z once each, as in -x,z,y, not {self.axes!r}.")


NO_HINTS = Hints()


class MissingHintError(InputError):
    """The error for a file that can be read once the user has given a hint."""

    def __init__(self, file: File, problem: str, hint: str, example: str) -> None:
        super().__init__(f"{file}: {problem} Say so by option, as in --{hint.replace('_', '-')}={example}.")
        self.problem = problem  # Without the file, whose name a blind coder must not see.
        self.hint = hint  # A field of `Hints`.
