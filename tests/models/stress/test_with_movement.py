"""Stress models that read movement, on simulated people who freeze under stress and gesture no more or less."""

import json

import numpy as np
import pytest

from app.live.monitor import Monitor
from app.live.sources import open_source
from decoder.events import Event
from models.analysis import analyse
from models.measures.coverage import Coverage
from models.measures.movement import BodyPart, Motion
from models.stress.baseline import StressOptions
from models.stress.estimate import Estimator
from models.stress.trained import load_stress_model
from recorder.data.labels.classes import SMG_CLASSES, GestureClass
from recorder.data.skeleton import LEG_JOINTS
from recorder.formats.discovery import find_one_recording
from tests.models.stress.test_graph import write_episodes
from tests.models.test_movement import stop_and_go
from tests.support import read_csv, wait_for, write_sample

FPS, EPISODE_S = 10, 20


def seen(random, seconds, still_share):
    joints = stop_and_go(random, seconds, still_share)[:: 30 // FPS] + np.array([0, -1, 2.3])
    return joints + random.normal(0, 0.001, joints.shape)


def write_freezers(folder, people=4, at_a_desk=()):
    random, frames = np.random.default_rng(0), FPS * EPISODE_S
    for person in range(1, people + 1):
        joints = np.concatenate([seen(random, EPISODE_S, share + random.uniform(0, 0.2)) for share in (0.1, 0.6) * 2])
        joints = np.concatenate([joints, joints[:-5:-1]])  # Or the last episode would be a frame short, and stand out.
        if person in at_a_desk:
            joints[:, LEG_JOINTS] = np.nan
        routine = [(("touch_hair", "rub_eyes")[person % 2], index * frames + 20, 20) for index in range(4)]
        sample = write_sample(folder, f"Sample{person:04}", joints, routine, FPS)
        states = (f"{index * frames + 1},{(index + 1) * frames},{('NES', 'SES')[index % 2]}" for index in range(4))
        (sample / f"{sample.name}_stress.csv").write_text("\n".join(["start,end,state", *states]))
    return folder


@pytest.fixture(scope="module")
def freezers(tmp_path_factory):
    return write_freezers(tmp_path_factory.mktemp("freezers"))


def test_movement_tells_states_that_gestures_cannot(smglive, freezers):
    scores = smglive("stress", "evaluate", freezers, "--movement", "--json").json["models"]
    assert [scores[name]["accuracy"] for name in ("mlp", "bayes", "mlp_without_movement")] == [1, 1, 0.5]


def test_such_a_model_gives_the_same_readings_live_and_afterwards(smglive, freezers, tmp_path, model):
    assert smglive("stress", "train", freezers, "--out", tmp_path / "model", "--movement").code == 0
    trained, random = load_stress_model(tmp_path / "model"), np.random.default_rng(1)
    assert trained.card.version == 2
    assert len(trained.card.movement) == 4
    scores = smglive("stress", "evaluate", freezers, "--stress-model", trained.folder, "--json").json["models"]
    assert scores["saved_model"]["accuracy"] == 1

    joints = np.concatenate([seen(random, 50, 0.2), seen(random, 80, 0.7), seen(random, 75, 0.7)])
    joints[130 * FPS :, 3] = np.nan
    sample, options = write_sample(tmp_path, joints=joints, routine=None, fps=FPS), StressOptions(trained=trained)
    monitor = Monitor(open_source(str(sample), speed=0), model, options)
    monitor.start()
    wait_for(lambda: monitor.has_ended)
    monitor.stop()
    readings = list(monitor.run.labels.readings)
    assert readings == list(analyse(find_one_recording(sample), model, options).readings)
    assert [readings[second].estimate.state for second in (45, 125)] == ["NES", "SES"]
    assert readings[-1].estimate.reason == "this stress model needs the head in view"


def test_a_part_that_is_hidden_in_some_episode_is_left_out_and_not_needed(smglive, tmp_path):
    episodes = write_freezers(tmp_path / "set", people=2, at_a_desk=[2])
    outcome = smglive("stress", "train", episodes, "--out", tmp_path / "model", "--movement", "--json")
    assert outcome.json["movement"] == ["head", "arms", "trunk"]
    assert "legs is not used" in outcome.err
    smglive("analyze", episodes / "Sample0002", "--stress-model", tmp_path / "model", "--out", tmp_path / "out")
    rows = read_csv(tmp_path / "out/summary.csv")
    assert [(row["stress_note"], float(row["p_ses"]) > 0.5) for row in rows] == [
        ("under 30 s observed", is_ses) for is_ses in (False, True) * 2
    ]

    estimator = Estimator(SMG_CLASSES, trained=load_stress_model(tmp_path / "model"))
    touch, kick = Event("touch_hair", 1, 1, 1, 2), Event("move_legs", 1, 1, 5, 6)
    motions = dict.fromkeys(BodyPart, Motion(0.2, 0.5, 3.5))
    alone, with_kick = (
        estimator.estimate(events, Coverage.throughout(), (0, 40), [], lambda _: motions).p_ses
        for events in ([touch], [touch, kick])
    )
    assert alone == with_kick

    taught = (*SMG_CLASSES, GestureClass(18, "bite_nails", "Biting nails"))
    estimator = Estimator(taught, trained=load_stress_model(tmp_path / "model"))
    events = [touch, Event("bite_nails", 1, 1, 5, 6)]
    assert estimator.estimate(events, Coverage.throughout(), (0, 40), [], lambda _: motions).p_ses == alone


def test_labels_alone_have_no_movement_and_make_a_model_of_format_1(smglive, tmp_path):
    episodes, out = write_episodes(tmp_path / "set", people=3), tmp_path / "model"
    refusal = smglive("stress", "train", episodes, "--out", out, "--movement")
    assert refusal.code == 1
    assert "no skeletons" in refusal.err
    smglive("stress", "train", episodes, "--out", out)
    assert json.loads((out / "model.json").read_text())["version"] == 1


def test_the_summary_has_each_parts_figures_and_none_for_hidden_legs(smglive, tmp_path):
    joints = seen(np.random.default_rng(2), 60, 0.3)
    joints[:, LEG_JOINTS] = np.nan
    sample = write_sample(tmp_path, joints=joints, fps=FPS)
    smglive("analyze", sample, "--out", tmp_path / "detected")
    smglive("export", sample, "--format", "summary", "--out", tmp_path / "labelled")
    for folder in ("detected", "labelled"):
        (row,) = read_csv(tmp_path / folder / "summary.csv")
        assert [float(row[f"{part}_still_share"]) for part in ("head", "arms", "trunk")] == pytest.approx(
            [0.3] * 3, abs=0.03
        )
        assert [row[f"legs_{figure}"] for figure in ("speed", "still_share", "still_spell_s")] == [""] * 3
