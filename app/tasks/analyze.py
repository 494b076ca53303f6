"""Labelling recordings with a model, at full speed."""

import json
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from threading import Event

from app.study.recordings import find_recordings
from app.tasks.batch import Batch, Outcome, Progress
from app.tasks.summary import NO_SUMMARY, SUMMARY, SUMMARY_FILE, summary_rows
from app.tasks.tables.files import write_table
from app.tasks.tables.parts import Row
from app.tasks.writers import MEASURED_TABLES, by_file_name, write_measured
from models.analysis import Analysis, analyse
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from recorder.data.text import storable
from recorder.files.writing import refuse_existing, whole_file
from recorder.formats.csv_tables import table_path, write_events


def analyze_recordings(
    paths: list[Path],
    out: Path,
    model: Model,
    options: StressOptions,
    *,
    baseline_name: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Outcome:
    """The result is what run.json holds."""
    named = by_file_name(find_recordings(paths))
    summary, run_file = out / SUMMARY_FILE, out / "run.json"
    tables = (table_path(out, name, table) for name in named for table in ("events", *MEASURED_TABLES))
    refuse_existing([summary, run_file, *tables], force=force)
    batch = Batch(progress, cancel)
    rows_of: dict[str, list[Row]] = {}

    def label(name: str) -> Analysis:
        return replace(analyse(named[name], model, options, lambda *_: batch.stop_if_cancelled()), name=name)

    def write(name: str, analysis: Analysis) -> Row:
        recording = named[name]
        # An older summary beside newer events would pass for a finished run.
        summary.unlink(missing_ok=True)
        run_file.unlink(missing_ok=True)
        write_events(table_path(out, name, "events"), analysis.labels.events, analysis.clock)
        write_measured(out, name, analysis)
        rows_of[recording.origin] = summary_rows(analysis)
        for caution in (analysis.details.kind.mark, analysis.estimate((0, analysis.clock.duration_s)).warning):
            if caution:
                batch.note(f"{name}: {caution}")
        counts = {"frames": analysis.clock.frame_count, "events": len(analysis.labels.events)}
        return {"recording": name, "origin": storable(recording.origin), "kind": analysis.details.kind, **counts}

    done = batch.map_on_cores("Analysing", label, write, list(named))
    batch.require(done, "Nothing was analysed.")
    if rows := [row for one in batch.counting(list(named.values())) for row in rows_of.get(one.origin, ())]:
        write_table(summary, SUMMARY, rows)
    else:
        batch.note(NO_SUMMARY)
    run = {
        "version": version("smglive"),
        "model_hash": model.hash,
        "settings": {
            "model": model.name,
            **asdict(model.card.decoder),
            "baseline": baseline_name,
            "stress_model_hash": options.trained and options.trained.hash,
        },
        "inputs": done,
        "failed": batch.failures,
    }
    with whole_file(run_file) as scratch:
        scratch.write_text(json.dumps(run, indent=2), encoding="utf-8")
    return batch.outcome(run)
