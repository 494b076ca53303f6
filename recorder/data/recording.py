"""What every stored recording offers, whatever its format."""

from collections.abc import Iterator
from typing import Protocol

from recorder.data.details import Details, Phase
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet
from recorder.errors import InputError


class SesCodeError(InputError):
    """A recording's states are codes, and nobody has said which of them is SES."""


class Recording(Protocol):
    """Nothing is read until a method is called, so one bad file in a batch fails alone."""

    @property
    def name(self) -> str:
        """The sample's name or the file's stem."""

    @property
    def origin(self) -> str:
        """Where it lies, for messages."""

    @property
    def has_frames(self) -> bool:
        """False for labels that came without their skeletons."""

    def details(self) -> Details: ...

    def frame_count(self) -> int:
        """The last frame's number, found more quickly than by reading the frames. 0 where it is unknown."""

    def frames(self) -> Iterator[Frames]:
        """Every frame in order, in non-empty blocks of a bounded size, with `followed` set."""

    def coded_phases(self, ses_code: int | None) -> tuple[Phase, ...]:
        """Episodes whose state is stored as a code. If there are any, a `ses_code` of None is a `SesCodeError`."""

    def labels(self) -> LabelSet | None:
        """The labels that a person vouches for, fit to train on and score against."""
