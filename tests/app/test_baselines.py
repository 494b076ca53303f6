"""A person is compared with themselves, counted in the same way. The starter finds no gesture in these frames."""

import pytest

from models.stress.rate_model import Count, ses_probability
from recorder.data.details import EarlierBaseline, Kind
from tests.app.sessions import by_model, corrected, idle_frames, save, spread
from tests.support import read_csv

SECONDS = 180


def p_ses(gestures, in_baseline):
    return pytest.approx(ses_probability(Count(gestures, 3), Count(in_baseline, 3)), abs=0.002)


def session(path, live, checked=None, model_hash="aaaa", **details):
    frames = idle_frames(SECONDS, len(path.stem))
    label_sets = [by_model(spread(live, 0, SECONDS), model_hash)]
    label_sets += [corrected(spread(checked, 0, SECONDS), frames, model_hash)] if checked else []
    return save(path, frames, *label_sets, **({"participant": "P1"} | details))


@pytest.fixture
def row_of(smglive, tmp_path):
    def run(*arguments):
        outcome = smglive("export", *arguments, "--format", "summary", "--out", tmp_path / "out.csv", "--force")
        assert outcome.code == 0, outcome.err
        return read_csv(tmp_path / "out.csv")[0]

    return run


@pytest.mark.parametrize(
    ("baseline_checked", "task_checked", "compared"),
    [(13, 26, (26, 13)), (None, 26, (20, 30)), (13, None, (20, 30)), (None, None, (20, 30))],
)
def test_like_is_compared_with_like(row_of, tmp_path, baseline_checked, task_checked, compared):
    before = session(tmp_path / "before.smglive", 30, baseline_checked)
    row = row_of(session(tmp_path / "task.smglive", 20, task_checked), "--baseline", before)
    assert float(row["p_ses"]) == p_ses(*compared)
    assert row["micro_gestures_count"] == str(task_checked or 20)
    assert ("a model's labels" in row["stress_note"]) == (baseline_checked is None and task_checked is not None)


def test_labels_of_two_models_are_both_made_afresh(row_of, tmp_path):
    before = session(tmp_path / "before.smglive", 30, model_hash="bbbb")
    assert float(row_of(session(tmp_path / "task.smglive", 20), "--baseline", before)["p_ses"]) == p_ses(0, 0)


def test_a_stored_baseline_of_another_model_is_recounted_or_else_undecided(smglive, row_of, tmp_path):
    stored = EarlierBaseline("before", "P1", "aaaa", 30, 0, SECONDS, SECONDS)
    task = session(tmp_path / "task.smglive", 20, 26, earlier_baseline=stored)

    def analysed():
        smglive("analyze", task, "--out", tmp_path / "out", "--force")
        return read_csv(tmp_path / "out/summary.csv")[0]

    row = analysed()
    assert row["state"] == "undecided"
    assert row["p_ses"] == "0.5"
    assert "another model" in row["stress_note"]
    assert float(row_of(task)["p_ses"]) == p_ses(20, 30)
    session(tmp_path / "before.smglive", 30, 13)
    assert float(analysed()["p_ses"]) == p_ses(0, 0)
    assert float(row_of(task)["p_ses"]) == p_ses(26, 13)


@pytest.mark.parametrize("kind", [Kind.DEMO, Kind.REHEARSAL])
def test_a_demo_is_no_real_persons_baseline(smglive, tmp_path, kind):
    before, task = session(tmp_path / "before.smglive", 5, kind=kind), session(tmp_path / "task.smglive", 5)
    outcome = smglive("analyze", task, "--baseline", before, "--out", tmp_path / "out")
    assert outcome.code == 1
    assert f"is a {kind}, and no real person's" in outcome.err


def test_a_baseline_is_not_compared_with_itself(row_of, tmp_path):
    before = session(tmp_path / "before.smglive", 5)
    row = row_of(before, "--baseline", before)
    assert row["phase"] == "baseline"
    assert row["state"] == "undecided"
    assert (
        row["stress_note"]
        == "this is the baseline; A baseline of 180 s is too short to help much: record at least 3 minutes."
    )


@pytest.mark.parametrize("command", ["analyze --out o", "export --format csv --out o", "replay --headless --speed 0"])
def test_a_baseline_past_the_end_is_refused(smglive, sample, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    outcome = smglive(*command.split(), sample, "--baseline", "30:90")
    assert outcome.code == 1
    assert "before the baseline starts" in outcome.err
