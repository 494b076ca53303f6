"""Converting recordings, with the labels that they already have."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from app.study.export_log import log_export
from app.tasks.batch import Batch, Outcome, listed
from app.tasks.export.tables.files import NO_SUMMARY, write_table
from app.tasks.export.tables.results import EVENTS, SUMMARY, TIDY, RecordingResults, StudyResults, results_of
from app.tasks.export.writers import (
    POOLED_TABLES,
    WRITERS,
    AnalysedExport,
    by_file_name,
    files_of,
    pooled_path,
    suffixes_of,
)
from app.tasks.study.inclusion import analysis_of, chosen_labels, without_practice
from models.measures.counts import SHORTEST_OBSERVED_S
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.export import VideoChoice
from recorder.data.labels.label_set import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.files.workbook import WORKBOOK_SUFFIX
from recorder.files.writing import refuse_existing


def export_recordings(
    batch: Batch,
    named: Mapping[str, Recording],
    export_format: str,
    destination: Path,
    model: Model,
    options: StressOptions,
    *,
    labels: str | LabelSet | None = None,
    video: VideoChoice | None = None,
    classes: Sequence[str] = (),
    bin_s: float | None = None,
    force: bool = False,
) -> Outcome:
    """Export recordings in one format, each under its name in `named`.

    `labels` is a set or the name of one. Without it, the set that counts is used, or else the model's.
    `classes` are the labels that the tidy and events tables report, or none for all.
    """
    _check_options(len(named), export_format, destination, video, bin_s)
    writer, table = WRITERS.get(export_format), POOLED_TABLES.get(export_format)
    pooled = pooled_path(export_format, destination)
    recordings = batch.resolved([one.snapshot() for one in named.values()])
    included = batch.included(recordings)
    labels_name = labels if isinstance(labels, str) else None
    counting = without_practice(batch, batch.unprompted(included)) if pooled else included
    # A lone recording keeps the name that it was given. Others are named afresh, as a copy may have taken a name.
    is_lone = len(named) == 1 and writer
    named = dict(zip(named, recordings, strict=True)) if is_lone else by_file_name(recordings if writer else counting)
    origins = {recording.origin for recording in included}
    # Someone who names one excluded session means to convert it. It still gets no row in a table.
    names = [name for name, recording in named.items() if recording.origin in origins or len(named) == 1]
    batch.require(names, "Nothing was exported, since every recording is excluded or prompted.")
    refuse_existing(files_of(export_format, destination, names), force=force)
    if writer:
        for name in names:
            log_export(export_format, writer.files(destination, name), [named[name]])
    if pooled:
        log_export(export_format, [pooled], counting)
    labels_of = chosen_labels(batch, counting, labels_name, model)
    is_of_classes = export_format in (TIDY, EVENTS)
    is_whole = export_format in (SUMMARY, "csv", "picture")  # Only these need postures or stress.
    results: dict[str, RecordingResults] = {}
    known_labels: set[str] = set()

    def export(name: str) -> dict[str, object]:
        recording = named[name]
        chosen = labels if isinstance(labels, LabelSet) else labels_of(recording)
        analysis = replace(analysis_of(batch, recording, chosen, model, options, is_whole=is_whole), name=name)
        counted = analysis.labels
        if writer:
            if pooled:
                pooled.unlink(missing_ok=True)  # It would no longer match the recordings' own files.
            contents = AnalysedExport(recording, analysis.details, counted, analysis.clock, video, analysis)
            writer.write(destination, name, contents)
        results[recording.origin] = results_of(analysis, [table] if table else [], classes, bin_s)
        known_labels.update(counted.class_labels)
        row: dict[str, object] = {
            "recording": name,
            "kind": analysis.details.kind,
            "labels": counted.name,
            "events": len(counted.events),
        }
        return row | {"stress_model": analysis.estimator.name} if is_whole else row

    done = batch.map("Exporting", export, names)
    batch.require(done, "Nothing was exported.")
    study = StudyResults([results[recording.origin] for recording in counting if recording.origin in results])
    if table and pooled and study.recordings:
        write_table(pooled, study.table(table))
    elif pooled:
        batch.note(NO_SUMMARY)
    if is_of_classes and (unknown := [label for label in classes if label not in known_labels]):
        batch.note(f"No recording's labels have the study's classes {listed(unknown)}. Check their spelling.")
    if study.has_mixed_sensors:
        batch.note("Counts from cameras and from 3-D skeletons can't be compared. The column `sensor` says which.")
    elif study.has_mixed_models:
        batch.note("These recordings' labels began from different models, so their counts may not be comparable.")
    return batch.outcome({"exported": done, "mixed_models": study.has_mixed_models, "failed": batch.failures})


def _check_options(
    count: int, export_format: str, destination: Path, video: VideoChoice | None, bin_s: float | None
) -> None:
    suffix = destination.suffix.lower()
    if count > 1 and (video or suffix in suffixes_of(export_format)):
        raise InputError(f"There are {count} recordings: export them to a folder, and link videos one at a time.")
    if suffix == WORKBOOK_SUFFIX and export_format in WRITERS:
        raise InputError("Only summary, tidy and events can be written as a workbook.")
    if bin_s is not None and not SHORTEST_OBSERVED_S <= bin_s < math.inf:
        raise InputError(f"--bin should be a number of seconds, from {SHORTEST_OBSERVED_S:g} up.")
