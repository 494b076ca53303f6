import pytest
from pympi import Eaf
from PyQt6.QtWidgets import QFileDialog, QInputDialog

from tests.app.test_export import write_session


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
