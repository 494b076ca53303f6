import pytest
from pympi import Eaf
from PyQt6.QtWidgets import QFileDialog, QInputDialog, QLabel

from app.gui.window import Window
from models.stress.baseline import StressOptions
from models.stress.trained import load_stress_model
from tests.app.test_export import write_session
from tests.support import read_csv


@pytest.mark.parametrize(
    ("choice", "has_marker", "has_time", "origins"),
    [(0, False, True, []), (0, True, False, []), (0, True, True, ["10500"]), (-1, True, False, [None])],
    ids=["cancel the marker", "cancel the time", "aligned", "by no marker"],
)
def test_aligning_the_video(user, tmp_path, monkeypatch, choice, has_marker, has_time, origins):
    (tmp_path / "film.mp4").touch()
    user.open(write_session(tmp_path / "a.smglive"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "a.eaf"), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "film.mp4"), ""))
    monkeypatch.setattr(QInputDialog, "getItem", lambda *arguments: (arguments[3][choice], has_marker))
    monkeypatch.setattr(QInputDialog, "getDouble", lambda *_: (14.5, has_time))
    user.window.exporting.formats["elan"].trigger()
    user.settle()
    assert [Eaf(str(path)).media_descriptors[0].get("TIME_ORIGIN") for path in tmp_path.glob("*.eaf")] == origins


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
    assert any("b.smglive is not counted" in label.text() for label in window.problem.findChildren(QLabel))
