"""`smglive analyze`"""

import json
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from app.commands.common.batch import Batch
from app.commands.common.options import AsJson, Baseline, Force, ModelFolder, RecordingPaths, StressModelFolder
from app.commands.common.output import print_json, print_table, warn
from recorder.data.recording import Recording
from recorder.files.writing import refuse_existing, whole_file


def analyze(
    paths: RecordingPaths,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    model_folder: ModelFolder = None,
    baseline: Baseline = None,
    stress_model: StressModelFolder = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Label recordings at full speed."""
    from app.commands.common.stress_options import stress_options
    from app.tasks.summary import SUMMARY_FILE, Row, summary_rows, write_summary
    from app.tasks.writers import ANALYSIS_TABLES, distinct_names, table_path, write_analysis
    from models.analysis import analyse
    from models.recognition.model import load_model
    from recorder.formats.finding import find_recordings

    recordings = find_recordings(paths)
    names = distinct_names(recordings)
    shared_files = [out / SUMMARY_FILE, out / "run.json"]
    refuse_existing(
        [*shared_files, *(table_path(out, name, table) for name in names for table in ANALYSIS_TABLES)], force=force
    )
    model = load_model(model_folder)
    options = stress_options(baseline, stress_model, model)
    rows: list[Row] = []

    def label(named: tuple[Recording, str]) -> dict[str, object]:
        recording, name = named
        analysis = replace(analyse(recording, model, options), name=name)
        # An older summary beside newer events would pass for a finished run.
        for path in shared_files:
            path.unlink(missing_ok=True)
        write_analysis(out, analysis)
        rows.extend(summary_rows(analysis))
        for caution in (analysis.details.kind.mark, analysis.estimate((0, analysis.clock.duration_s)).warning):
            if caution:
                warn(f"{name}: {caution}")
        counts = {"frames": analysis.clock.frame_count, "events": len(analysis.labels.events)}
        return {"recording": name, "origin": recording.origin, "kind": analysis.details.kind, **counts}

    batch = Batch()
    done = batch.map(label, list(zip(recordings, names, strict=True)), "Analysing")
    batch.require(done, "Nothing was analysed.")
    run = {
        "version": version("smglive"),
        "model_hash": model.hash,
        "settings": {
            "model": model.name,
            **asdict(model.card.decoder),
            "baseline": baseline,
            "stress_model_hash": options.trained and options.trained.hash,
        },
        "inputs": done,
        "failed": batch.failures,
    }
    write_summary(shared_files[0], rows)
    with whole_file(shared_files[1]) as scratch:
        scratch.write_text(json.dumps(run, indent=2), encoding="utf-8")
    if as_json:
        print_json(run)
    else:
        columns = ("recording", "frames", "events")
        print_table(f"Written to {out}", columns, [[one[column] for column in columns] for one in done])
    batch.finish()
