"""Writing a pooled table, as CSV or as a workbook."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from app.tasks.tables.columns import MEANINGS, meaning_of
from app.tasks.tables.parts import VARIABLES, Row
from recorder.files.workbook import WORKBOOK_SUFFIX, write_workbook
from recorder.files.writing import write_csv
from recorder.formats.csv_tables import rounded

TABLE_SUFFIXES = (".csv", WORKBOOK_SUFFIX)


def has_mixed_models(rows: Sequence[Row]) -> bool:
    return len({row["model_hash"] for row in rows} - {None}) > 1


def write_table(path: Path, name: str, rows: Sequence[Row], empty_columns: Sequence[str] = ()) -> None:
    own = list(dict.fromkeys(column for row in rows for column in row) or empty_columns)
    variables = _variable_columns(rows, own)
    columns = [one for column in own for one in (variables if column == VARIABLES else [column])]
    shared = {"mixed_models": "yes" if has_mixed_models(rows) else "no"}
    codes: dict[str, str] = {}

    def cells(row: Row) -> list[object]:
        whole = row | shared | {column: _variables(row).get(variable) for column, variable in variables.items()}
        code = str(row["participant"]).strip()
        whole["participant"] = codes.setdefault(code.casefold(), code)  # To R, p07 and P07 would be two people.
        return [rounded(whole.get(column)) for column in columns]

    if path.suffix.lower() != WORKBOOK_SUFFIX:
        write_csv(path, columns, map(cells, rows))
        return
    meanings = [
        (column, f"The study's own variable {variables[column]}." if column in variables else meaning_of(column))
        for column in columns
    ]
    write_workbook(path, {name: [columns, *map(cells, rows)], "columns": [("column", "meaning"), *meanings]})


def _variable_columns(rows: Sequence[Row], own: Sequence[str]) -> dict[str, str]:
    """Each column's variable. One that is named like a column of any table gives way, and is named alike in all."""
    names = dict.fromkeys(name for row in rows for name in _variables(row))
    taken = {*own, *MEANINGS} - {VARIABLES}
    return {f"study_{name}" if name.casefold() in taken else name: name for name in names}


def _variables(row: Row) -> dict[str, str]:
    return cast(dict[str, str], row[VARIABLES])
