"""Hints: the user's word on what a recording doesn't state, such as its frame rate or whom to follow."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from recorder.errors import InputError
from recorder.files.limits import FPS_RANGE
from recorder.files.paths import File

UNITS_PER_METRE = {"m": 1.0, "dm": 10.0, "cm": 100.0, "mm": 1000.0, "in": 1 / 0.0254, "ft": 1 / 0.3048}
_USES = {
    "fps": "files of skeletons or landmarks that have no times",
    "length_unit": "files of 3-D skeletons",
    "axes": "files of 3-D skeletons",
    "picture": "files of landmarks in a picture, which don't give its size",
    "mirrored": "a camera, a video or a file of landmarks",
    "person": "a camera, a video or a file of landmarks. In other recordings, click the person in the window",
}


@dataclass(frozen=True)
class Hints:
    fps: float | None = None
    length_unit: str | None = None
    axes: str | None = None  # Which of the file's axes our X, Y and Z are, such as "-x,z,y".
    picture: tuple[int, int] | None = None  # Its width and height in pixels.
    mirrored: bool = False
    person: str | None = None  # "left", "right" or a number from 1.

    def __post_init__(self) -> None:
        if self.fps is not None and not FPS_RANGE[0] <= self.fps <= FPS_RANGE[1]:
            raise InputError(f"The frame rate should lie between {FPS_RANGE[0]} and {FPS_RANGE[1]}, not {self.fps:g}.")
        if self.length_unit is not None and self.length_unit not in UNITS_PER_METRE:
            raise InputError(f"The length unit should be one of {', '.join(UNITS_PER_METRE)}, not {self.length_unit}.")
        if self.axes is not None and sorted(re.sub(r"[-+, ]", "", self.axes.lower())) != ["x", "y", "z"]:
            raise InputError(f"The axes should name x, y and z once each, as in -x,z,y, not {self.axes!r}.")
        if self.person is not None and not re.fullmatch(r"left|right|[1-9][0-9]{0,3}", self.person):
            raise InputError(f"The person should be left, right or a number from 1, not {self.person!r}.")

    def name_for(self, stem: str) -> str:
        """Return the name of a file's recording. Each choice of person is a recording of its own."""
        return f"{stem}_{'person' * self.person.isdecimal()}{self.person}" if self.person else stem

    def unused(self, usable: Collection[str]) -> list[str]:
        """Return the names of the hints that are given, but are not among these."""
        return [name for name, value in vars(self).items() if value and name not in usable]

    def refuse_all_but(self, usable: Collection[str], what: object) -> None:
        """Refuse any hint that can't be obeyed for `what`, a file or a source."""
        for name in self.unused(usable):
            raise InputError(f"--{name.replace('_', '-')} does not apply to {what}: it is for {_USES[name]}.")


def parse_picture(text: str) -> tuple[int, int]:
    """Return the width and height in a text such as 1920x1080."""
    size = re.fullmatch(r"\s*([1-9][0-9]{1,4})\s*[x×*]\s*([1-9][0-9]{1,4})\s*", text.lower())
    if not size:
        raise InputError(f"The picture should be its width and height in pixels, as in 1920x1080, not {text!r}.")
    return int(size[1]), int(size[2])


NO_HINTS = Hints()


class MissingHintError(InputError):
    """The error for a file that can be read once the user has given a hint."""

    def __init__(self, file: File, problem: str, hint: str, example: str, given: Hints = NO_HINTS) -> None:
        super().__init__(f"{file}: {problem} Say so by option, as in --{hint.replace('_', '-')}={example}.")
        self.problem = problem  # Without the file, whose name a blind coder must not see.
        self.hint = hint  # A field of `Hints`.
        self.given = given  # The hints that it already had, which the answer is added to.
