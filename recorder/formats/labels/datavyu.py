"""Datavyu's CSV export, in which each of its columns has an ordinal, an onset, an offset and its codes."""

import re
from dataclasses import replace

from recorder.data.labels.annotations import OWNER, Annotation, LabelFile, TableOptions, Unit
from recorder.files.headed_tables import columns_like, find_table
from recorder.files.paths import File
from recorder.formats.labels.cells import span_in

_FIELDS = ("ordinal", "onset", "offset")


def read(file: File, _options: TableOptions) -> LabelFile | None:
    """Read Datavyu's export. Each of its columns is a tier, whose first code is the label and the rest modifiers."""
    table = find_table(file, lambda header: bool(_prefixes(header)))
    if table is None:
        return None
    prefixes, rows = _prefixes(table.header), table.rows()
    timed = {prefix + field for prefix in prefixes for field in _FIELDS}
    codes = {
        prefix: [name for name in table.header if name.startswith(prefix) and name not in timed] for prefix in prefixes
    }
    owners = [name for prefix in columns_like(prefixes, OWNER) for name in codes[prefix]]
    owners += [
        name
        for name in table.header
        if not name.startswith(tuple(prefixes)) and not columns_like([name], "n?frame|time")
    ]
    cells: dict[tuple[object, ...], Annotation] = {}
    for prefix in prefixes:
        ordinal, onset, offset = (prefix + field for field in _FIELDS)
        for row in (row for row in rows if row.cells[onset]):
            # Its clock's readings have a colon before the milliseconds.
            times = {name: re.sub(r":(\d{3})$", r".\1", row.cells[name]) for name in (onset, offset)}
            unit = Unit.SECONDS if ":" in times[onset] else Unit.MILLISECONDS
            seconds = span_in(replace(row, cells=times), onset, offset, unit)
            text, *modifiers = [row.cells[name] for name in codes[prefix]] or [""]
            others = {name: row.cells[name] for name in owners}
            one = Annotation(
                text, row.place, seconds, tier=prefix[:-1], modifiers="|".join(filter(None, modifiers)), others=others
            )
            # An export by frame, or with nested columns, repeats a cell on many rows.
            cells.setdefault((prefix, row.cells[ordinal], seconds, text, *others.values()), one)
    return LabelFile(list(cells.values()), [Unit.MILLISECONDS])


def _prefixes(header: list[str]) -> list[str]:
    found = (match[1] for name in header if (match := re.fullmatch("(.+[._])ordinal", name)))
    return [prefix for prefix in found if all(prefix + field in header for field in _FIELDS)]
