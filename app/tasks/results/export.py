"""Which files each format consists of, and writing them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from app.commands.common.options import Format
from models.analysis import MODEL_LABELS, Analysis, StressOptions, analyse, with_labels
from models.recognition.model import Model
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.formats import csv_tables
from recorder.formats.elan import Video, write_elan
from recorder.formats.smg_writing import smg_files, write_smg
from recorder.session.reader import Session

ANALYSIS_TABLES = ("events", "stress")
_ALL_TABLES = (*ANALYSIS_TABLES, "markers", "phases", "joints")
_STRESS_COLUMNS = ("time_s", "p_ses", "state", "gestures_per_min", "observed_s")
# A name inside a zip may hold anything, and on Windows "C:" would lead to another drive.
_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^\.+')
SUFFIXES = {Format.ELAN: (".eaf",), Format.PICTURE: (".png", ".svg", ".pdf")}


def distinct_names(recordings: Iterable[Recording]) -> list[str]:
    """Each recording's name for its files. A name that is taken, in any letter case, gets _2, _3 and so on."""
    names = [_NOT_IN_FILE_NAMES.sub("_", recording.name) for recording in recordings]
    reserved, used = {name.casefold() for name in names}, set()
    for index, name in enumerate(names):
        number = 1
        while names[index].casefold() in used or (number > 1 and names[index].casefold() in reserved):
            number += 1
            names[index] = f"{name}_{number}"
        used.add(names[index].casefold())
    return names


def table_path(folder: Path, name: str, table: str) -> Path:
    return folder / f"{name}.{table}.csv"


def write_analysis(folder: Path, analysis: Analysis) -> None:
    csv_tables.write_events(table_path(folder, analysis.name, "events"), analysis.labels.events, analysis.clock)
    rows = ((time_s, e.p_ses, e.state, e.gestures_per_min, e.observed_s) for time_s, e in analysis.readings)
    csv_tables.write_timed(table_path(folder, analysis.name, "stress"), _STRESS_COLUMNS, rows, analysis.clock)


def stored_analysis(
    recording: Recording, name: str, model: Model, options: StressOptions, wanted: str | None = None
) -> Analysis:
    """From the label set named `wanted`, or else the best that the recording has, or else the model's."""
    if wanted == MODEL_LABELS:
        best, label_sets = None, {}  # A fault in the stored labels must not stand in the way.
    elif isinstance(recording, Session):
        best, label_sets = recording.best_labels(), recording.label_sets()
    else:
        best = recording.labels()
        label_sets = {"archive": best, best.name: best} if best else {}
    if wanted and wanted not in (*label_sets, MODEL_LABELS):
        raise InputError(
            f"{recording.origin} has no labels called {wanted!r}. "
            f"Choose from: {', '.join((*label_sets, MODEL_LABELS))}."
        )
    labels = label_sets.get(wanted) if wanted else best
    return replace(with_labels(recording, labels, options) if labels else analyse(recording, model, options), name=name)


def files_of(export_format: Format, destination: Path, name: str) -> list[Path]:
    """`destination` is a folder, or for ELAN and pictures also a file."""
    if suffixes := SUFFIXES.get(export_format):
        return [destination if destination.suffix.lower() in suffixes else destination / f"{name}{suffixes[0]}"]
    if export_format == Format.SMG:
        return list(smg_files(destination, name).values())
    return [table_path(destination, name, table) for table in _ALL_TABLES if export_format == Format.CSV]


def export(
    export_format: Format, destination: Path, recording: Recording, analysis: Analysis, video: Video | None = None
) -> None:
    """Write one recording's own files. The summary is shared between recordings, and written apart."""
    name, details, clock = analysis.name, analysis.details, analysis.clock
    match export_format:
        case Format.CSV:
            write_analysis(destination, analysis)
            csv_tables.write_markers(table_path(destination, name, "markers"), details.markers, clock)
            csv_tables.write_phases(table_path(destination, name, "phases"), details.phases, clock)
            csv_tables.write_joints(table_path(destination, name, "joints"), recording.frames(), clock)
        case Format.ELAN:
            write_elan(files_of(export_format, destination, name)[0], analysis.labels, details, video)
        case Format.SMG:
            write_smg(destination, name, recording, details, analysis.labels, clock)
        case Format.PICTURE:
            from app.tasks.results.picture import write_picture

            write_picture(files_of(export_format, destination, name)[0], analysis)
