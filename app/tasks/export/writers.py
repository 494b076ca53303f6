"""The files of each export format, and the writers that need a recording's analysis."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import chain, count
from pathlib import Path

from pathvalidate import sanitize_filename

from app.tasks.export.tables.files import TABLE_SUFFIXES
from app.tasks.export.tables.results import SUMMARY, TABLES
from models.analysis import Analysis
from recorder.data.export import Export
from recorder.data.recording import Recording
from recorder.formats import registry
from recorder.formats.export import csv_tables
from recorder.formats.export.csv_tables import table_path
from recorder.formats.registry import Writer, one_file

_STRESS_COLUMNS = ("time_s", "p_ses", "state", "gestures_per_min", "observed_s", "stress_model")
_POSTURE_COLUMNS = ("start_s", "end_s", "posture")
MEASURED_TABLES = ("stress", "postures")


@dataclass(frozen=True)
class AnalysedExport(Export):
    analysis: Analysis


def by_file_name(recordings: Sequence[Recording]) -> dict[str, Recording]:
    """Return the recordings by their file names. A name that is taken, in any letter case, gets _2 and so on."""
    names = [_file_name(recording.name) for recording in recordings]
    reserved = {name.casefold() for name in names}
    named: dict[str, Recording] = {}
    used: set[str] = set()
    for name, recording in zip(names, recordings, strict=True):
        numbered = (f"{name}_{number}" for number in count(2))
        choices = chain([name], (choice for choice in numbered if choice.casefold() not in reserved))
        free = next(choice for choice in choices if choice.casefold() not in used)
        used.add(free.casefold())
        named[free] = recording
    return named


def _file_name(name: str) -> str:
    """Return a safe file name. One from a zip may hold anything, and leading dots could lead out of the folder."""
    return sanitize_filename(re.sub(r"^\.+", "_", name.encode(errors="replace").decode()), "_") or "_"


def write_measured(folder: Path, name: str, analysis: Analysis) -> None:
    rows = (
        (time_s, e.reported_p_ses, e.state, e.gestures_per_min, e.observed_s, e.model)
        for time_s, e in analysis.readings
    )
    csv_tables.write_timed(table_path(folder, name, "stress"), _STRESS_COLUMNS, rows, analysis.clock)
    held = map(astuple, analysis.postures.held if analysis.postures else ())
    csv_tables.write_timed(table_path(folder, name, "postures"), _POSTURE_COLUMNS, held, analysis.clock)


def _write_picture(path: Path, export: AnalysedExport) -> None:
    from app.tasks.export.timeline_figure import write_picture  # Matplotlib is slow to load.

    write_picture(path, export.analysis)


def _csv_files(folder: Path, name: str) -> list[Path]:
    return [*csv_tables.files(folder, name), *(table_path(folder, name, table) for table in MEASURED_TABLES)]


def _write_csv(folder: Path, name: str, export: AnalysedExport) -> None:
    csv_tables.write(folder, name, export)
    write_measured(folder, name, export.analysis)


WRITERS: dict[str, Writer[AnalysedExport]] = {
    **registry.WRITERS,
    "csv": Writer(_csv_files, _write_csv),
    "picture": one_file((".png", ".svg", ".pdf"), _write_picture),
}
POOLED_TABLES = {table: table for table in TABLES} | {"csv": SUMMARY}  # Each format's table of all the recordings.
FORMATS = sorted({*WRITERS, *TABLES})


def pooled_path(export_format: str, destination: Path) -> Path | None:
    """Return where the table of all the recordings goes, if the format has one."""
    if export_format in TABLES and destination.suffix.lower() in TABLE_SUFFIXES:
        return destination
    return destination / f"{name}.csv" if (name := POOLED_TABLES.get(export_format)) else None


def files_of(export_format: str, destination: Path, names: Iterable[str]) -> list[Path]:
    """Return every file that an export of these recordings would write."""
    writer, pooled = WRITERS.get(export_format), pooled_path(export_format, destination)
    own = [path for name in names for path in writer.files(destination, name)] if writer else []
    return [*own, pooled] if pooled else own


def suffixes_of(export_format: str) -> tuple[str, ...]:
    """Return the suffixes of a destination that is one recording's file. A format that needs a folder has none."""
    return WRITERS[export_format].suffixes if export_format in WRITERS else ()
