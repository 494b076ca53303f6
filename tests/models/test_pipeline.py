import json
import shutil
from itertools import islice

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.pipeline import Pipeline
from models.recognition.model import STARTER, load_model
from models.simulation.demo import demo_frames
from recorder.data.classes import SMG_CLASSES
from recorder.data.frames import one_person_frames
from recorder.data.skeleton import LEG_JOINTS, JointState
from recorder.errors import InputError
from tests.support import ROUTINE, acted, acted_frames, run_pipeline


@pytest.fixture(scope="module")
def rough_frames():
    """A minute with lost frames, a long gap, hidden legs and a change of person."""
    frames = np.concatenate(list(islice(demo_frames(), 6)))
    frames["followed"][400:440] = frames["followed"][700:705] = -1
    frames["joint_states"][900:1100, 0, LEG_JOINTS] = JointState.INFERRED
    frames["tracking_ids"][1300:, 0] = 2
    return np.delete(frames, np.r_[100:103, 1500:1560])


@pytest.mark.parametrize("fps", [15, 28, 30, 60])
def test_gestures_are_found_in_the_recordings_own_frames(model, fps):
    moments = np.arange(0, 599, 30 / fps)
    share = (moments % 1)[:, None, None]
    joints = (1 - share) * acted()[moments.astype(int)] + share * acted()[moments.astype(int) + 1]
    events, _ = run_pipeline(model, [one_person_frames(joints, fps)])
    assert [event.label for event in events] == [label for label, _, _ in ROUTINE]
    for event, (_, start, frames) in zip(events, ROUTINE, strict=True):
        assert (event.start_s, event.end_s) == pytest.approx((start / 30, (start + frames) / 30), abs=0.45)
        assert event.start_frame == round(event.start_s * fps) + 1
        assert 0 < event.final_s - event.end_s <= 1


@settings(max_examples=15)
@given(st.lists(st.integers(0, 1700), max_size=40))
def test_any_split_into_blocks_gives_the_same_results(model, rough_frames, cuts):
    assert run_pipeline(model, np.split(rough_frames, sorted(cuts))) == run_pipeline(model, [rough_frames])


def test_frame_by_frame_gives_the_same_results_at_the_times_it_says(model, rough_frames):
    pipeline, events, readings = Pipeline(model), [], []
    for frame in np.split(rough_frames, len(rough_frames)):
        update = pipeline.push(frame)
        assert all(event.final_s == frame["time_s"][0] for event in update.events)
        events, readings = events + update.events, readings + update.readings
    assert (events + pipeline.finish().events, readings) == run_pipeline(model, [rough_frames])
    assert len(events) > 5


def test_a_provisional_label_comes_while_the_gesture_is_under_way(model):
    pipeline = Pipeline(model)
    assert (pipeline.push(acted_frames()[:115]).events, pipeline.provisional[0]) == ([], "touch_hair")


def test_a_long_gap_closes_the_gesture_and_is_not_observed(model):
    frames, pipeline = acted_frames()[:200], Pipeline(model)
    frames["followed"][110:170] = -1
    (event,) = pipeline.push(frames).events
    assert (event.label, event.end_frame) == ("touch_hair", pytest.approx(110, abs=1))
    assert pipeline.stress.coverage.body.seconds() == pytest.approx((109 + 29) / 30)


def test_hidden_legs_yield_no_leg_gestures(model):
    frames = acted_frames()
    frames["joint_states"][:, 0, LEG_JOINTS] = JointState.INFERRED
    assert {event.label for event in run_pipeline(model, [frames])[0]} == {"touch_hair", "illustrative", "fold_arms"}


@pytest.mark.parametrize("seed", range(4))
def test_arms_folded_for_a_minute_are_one_event(model, seed):
    events, _ = run_pipeline(model, [acted_frames((("fold_arms", 90, 35),), 1950, seed)])
    assert [event.label for event in events] == ["fold_arms"]


@pytest.mark.parametrize("count", [0, 1, 3, 13])
def test_very_short_recordings_give_nothing(model, count):
    assert run_pipeline(model, [acted_frames()[:count]]) == ([], [])


def test_the_starter_has_smgs_classes_and_is_small(model):
    assert model.classes == SMG_CLASSES
    assert sum(file.stat().st_size for file in STARTER.iterdir()) < 3e6


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STARTER, tmp_path / "model")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer smglive"),
        ({"feature_version": 7}, "feature version 7"),
        ({"format": "smglive stress model"}, "gesture model is needed"),
        ({"classes": [{"file_id": 1, "label": "a", "name": "A"}]}, "HMM does not fit"),
        (
            {
                "classes": [{"file_id": 1, "label": "a", "name": "A"}],
                "hmm": {"class_count": 1, "transition_counts": []},
            },
            "6 posteriors",
        ),
        ({"decoder": {"lag_frames": "long"}}, "lag_frames"),
    ],
)
def test_a_model_that_does_not_fit_is_named(folder, change, message):
    card = folder / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(InputError, match=message) as refusal:
        load_model(folder)
    assert str(folder) in str(refusal.value)


def test_a_model_cannot_read_other_files(folder, monkeypatch):
    network = folder / "model.onnx"
    onnx.save(onnx.load(network), network, save_as_external_data=True, location="weights.bin")
    monkeypatch.chdir(folder)
    with pytest.raises(InputError, match="self-contained"):
        load_model(folder)
    network.unlink()
    network.symlink_to(STARTER / "model.onnx")
    with pytest.raises(InputError, match="leads out"):
        load_model(folder)
