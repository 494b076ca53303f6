"""Converting recordings, with the labels that they already have."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from threading import Event

from app.tasks.batch import Batch, Outcome, Progress
from app.tasks.summary import Row, has_mixed_models, summary_rows, write_summary
from app.tasks.writers import AnalysedExport, files_of, suffixes_of, summary_path, writers_of
from models.analysis import MODEL_LABELS, analyse, with_labels
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.export import Video
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError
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
    force: bool = False,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Outcome:
    """`labels` is a set or the name of one. Without it, the set that counts is used, or else the model's."""
    if len(named) > 1 and (video or destination.suffix.lower() in suffixes_of(export_format)):
        raise InputError(f"There are {len(named)} recordings: export them to a folder, and link videos one at a time.")
    refuse_existing(files_of(export_format, destination, named), force=force)
    batch = Batch(progress, cancel)
    summary = summary_path(export_format, destination)
    rows_of: dict[str, list[Row]] = {}

    def export(name: str) -> Row:
        recording = named[name]
        chosen = _chosen(recording, labels)
        analysis = with_labels(recording, chosen, model, options) if chosen else analyse(recording, model, options)
        analysis = replace(analysis, name=name)
        contents = AnalysedExport(recording, analysis.details, analysis.labels, analysis.clock, video, analysis)
        for writer in writers_of(export_format):
            if summary:
                summary.unlink(missing_ok=True)  # It would no longer match the recordings' own files.
            writer.write(destination, name, contents)
        rows_of[recording.origin] = summary_rows(analysis)
        counted = analysis.labels
        return {"recording": name, "kind": analysis.details.kind, "labels": counted.name, "events": len(counted.events)}

    done = batch.map("Exporting", export, list(named))
    batch.require(done, "Nothing was exported.")
    exported = [recording for recording in named.values() if recording.origin in rows_of]
    in_table = batch.distinct(batch.unprompted(exported)) if summary else exported
    rows = [row for recording in in_table for row in rows_of[recording.origin]]
    if summary:
        write_summary(summary, rows)
    if is_mixed := has_mixed_models(rows):
        batch.note("These recordings were labelled by different models, so their counts may not be comparable.")
    return batch.outcome({"exported": done, "mixed_models": is_mixed, "failed": batch.failures})


def _chosen(recording: Recording, labels: str | LabelSet | None) -> LabelSet | None:
    if labels == MODEL_LABELS:
        return None  # A fault in the stored labels must not stand in the way.
    return labels if isinstance(labels, LabelSet) else recording.counted_labels(labels)
