"""The options that say how to read another program's labels."""

from typing import TYPE_CHECKING, Annotated

import typer

from recorder.data.labels.annotations import COLUMN_ROLES, TimeBase, Unit
from recorder.errors import InputError

if TYPE_CHECKING:
    from app.tasks.importing.questions import ImportChoices

Mappings = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="LABEL=CLASS", help="The class of a label or of a whole tier, or skip. Repeatable."),
]
Tiers = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A tier to read. Repeatable.")]
Subjects = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Who the participant is there. Repeatable.")]
Observation = Annotated[str | None, typer.Option(metavar="NAME", help="The one to read, where a file has several.")]
TimeUnit = Annotated[Unit | None, typer.Option(help="Of a table that doesn't say.")]
Times = Annotated[TimeBase | None, typer.Option(help="Whose clock the file's times are on.")]
Offset = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="The file's time when the recording began, or with --times film the video."),
]
Columns = Annotated[
    str | None, typer.Option(metavar="label=A,start=B,end=C", help="A table's columns, by heading or by letter.")
]
Where = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="The rows to read, by another column. Repeatable.")
]


def answers_of(
    mappings: Mappings,
    tiers: Tiers,
    subjects: Subjects,
    observation: Observation,
    unit: TimeUnit,
    times: Times,
    offset_s: Offset,
    columns: Columns,
    where: Where,
) -> "ImportChoices":
    from app.tasks.importing.questions import ImportChoices

    labels = _pairs(mappings or [], "--map takes each label once, as LABEL=CLASS or LABEL=skip")
    usage = f"--columns takes each of {', '.join(COLUMN_ROLES)} at most once, as in label=A,start=B,end=C"
    roles = _pairs(columns.split(",") if columns else [], usage)
    if not set(roles) <= set(COLUMN_ROLES):
        raise InputError(f"{usage}, and not {columns!r}.")
    rows: dict[str, list[str]] = {}
    for text in where or ():
        for column, value in _pairs([text], "--where takes COLUMN=VALUE").items():
            rows.setdefault(column, []).append(value)
    return ImportChoices(observation, tiers or (), subjects or (), labels, unit, times, offset_s, roles, rows)


def _pairs(texts: list[str], usage: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not (name and value) or pairs.setdefault(name, value) != value:
            raise InputError(f"{usage}, and not {text!r}.")
    return pairs
