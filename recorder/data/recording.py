"""What every stored recording offers, whatever its format."""

from collections.abc import Iterator
from typing import Protocol

from recorder.data.details import Details
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet


class Recording(Protocol):
    """Nothing is read until a method is called, so one bad file in a batch fails alone."""

    @property
    def name(self) -> str:
        """The sample's name or the file's stem."""

    @property
    def origin(self) -> str:
        """Where it lies, for messages."""

    def details(self) -> Details: ...

    def frame_count(self) -> int:
        """The last frame's number, found more quickly than by reading the frames. 0 where it is unknown."""

    def frames(self) -> Iterator[Frames]:
        """Every frame in order, in non-empty blocks of a bounded size, with `followed` set."""

    def labels(self) -> LabelSet | None:
        """The labels that a person vouches for, fit to train on and score against."""
