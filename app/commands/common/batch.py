"""Working through many recordings, where one bad file must not stop the rest."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import typer
from rich.progress import Progress

from app.commands.common.output import messages, say, warn
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch:
    def __init__(self) -> None:
        self.failures: list[str] = []

    def map(self, work: Callable[[Item], Result], items: Sequence[Item], description: str) -> list[Result]:
        results = []
        with Progress(console=messages, transient=True, disable=not messages.is_terminal) as progress:
            for item in progress.track(items, description=description):
                try:
                    results.append(work(item))
                except InputError as error:
                    self.failures.append(str(error))
        return results

    def labelled(self, recordings: Sequence[Recording]) -> list[tuple[Recording, LabelSet]]:
        """The recordings that have labels which a person vouches for."""

        def read(recording: Recording) -> tuple[Recording, LabelSet | None]:
            if mark := recording.details().kind.mark:
                warn(f"{recording.name}: {mark}.")
            return recording, recording.labels()

        found = self.map(read, recordings, "Reading labels")
        labelled = [(recording, labels) for recording, labels in found if labels and labels.reviewed != ()]
        if skipped := [recording.name for recording, labels in found if not labels or labels.reviewed == ()]:
            say(f"Left out, for having no labels or no reviewed stretch: {listed(skipped)}.")
        return labelled

    def require(self, results: Sequence[object], problem: str) -> None:
        if not results:
            self.finish()
            raise InputError(problem)

    def finish(self) -> None:
        for failure in self.failures:
            warn(f"Error: {failure}")
        if self.failures:
            raise typer.Exit(1)


def listed(names: Iterable[str], most: int = 8) -> str:
    first = list(names)
    return ", ".join(first[:most]) + (f" and {len(first) - most} more" if len(first) > most else "")
