"""Held postures in the files that smglive writes."""

from pathlib import Path

from models.measures.coverage import Coverage, SeenTime
from models.measures.held import held_seconds
from recorder.data.postures import HeldPosture, Posture
from tests.support import read_csv

RELEASED = Path(__file__).parents[1] / "formats" / "gesture-model-1"


def test_only_observed_time_within_the_phase_is_held():
    postures = [HeldPosture(0, 4, Posture.FREE), HeldPosture(4, 30, Posture.FOLDED)]
    coverage = Coverage(SeenTime([0.0, 12.0], [10.0, 30.0]))
    assert held_seconds(postures, coverage, [(3, 20)]) == dict.fromkeys(Posture, 0) | {"free": 1, "folded": 14}
    assert held_seconds(postures, coverage, [(10, 12)]) == dict.fromkeys(Posture)


def test_a_released_model_leaves_the_postures_empty(sample, tmp_path, smglive):
    assert smglive("analyze", sample, "--out", tmp_path / "out", "--model", RELEASED).code == 0
    (row,) = read_csv(tmp_path / "out/summary.csv")
    assert [row[f"held_{posture}_s"] for posture in Posture] == [""] * 6
    assert read_csv(tmp_path / "out/Sample0001.postures.csv") == []
