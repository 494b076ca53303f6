import numpy as np
import pytest
import torch

from models.people import last_tenth
from models.pipeline import Pipeline
from models.recognition.cutting import cuts_of
from models.recognition.model import STARTER, load_model
from models.training import trainer
from models.training.augmentation import IGNORED, Batches, Variation
from models.training.examples import CutRecording, Example
from models.training.fitting import fit, posteriors_of
from models.training.loss import event_weights, frame_loss
from models.training.onnx_file import from_onnx, to_onnx
from models.training.optimisers import Muon
from recorder.data.classes import SMG_CLASSES
from recorder.data.labels import LabelSet
from recorder.data.skeleton import LEG_JOINTS
from recorder.formats.finding import find_one_recording
from tests.support import ROUTINE, acted, acted_frames, write_sample


@pytest.fixture
def archive(tmp_path):
    for seed, number in enumerate((1, 2, 3, 31)):
        write_sample(tmp_path / "set", f"Sample{number:04}", acted(ROUTINE, 600, seed))
    return tmp_path / "set"


def test_the_weights_come_back_from_onnx_unchanged():
    assert to_onnx(from_onnx(STARTER / "model.onnx")) == (STARTER / "model.onnx").read_bytes()


def test_training_and_live_use_compute_the_same_posteriors(model):
    frames, pipeline = acted_frames(), Pipeline(model)
    (example,) = CutRecording(
        "a", list(cuts_of([frames])), LabelSet("", SMG_CLASSES, (), reviewed=((1, 600),))
    ).examples(SMG_CLASSES)
    live = np.concatenate([guess.posteriors for guess in pipeline.push(frames).guesses + pipeline.finish().guesses])
    np.testing.assert_allclose(live, posteriors_of(from_onnx(STARTER / "model.onnx").eval(), example.joints), atol=1e-4)


def test_only_reviewed_frames_are_trained_on(sample):
    (sample / "Sample0001_reviewed.csv").write_text("start,end\n1,150\n")
    recording = find_one_recording(sample)
    examples = CutRecording("a", list(cuts_of(recording.frames())), recording.labels()).examples(SMG_CLASSES)
    _, targets = Batches(examples, SMG_CLASSES, Variation(), 0).draw(16, 400)
    touch_hair = [gesture.label for gesture in SMG_CLASSES].index("touch_hair")
    assert set(targets.ravel().tolist()) == {IGNORED, 85, *range(5 * touch_hair, 5 * touch_hair + 5)}


def test_no_transition_is_counted_between_two_reviewed_stretches():
    frames = np.arange(900)
    example = Example(
        "a", np.zeros((900, 25, 3)), ((0, 10, 20), (1, 830, 840)), (frames // 10 == 1) | (frames // 10 == 83)
    )
    assert [path.tolist() for path in example.state_paths(2)] == [
        [0, 0, 1, 1, 2, 2, 3, 3, 4, 4],
        [5, 5, 6, 6, 7, 7, 8, 8, 9, 9],
    ]


def test_the_validation_score_is_that_of_evaluate_with_hidden_legs_and_dropouts(archive, tmp_path, smglive):
    joints = acted(ROUTINE, 600, 4).copy()
    joints[190:270, LEG_JOINTS] = joints[90:110] = np.nan
    validation = write_sample(tmp_path / "other", "Sample0099", joints)
    model = ("--from", "starter", "--epochs", 1, "--out", tmp_path / "model")
    trained = smglive("train", archive, "--validate", validation, *model, "--json").json
    scored = smglive("evaluate", validation, "--model", tmp_path / "model", "--json").json
    assert (trained["precision"], trained["recall"]) == (scored["precision"], scored["recall"]) == (1, 3 / 4)


def test_a_brief_gesture_weighs_as_much_as_a_long_one():
    unreviewed = (2, 150, 160)
    example = Example("a", np.zeros((200, 25, 3)), ((0, 0, 20), (1, 30, 90), unreviewed), np.arange(200) < 100)
    assert event_weights([example], 3).tolist() == pytest.approx([40 / 20, 40 / 60, 1, 0.5])


def test_the_loss_of_a_network_that_knows_nothing():
    loss = frame_loss(torch.zeros(3, 1, 6), torch.tensor([[2], [5], [IGNORED]]), torch.tensor([2.0, 0.5]))
    gesture, rest = np.log(6) + np.log(6 / 5), 2 * np.log(6)
    assert loss.item() == pytest.approx((2 * gesture + 0.5 * rest) / 2 + 0.02 * np.log(6))


@pytest.mark.parametrize("shape", [(24, 8), (8, 24)])
def test_muon_steps_as_torchs_does(shape):
    generator = torch.Generator().manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.ones(shape)) for _ in range(2))
    optimisers = Muon([ours], 0.1, 0.5), torch.optim.Muon([theirs], 0.1, 0.5, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape, generator=generator)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0.005)  # bfloat16's rounding.


def test_the_last_tenth_is_held_out_in_name_order():
    assert last_tenth(f"P{number}" for number in range(20, 0, -1)) == {"P19", "P20"}


def test_a_small_model_learns_and_knows_whom_it_has_seen(archive, tmp_path, smglive):
    out = tmp_path / "model"
    result = smglive("train", archive, "--out", out, "--units", 24, "--epochs", 24, "--protocol", "smg", "--json")
    assert result.json["f1"] >= 0.5
    assert "training: 12 clips of 3 labelled subjects 1 2 3" in result.err
    (archive / "Sample0001/Sample0001_skeleton.csv").rename(tmp_path / "renamed_skeleton.csv")
    (archive / "Sample0001/Sample0001_finelabels.csv").rename(tmp_path / "renamed_finelabels.csv")
    write_sample(tmp_path / "new", "Sample0002", acted(ROUTINE, 600, 9))
    scores = smglive(
        "evaluate",
        tmp_path / "renamed_skeleton.csv",
        tmp_path / "new",
        archive / "Sample0031",
        "--model",
        out,
        "--json",
    ).json
    assert (scores["trained_on"], scores["tuned_on"]) == (["renamed"], ["Sample0031"])
    assert "already exists" in smglive("train", archive, "--out", out).err


def test_the_seed_decides_the_model(archive, tmp_path, smglive):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        smglive("train", archive, "--out", tmp_path / name, "--units", 6, "--epochs", 1, "--seed", seed)
    first, again, other = (load_model(tmp_path / name).hash for name in "abc")
    assert first == again != other


def test_fine_tuning_adapts_the_starter_to_another_class_list(archive, tmp_path, smglive):
    (archive / "classes.csv").write_text(
        "id,label,name,micro_gesture\n13,groom,Grooming,yes\n5,move_legs,Legs,yes\n9,talk,Talk,no\n3,fold_arms,Fold,yes\n"
    )
    result = smglive("train", archive, "--from", "starter", "--out", tmp_path / "model", "--epochs", 8, "--json").json
    assert result["f1_before"] == pytest.approx(2 / 3)  # Two of the four gestures have classes that the starter knows.
    assert result["f1"] > result["f1_before"]
    tuned = load_model(tmp_path / "model")
    assert [gesture.label for gesture in tuned.classes] == ["groom", "move_legs", "talk", "fold_arms"]
    assert tuned.card.trained_on.fine_tuned_from == load_model().hash


def test_ctrl_c_keeps_the_best_model_so_far(archive, tmp_path, smglive, monkeypatch):
    def fit_until_interrupted(*arguments):
        def report(step, *_):
            if step == 7:
                raise KeyboardInterrupt

        return fit(*arguments[:-1], report)

    monkeypatch.setattr(trainer, "fit", fit_until_interrupted)
    assert smglive("train", archive, "--out", tmp_path / "model", "--units", 6, "--epochs", 3, "--json").json[
        "interrupted"
    ]
    assert load_model(tmp_path / "model").card.recipe["best_step"] in (5, 7)


def test_an_unusable_device_is_named(archive, tmp_path, smglive):
    assert "--device abacus" in smglive("train", archive, "--out", tmp_path / "model", "--device", "abacus").err


def test_the_starter_can_be_rebuilt(real_data, tmp_path, smglive):
    assert (
        smglive("build-starter", real_data / "motion", "--out", tmp_path / "model", "--hours", 0.2, "--epochs", 1).code
        == 0
    )
    assert load_model(tmp_path / "model").classes == SMG_CLASSES
