"""A study's results, computed once. A CSV file, a workbook or a window only presents them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.tasks.export.tables.columns import COLUMNS, Column, Row
from app.tasks.export.tables.events import EMPTY_COLUMNS, event_rows
from app.tasks.export.tables.summary import summary_rows
from app.tasks.export.tables.tidy import tidy_rows
from models.analysis import Analysis
from recorder.data.details import Details
from recorder.data.labels.label_set import name_key

SUMMARY, TIDY, EVENTS = TABLES = ("summary", "tidy", "events")

_WHOSE = [COLUMNS[name] for name in ("recording", "kind", "participant")]
_ORDER, _CONDITION = COLUMNS["phase_order"], COLUMNS["condition"]


class Table(NamedTuple):
    name: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[object]]  # None is an empty cell.


@dataclass(frozen=True)
class RecordingResults:
    """One recording's rows of some tables. It is small, so a study's analyses need not be kept."""

    name: str
    details: Details
    model_hash: str | None
    rows: Mapping[str, Sequence[Row]]  # By table, without the columns that say whose they are.


def results_of(
    analysis: Analysis, tables: Sequence[str] = TABLES, classes: Sequence[str] = (), bin_s: float | None = None
) -> RecordingResults:
    """Compute a recording's rows. `classes` are the labels that the tidy and events tables report, or none for all."""

    def rows(table: str) -> list[Row]:
        if table == TIDY:
            return tidy_rows(analysis, classes, bin_s)
        return event_rows(analysis, classes) if table == EVENTS else summary_rows(analysis)

    return RecordingResults(analysis.name, analysis.details, analysis.labels.model_hash, {t: rows(t) for t in tables})


@dataclass(frozen=True)
class StudyResults:
    recordings: Sequence[RecordingResults]  # Those that count.

    @property
    def has_mixed_models(self) -> bool:
        return len({recording.model_hash for recording in self.recordings} - {None}) > 1

    @property
    def has_mixed_sensors(self) -> bool:
        return len({recording.details.sensor.space for recording in self.recordings}) > 1

    def table(self, name: str) -> Table:
        """Pool the recordings' rows, each after its recording, kind, participant and the study's variables."""
        own = list(dict.fromkeys(column for one in self.recordings for row in one.rows[name] for column in row))
        own = own or list(EMPTY_COLUMNS)
        variables = self._variable_columns(own)
        shared = {COLUMNS["mixed_models"]: "yes" if self.has_mixed_models else "no"}
        codes: dict[str, str] = {}
        spellings = self._spellings()
        has_orders = any(recording.details.phase_order for recording in self.recordings)
        columns = [*_WHOSE, *variables.values(), *([_ORDER] if has_orders else []), *own, COLUMNS["sensor"]]
        rows = []
        for recording in self.recordings:
            details, code = recording.details, recording.details.participant.strip()
            code = codes.setdefault(code.casefold(), code)  # To R, p07 and P07 would be two people.
            whose = [recording.name, details.kind, code, *map(details.variables.get, variables)]
            whose += [spellings.get((_ORDER, name_key(details.phase_order)))] if has_orders else []
            for row in recording.rows[name]:
                condition = {_CONDITION: spellings.get((_CONDITION, name_key(str(row.get(_CONDITION) or ""))))}
                rows.append([*whose, *map((row | shared | condition).get, own), details.sensor.device])
        return Table(name, columns, rows)

    def _spellings(self) -> dict[tuple[Column, str], str]:
        """Return the first spelling of each order and condition, since to R "Lie" and "lie" would be two."""
        names = [(_ORDER, one.details.phase_order) for one in self.recordings]
        names += [(_CONDITION, phase.condition or "") for one in self.recordings for phase in one.details.phases]
        return {(column, name_key(name)): name for column, name in reversed(names) if name}

    def _variable_columns(self, own: Sequence[Column]) -> dict[str, Column]:
        """Return each variable's column. One that is named like any table's column gives way, and alike in all."""
        names = dict.fromkeys(name for recording in self.recordings for name in recording.details.variables)
        reserved = {*COLUMNS, *(column.name for column in own)}
        columns = {}
        for name in names:
            heading = name
            while heading.casefold() in reserved or (heading != name and heading in names):
                heading = f"study_{heading}"
            columns[name] = Column(heading, f"The study's own variable {name}.")
        return columns
