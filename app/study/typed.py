"""A study's phases, markers and variables as the rows of text that its editor shows."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace

from app.study.plan import PlannedPhase, Study, refuse_repeats
from recorder.data.details import Condition
from recorder.errors import InputError

Cells = list[tuple[str, ...]]

_LENGTH = re.compile(r"(?:(\d+):(?=[0-5]\d(?!\d)))?(\d+(?:[.,]\d+)?) ?s?")


def cells_of(study: Study) -> tuple[Cells, Cells, Cells]:
    return (
        [(phase.name, _length_text(phase.seconds), phase.condition or "") for phase in study.phases],
        list(study.markers.items()),
        [(name, _list_text(values)) for name, values in study.variables.items()],
    )


def with_cells(study: Study, phases: Cells, markers: Cells, variables: Cells) -> Study:
    try:
        refuse_repeats((key for key, _ in markers), "the marker key")
        refuse_repeats((name for name, _ in variables), "the variable")
        return replace(
            study,
            phases=tuple(_phase(*cells) for cells in phases),
            markers={key.lower(): text for key, text in markers},
            variables={name: _listed(values) for name, values in variables},
        )
    except InputError as error:
        raise InputError(f"Not saved: {error}.") from error


def _phase(name: str, length: str, condition: str) -> PlannedPhase:
    if condition and condition.upper() not in tuple(Condition):
        raise InputError(f"the condition of {name} should be SES (stressed), NES (not stressed) or empty")
    if (match := _LENGTH.fullmatch(length)) is None and length:
        raise InputError(f"the length of {name} should be like 5:00 or 300, or empty, and not {length!r}")
    seconds = 60 * int(match[1] or 0) + float(match[2].replace(",", ".")) if match else None
    return PlannedPhase(name, seconds, Condition(condition.upper()) if condition else None)


def _length_text(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return str(seconds) if seconds % 1 else f"{seconds // 60:.0f}:{seconds % 60:02.0f}"


def _list_text(values: Sequence[str]) -> str:
    """A value with a comma in it is quoted."""

    def quoted(value: str) -> str:
        csv.writer(text := io.StringIO(), lineterminator="").writerow([value])
        return text.getvalue()

    return ", ".join(map(quoted, values))


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, next(csv.reader([text], skipinitialspace=True), []))))
