"""The options that say how to read another program's labels."""

from typing import TYPE_CHECKING, Annotated

import typer

from recorder.data.annotations import TimeBase, Unit
from recorder.errors import InputError

if TYPE_CHECKING:
    from app.tasks.importing.selection import Answers

Mappings = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="LABEL=CLASS", help="The class of a label or of a whole tier, or skip. Repeatable."),
]
Tiers = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A tier to read. Repeatable.")]
Subjects = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Who the participant is there. Repeatable.")]
Observation = Annotated[str | None, typer.Option(metavar="NAME", help="The one to read, where a file has several.")]
TimeUnit = Annotated[Unit | None, typer.Option(help="Of a table that doesn't say.")]
Times = Annotated[TimeBase | None, typer.Option(help="Whose clock the file's times are on.")]
Offset = Annotated[float | None, typer.Option(metavar="SECONDS", help="The file's time when the recording began.")]


def answers_of(
    mappings: Mappings,
    tiers: Tiers,
    subjects: Subjects,
    observation: Observation,
    unit: TimeUnit,
    times: Times,
    offset_s: Offset,
) -> "Answers":
    from app.tasks.importing.selection import Answers

    return Answers(observation, tiers or (), subjects or (), _parsed(mappings), unit, times, offset_s)


def _parsed(texts: list[str] | None) -> dict[str, str]:
    mappings: dict[str, str] = {}
    for text in texts or ():
        label, _, target = (part.strip() for part in text.rpartition("="))
        if not (label and target) or mappings.setdefault(label, target) != target:
            raise InputError(f"--map takes each label once, as LABEL=CLASS or LABEL=skip, and not {text!r}.")
    return mappings
