"""What is exported of a recording, and the writers that need its analysis."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pathvalidate import sanitize_filename

from app.tasks.summary import SUMMARY_FILE, Row, write_summary
from models.analysis import MODEL_LABELS, Analysis, analyse, with_labels
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.export import Export
from recorder.data.recording import Recording
from recorder.formats import csv_tables, table
from recorder.formats.csv_tables import table_path as table_path
from recorder.formats.table import Writer, one_file

ANALYSIS_TABLES = ("events", "stress")
_STRESS_COLUMNS = ("time_s", "p_ses", "state", "gestures_per_min", "observed_s")


@dataclass(frozen=True)
class AnalysedExport(Export):
    analysis: Analysis


def distinct_names(recordings: Iterable[Recording]) -> list[str]:
    """Each recording's name for its files. A name that is taken, in any letter case, gets _2, _3 and so on."""
    names = [_file_name(recording.name) for recording in recordings]
    reserved, used = {name.casefold() for name in names}, set()
    for index, name in enumerate(names):
        number = 1
        while names[index].casefold() in used or (number > 1 and names[index].casefold() in reserved):
            number += 1
            names[index] = f"{name}_{number}"
        used.add(names[index].casefold())
    return names


def _file_name(name: str) -> str:
    """A name inside a zip may hold anything. With dots in front, it would be hidden or lead out of the folder."""
    return sanitize_filename(re.sub(r"^\.+", "_", name.encode(errors="replace").decode()), "_") or "_"


def write_analysis(folder: Path, analysis: Analysis) -> None:
    csv_tables.write_events(table_path(folder, analysis.name, "events"), analysis.labels.events, analysis.clock)
    _write_stress(folder, analysis.name, analysis)


def _write_stress(folder: Path, name: str, analysis: Analysis) -> None:
    rows = ((time_s, e.p_ses, e.state, e.gestures_per_min, e.observed_s) for time_s, e in analysis.readings)
    csv_tables.write_timed(table_path(folder, name, "stress"), _STRESS_COLUMNS, rows, analysis.clock)


def stored_analysis(
    recording: Recording, name: str, model: Model, options: StressOptions, wanted: str | None = None
) -> Analysis:
    """From the label set named `wanted`, or else the best that the recording has, or else the model's."""
    labels = None if wanted == MODEL_LABELS else recording.counted_labels(wanted)
    return replace(
        with_labels(recording, labels, model, options) if labels else analyse(recording, model, options), name=name
    )


def _write_picture(path: Path, export: AnalysedExport) -> None:
    from app.tasks.picture import write_picture  # Matplotlib is slow to load.

    write_picture(path, export.analysis)


WRITERS: tuple[Writer[AnalysedExport], ...] = (
    *table.WRITERS,
    Writer(
        "csv",
        lambda to, name: [table_path(to, name, "stress")],
        lambda to, name, one: _write_stress(to, name, one.analysis),
    ),
    one_file("picture", (".png", ".svg", ".pdf"), _write_picture),
)
# These run once, on the summary's rows of every recording.
STUDY_WRITERS: tuple[Writer[Sequence[Row]], ...] = (
    Writer("csv", lambda to, _: [to / SUMMARY_FILE], lambda to, _, rows: write_summary(to / SUMMARY_FILE, rows)),
    one_file("summary", (".csv",), write_summary),
)
FORMATS = sorted({writer.format for writer in WRITERS} | {writer.format for writer in STUDY_WRITERS})


def suffixes_of(export_format: str) -> tuple[str, ...]:
    """Those of a destination that is one recording's file. There are none where it must be a folder."""
    return tuple(suffix for writer in WRITERS if writer.format == export_format for suffix in writer.suffixes)


def links_video(export_format: str) -> bool:
    return any(writer.links_video for writer in WRITERS if writer.format == export_format)
