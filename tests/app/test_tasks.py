from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event

import pytest

from app.tasks.batch import Batch, Step
from app.tasks.export.analyze import analyze_recordings
from app.tasks.training.train import TRAINING, train_gesture_model
from models.recognition.model import load_model
from models.stress.baseline import StressOptions
from recorder.data.copies.identity import fingerprint
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from tests.support import ROUTINE, acted, write_sample


@pytest.fixture
def people(tmp_path):
    return [write_sample(tmp_path / "set", f"P{seed}", acted(ROUTINE, 600, seed)) for seed in (1, 2)]


def test_a_task_returns_its_failures_and_prints_nothing(people, tmp_path, model, capsys):
    (people[0] / "P1_skeleton.csv").write_text("1,2,3\n")
    steps = []
    outcome = analyze_recordings(Batch(steps.append), people, tmp_path / "out", model, StressOptions())
    assert [one["recording"] for one in outcome.result["inputs"]] == ["P2"]
    assert ["P1_skeleton.csv, line 1" in failure for failure in outcome.failures] == [True]
    assert steps[1:3] == [Step("Analysing", 0, 2), Step("Analysing", 1, 2)]
    assert capsys.readouterr() == ("", "")


def test_a_cancelled_analysis_writes_no_summary(people, tmp_path, model):
    cancel = Event()

    def cancel_after_one(step):
        if step.done:
            cancel.set()

    with pytest.raises(CancelledError):
        analyze_recordings(Batch(cancel_after_one, cancel), people, tmp_path / "out", model, StressOptions())
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "P1.events.csv",
        "P1.postures.csv",
        "P1.stress.csv",
    ]


def test_a_bad_item_spares_the_rest():
    def work(item):
        if item < 2:
            raise InputError(f"bad {item}")
        return item * 10

    run = Batch()
    assert run.map("Working", work, range(4)) == [20, 30]
    assert run.failures == ["bad 0", "bad 1"]


def test_training_on_another_thread_stops_on_cancel_and_keeps_the_best_model(people, tmp_path):
    cancel, steps = Event(), []

    def cancel_at_the_seventh(news):
        if isinstance(news, Step) and news.activity.startswith(TRAINING):
            steps.append(news.done)
            if news.done == 7:
                cancel.set()

    with ThreadPoolExecutor() as executor:
        training = executor.submit(
            train_gesture_model, Batch(cancel_at_the_seventh, cancel), people, tmp_path / "model", units=6, epochs=3
        )
    assert training.result().result["interrupted"] is True
    assert steps[-1] == 7
    assert load_model(tmp_path / "model").card.recipe["best_step"] in (5, 7)


@pytest.mark.parametrize("is_named", [False, True])
def test_no_frame_is_both_trained_and_validated_on(people, tmp_path, is_named):
    cut_short = write_sample(tmp_path / "set", "P3", acted(ROUTINE, 600, 2)[:550])
    outcome = train_gesture_model(
        Batch(), [tmp_path / "set"], tmp_path / "model", validate=cut_short if is_named else None, units=6, epochs=1
    )
    past = load_model(tmp_path / "model").card.trained_on
    first, second = (fingerprint(find_one_recording(person)) for person in people)
    # Unless the validation set was named, the last step learns from it too, after the scores are taken.
    assert past.fingerprints == ((first,) if is_named else (first, second))
    assert past.validation_fingerprints == (second,)
    assert any(f"{'P2' if is_named else 'P3'}_skeleton.csv is left out" in note.text for note in outcome.notes)
