"""Converting recordings, with the labels that they already have."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from app.tasks.batch import Batch, Outcome, Progress, listed
from app.tasks.snapshots import snapshots
from app.tasks.summary import NO_SUMMARY, summary_rows
from app.tasks.tables.events import EMPTY_COLUMNS, event_rows
from app.tasks.tables.files import has_mixed_models, write_table
from app.tasks.tables.parts import Row
from app.tasks.tables.tidy import tidy_rows
from app.tasks.writers import (
    EVENTS,
    TIDY,
    AnalysedExport,
    by_file_name,
    files_of,
    pooled_path,
    pooled_table,
    suffixes_of,
    writers_of,
)
from models.analysis import MODEL_LABELS, Analysis, analyse, with_labels
from models.measures.counts import SHORTEST_OBSERVED_S
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.export import Video
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.workbook import WORKBOOK_SUFFIX
from recorder.files.writing import refuse_existing


def export_recordings(
    named: Mapping[str, Recording],
    export_format: str,
    destination: Path,
    model: Model,
    options: StressOptions,
    *,
    labels: str | LabelSet | None = None,
    video: Video | None = None,
    classes: Sequence[str] = (),
    bin_s: float | None = None,
    force: bool = False,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Outcome:
    """`labels` is a set or the name of one. Without it, the set that counts is used, or else the model's.

    `classes` are the labels that the tidy and events tables report, or none for all.
    """
    _check_options(len(named), export_format, destination, video, bin_s)
    batch = Batch(progress, cancel)
    writers, pooled = writers_of(export_format), pooled_path(export_format, destination)
    named = dict(zip(named, snapshots(batch, named.values()), strict=True))
    included = batch.included(list(named.values()))
    labels_name = labels if isinstance(labels, str) else None
    counting = batch.distinct(batch.unprompted(included), labels_name=labels_name) if pooled else included
    if not writers:
        named = by_file_name(counting)  # Afresh, since a copy that is left out may have taken a name.
    origins = {recording.origin for recording in included}
    # Someone who names one excluded session means to convert it. It still gets no row in a table.
    names = [name for name, recording in named.items() if recording.origin in origins or len(named) == 1]
    batch.require(names, "Nothing was exported, since every recording is excluded or prompted.")
    refuse_existing(files_of(export_format, destination, names), force=force)
    rows_of: dict[str, list[Row]] = {}
    known_labels: set[str] = set()

    def rows_for(analysis: Analysis, recording: Recording) -> list[Row]:
        if export_format == TIDY:
            return tidy_rows(analysis, classes, bin_s)
        return event_rows(analysis, recording, classes) if export_format == EVENTS else summary_rows(analysis)

    def analysed(name: str) -> Analysis:
        recording = named[name]
        chosen = _chosen(recording, labels)
        work = partial(with_labels, recording, chosen) if chosen else partial(analyse, recording)
        return replace(work(model, options, lambda *_: batch.stop_if_cancelled()), name=name)

    def export(name: str, analysis: Analysis) -> Row:
        recording = named[name]
        contents = AnalysedExport(recording, analysis.details, analysis.labels, analysis.clock, video, analysis)
        for writer in writers:
            if pooled:
                pooled.unlink(missing_ok=True)  # It would no longer match the recordings' own files.
            writer.write(destination, name, contents)
        rows_of[recording.origin] = rows_for(analysis, recording)
        counted = analysis.labels
        known_labels.update(counted.class_labels)
        return {"recording": name, "kind": analysis.details.kind, "labels": counted.name, "events": len(counted.events)}

    done = batch.map_on_cores("Exporting", analysed, export, names)
    batch.require(done, "Nothing was exported.")
    in_table = [recording for recording in counting if recording.origin in rows_of]
    rows = [row for recording in in_table for row in rows_of[recording.origin]]
    if pooled and not in_table:
        batch.note(NO_SUMMARY)
    elif pooled:
        write_table(pooled, pooled_table(export_format), rows, EMPTY_COLUMNS if export_format == EVENTS else ())
    if export_format in (TIDY, EVENTS) and (unknown := [label for label in classes if label not in known_labels]):
        batch.note(f"No recording's labels have the study's classes {listed(unknown)}. Check their spelling.")
    practice = [one.name for one in in_table if one.details().kind.mark]
    if pooled and 0 < len(practice) < len(in_table):
        batch.note(f"Demos or rehearsals stand among real people: {listed(practice)}. Exclude them, or see `kind`.")
    if is_mixed := has_mixed_models(rows):
        batch.note("These recordings were labelled by different models, so their counts may not be comparable.")
    return batch.outcome({"exported": done, "mixed_models": is_mixed, "failed": batch.failures})


def _check_options(count: int, export_format: str, destination: Path, video: Video | None, bin_s: float | None) -> None:
    suffix = destination.suffix.lower()
    if count > 1 and (video or suffix in suffixes_of(export_format)):
        raise InputError(f"There are {count} recordings: export them to a folder, and link videos one at a time.")
    if suffix == WORKBOOK_SUFFIX and writers_of(export_format):
        raise InputError("Only summary, tidy and events can be written as a workbook.")
    if bin_s is not None and not SHORTEST_OBSERVED_S <= bin_s < math.inf:
        raise InputError(f"--bin should be a number of seconds, from {SHORTEST_OBSERVED_S:g} up.")


def _chosen(recording: Recording, labels: str | LabelSet | None) -> LabelSet | None:
    if labels == MODEL_LABELS:
        return None  # A fault in the stored labels must not stand in the way.
    return labels if isinstance(labels, LabelSet) else recording.effective_labels(labels)
