"""Writing an .xlsx workbook in which text is only ever text."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from recorder.errors import InputError
from recorder.files.writing import whole_file, xml_text

WORKBOOK_SUFFIX = ".xlsx"

_MOST_ROWS = 2**20
_WIDTHS = (10, 120)  # In characters.
_ROWS_MEASURED = 200


def write_workbook(path: Path, sheets: Mapping[str, Sequence[Sequence[object]]]) -> None:
    """Write a workbook. Each sheet's first row is its header, and None is an empty cell."""
    from xlsxwriter import Workbook

    if (longest := max(map(len, sheets.values()))) > _MOST_ROWS:
        raise InputError(f"The table has {longest:,} rows, and a workbook holds {_MOST_ROWS:,}. Write a .csv file.")
    contents = BytesIO()  # On a full disk, XlsxWriter would raise an error of its own and leave its zip open.
    with Workbook(contents, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            for index, cells in enumerate(zip(*rows[:_ROWS_MEASURED], strict=True)):
                sheet.set_column(index, index, min(max(_WIDTHS[0], *(len(str(c)) + 2 for c in cells)), _WIDTHS[1]))
            for row_index, row in enumerate(rows):
                for index, cell in enumerate(row):
                    _write_cell(sheet, row_index, index, cell)
    try:
        with whole_file(path) as scratch:
            scratch.write_bytes(contents.getbuffer())
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}. Choose another place for it.") from error


def _write_cell(sheet: Any, row: int, column: int, cell: object) -> None:
    if isinstance(cell, int | float):
        sheet.write_number(row, column, cell)
    elif cell and (text := xml_text(str(cell))).startswith("<r>"):
        # XlsxWriter would take it for ready-made XML. In pieces, it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif cell:
        sheet.write_string(row, column, text)
