"""Labelling recordings with a model, at full speed."""

import json
from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from app.study.export_log import log_export
from app.tasks.batch import Batch, Outcome
from app.tasks.export.tables.files import NO_SUMMARY, write_table
from app.tasks.export.tables.results import SUMMARY, RecordingResults, StudyResults, results_of
from app.tasks.export.writers import MEASURED_TABLES, by_file_name, write_measured
from app.tasks.study.inclusion import without_practice
from models.analysis import analyse
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.text import storable
from recorder.files.writing import refuse_existing, whole_file
from recorder.formats.export.csv_tables import table_path, write_events


def analyze_recordings(
    batch: Batch,
    paths: list[Path],
    out: Path,
    model: Model,
    options: StressOptions,
    *,
    baseline_name: str | None = None,
    force: bool = False,
) -> Outcome:
    """Label recordings and write their tables. The result is what run.json holds."""
    named = by_file_name(batch.resolved(batch.find(paths)))
    summary, run_file = out / f"{SUMMARY}.csv", out / "run.json"
    tables = {name: [table_path(out, name, table) for table in ("events", *MEASURED_TABLES)] for name in named}
    refuse_existing([summary, run_file, *chain(*tables.values())], force=force)
    for name, files in tables.items():
        log_export("analyze", files, [named[name]])
    log_export("analyze", [summary, run_file], named.values())
    results: dict[str, RecordingResults] = {}

    def analyse_and_write(name: str) -> dict[str, object]:
        recording = named[name]
        analysis = replace(analyse(recording, model, options, batch.stop_if_cancelled), name=name)
        # An older summary beside newer events would pass for a finished run.
        summary.unlink(missing_ok=True)
        run_file.unlink(missing_ok=True)
        write_events(table_path(out, name, "events"), analysis.labels.events, analysis.clock)
        write_measured(out, name, analysis)
        results[recording.origin] = results_of(analysis, [SUMMARY])
        for caution in (analysis.details.kind.mark, analysis.estimate((0, analysis.clock.duration_s)).warning):
            if caution:
                batch.note(f"{name}: {caution}")
        counts = {"frames": analysis.clock.frame_count, "events": len(analysis.labels.events)}
        about = {"recording": name, "origin": storable(recording.origin), "kind": analysis.details.kind}
        return {**about, "model_hash": analysis.labels.model_hash, "stress_model": analysis.estimator.name, **counts}

    done = batch.map("Analysing", analyse_and_write, list(named))
    batch.require(done, "Nothing was analysed.")
    counting = without_practice(batch, batch.unprompted(batch.included(list(named.values()))))
    if in_table := [results[one.origin] for one in counting if one.origin in results]:
        write_table(summary, StudyResults(in_table).table(SUMMARY))
    else:
        batch.note(NO_SUMMARY)
    used = model.for_recording(*(one for one in named.values() if one.origin in results))
    run = {
        "version": version("smglive"),
        "model_hash": used.hash,
        "settings": {
            "model": model.name,
            **asdict(used.card.decoder),
            "baseline": baseline_name,
            "stress_model_hash": options.trained and options.trained.hash,
        },
        "inputs": done,
        "failed": batch.failures,
    }
    with whole_file(run_file) as scratch:
        scratch.write_text(json.dumps(run, indent=2), encoding="utf-8")
    return batch.outcome(run)
