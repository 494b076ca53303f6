"""Held postures in the files that smglive writes."""

from pathlib import Path

import numpy as np
import pytest

from models.measures.coverage import Coverage, SeenTime
from models.measures.posture_time import held_seconds
from recorder.data.labels.postures import HeldPosture, Posture
from tests.support import acted, read_csv, write_sample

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


def test_analyze_and_export_write_the_same_postures(tmp_path, smglive, model):
    joints = acted().copy()
    joints[530:560] = np.nan
    sample = write_sample(tmp_path / "archive", joints=joints)
    smglive("analyze", sample, "--out", tmp_path / "a")
    smglive("export", sample, "--format", "csv", "--out", tmp_path / "b")
    analysed, exported = (read_csv(tmp_path / folder / "Sample0001.postures.csv") for folder in "ab")
    assert [row["posture"] for row in analysed] == ["free", "hand_at_head", "free", "folded"]
    assert exported == analysed
    assert list(analysed[0]) == ["start_s", "end_s", "posture"]
    for folder in "ab":
        (row,) = read_csv(tmp_path / folder / "summary.csv")
        assert (float(row["held_folded_s"]), float(row["held_akimbo_s"])) == pytest.approx((3.2, 0), abs=0.4)
        assert sum(float(row[f"held_{p}_s"]) for p in Posture) == pytest.approx(float(row["observed_s"]), abs=0.05)
        assert row["postures_model_hash"] == model.hash
