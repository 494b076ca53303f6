"""The files of each export format, and the writers that need a recording's analysis."""

import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, replace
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

_STRESS_COLUMNS = ("time_s", "p_ses", "state", "gestures_per_min", "observed_s")
_POSTURE_COLUMNS = ("start_s", "end_s", "posture")
MEASURED_TABLES = ("stress", "postures")


@dataclass(frozen=True)
class AnalysedExport(Export):
    analysis: Analysis


def by_file_name(recordings: Sequence[Recording]) -> dict[str, Recording]:
    """A name that is taken, in any letter case, gets _2, _3 and so on."""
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
    """A name inside a zip may hold anything. With dots in front, it would be hidden or lead out of the folder."""
    return sanitize_filename(re.sub(r"^\.+", "_", name.encode(errors="replace").decode()), "_") or "_"


def write_measured(folder: Path, name: str, analysis: Analysis) -> None:
    rows = ((time_s, e.reported_p_ses, e.state, e.gestures_per_min, e.observed_s) for time_s, e in analysis.readings)
    csv_tables.write_timed(table_path(folder, name, "stress"), _STRESS_COLUMNS, rows, analysis.clock)
    held = map(astuple, analysis.postures.held if analysis.postures else ())
    csv_tables.write_timed(table_path(folder, name, "postures"), _POSTURE_COLUMNS, held, analysis.clock)


def _write_picture(path: Path, export: AnalysedExport) -> None:
    from app.tasks.export.timeline_figure import write_picture  # Matplotlib is slow to load.

    write_picture(path, export.analysis)


WRITERS: tuple[Writer[AnalysedExport], ...] = (
    *registry.WRITERS,
    Writer(
        "csv",
        lambda to, name: [table_path(to, name, measured) for measured in MEASURED_TABLES],
        lambda to, name, one: write_measured(to, name, one.analysis),
    ),
    one_file("picture", (".png", ".svg", ".pdf"), _write_picture),
)
FORMATS = sorted({writer.format for writer in WRITERS} | set(TABLES))


def writers_of(export_format: str) -> list[Writer[AnalysedExport]]:
    writers = [writer for writer in WRITERS if writer.format == export_format]
    return [_side_by_side(*writers)] if len(writers) > 1 else writers


def _side_by_side(first: Writer[AnalysedExport], *others: Writer[AnalysedExport]) -> Writer[AnalysedExport]:
    """So that stress is worked out while the frames are checked and read."""

    def files(destination: Path, name: str) -> list[Path]:
        return [path for writer in (first, *others) for path in writer.files(destination, name)]

    def write(destination: Path, name: str, export: AnalysedExport) -> None:
        with ThreadPoolExecutor() as threads:
            writings = [threads.submit(writer.write, destination, name, export) for writer in others]
            first.write(destination, name, export)
        for writing in writings:
            writing.result()

    return replace(first, files=files, write=write)


def pooled_table(export_format: str) -> str:
    """The name of the table of all the recordings. Empty if the format has none."""
    return export_format if export_format in TABLES else SUMMARY if export_format == "csv" else ""


def pooled_path(export_format: str, destination: Path) -> Path | None:
    if export_format in TABLES and destination.suffix.lower() in TABLE_SUFFIXES:
        return destination
    return destination / f"{name}.csv" if (name := pooled_table(export_format)) else None


def files_of(export_format: str, destination: Path, names: Iterable[str]) -> list[Path]:
    own = [path for name in names for writer in writers_of(export_format) for path in writer.files(destination, name)]
    return [*own, pooled] if (pooled := pooled_path(export_format, destination)) else own


def suffixes_of(export_format: str) -> tuple[str, ...]:
    """Those of a destination that is one recording's file. There are none where it must be a folder."""
    return tuple(suffix for writer in writers_of(export_format) for suffix in writer.suffixes)


def links_video(export_format: str) -> bool:
    return any(writer.links_video for writer in writers_of(export_format))
