"""The summary table and the overview of a study with 400 one-minute sessions, which store their measures."""

import os
import tempfile
from pathlib import Path

from app.study.plan import STUDY_FILE
from app.study.toml_reading import read_study
from app.tasks.batch import Batch
from app.tasks.study.overview import overview_of
from benchmarks.inputs import best_times, smglive
from benchmarks.stored_sessions import read_every_frame, write_session
from models.recognition.model import load_model
from recorder.formats.discovery import find_recordings

SESSIONS, SECONDS = 400, 60


def measure(_data):
    with tempfile.TemporaryDirectory() as name:
        large, small, model = Path(name, "large"), Path(name, "small"), load_model()
        for folder in (large, small):
            folder.mkdir()
            (folder / STUDY_FILE).touch()
        for person in range(SESSIONS):
            path = write_session(large / f"P{person}.smglive", SECONDS, model, person)
            if person < SESSIONS // 10:
                os.link(path, small / path.name)

        def table(folder):
            return lambda: smglive("export", folder, "--format", "summary", "--out", Path(name, "a.csv"), "--force")

        def overview(folder):
            return lambda: overview_of(Batch(), read_study(folder))

        table_s, small_table_s, overview_s, small_overview_s = best_times(
            table(large), table(small), overview(large), overview(small), repeats=3
        )
        (reading_s,) = best_times(lambda: read_every_frame(find_recordings([large])), repeats=1)
        return {
            "study_table_s": table_s,
            "study_overview_s": overview_s,
            "study_reading_frames_s": reading_s,
            "study_table_vs_reading": table_s / reading_s,
            "study_overview_vs_reading": overview_s / reading_s,
            "study_table_ten_times": table_s / small_table_s,
            "study_overview_ten_times": overview_s / small_overview_s,
        }
