from PyQt6.QtWidgets import QFileDialog

from app.gui.shell.window import Window
from models.stress.baseline import StressOptions
from models.stress.trained import load_stress_model
from tests.app.test_export import write_session
from tests.support import read_csv


def test_the_study_table_is_the_commands_with_the_stress_model_and_no_copies(
    qtbot, smglive, request, tmp_path, monkeypatch
):
    stress_model = request.config.rootpath / "tests/formats/stress-model-1"
    for name in "ab":
        write_session(tmp_path / f"study/{name}.smglive")
    command = ("export", tmp_path / "study", "--format", "summary", "--out")
    smglive(*command, tmp_path / "default.csv")
    smglive(*command, tmp_path / "trained.csv", "--stress-model", stress_model)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "study"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "window.csv"), ""))
    window = Window(options=StressOptions(trained=load_stress_model(stress_model)))
    qtbot.addWidget(window)
    window.exporting.study.trigger()
    qtbot.waitUntil(lambda: not window.jobs.activity, timeout=60_000)
    assert read_csv(tmp_path / "window.csv") == read_csv(tmp_path / "trained.csv") != read_csv(tmp_path / "default.csv")
    assert {row["recording"] for row in read_csv(tmp_path / "window.csv")} == {"a"}
