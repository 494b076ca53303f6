"""From examples to a model folder: fit, tune, export and check."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from decoder.hmm import STATES_PER_CLASS, Hmm
from models.recognition.model import Model, ModelCard, Provenance
from models.recognition.network import NetworkStream
from models.recognition.runtime import CARD_FILE, NETWORK_FILE, card_bytes, open_session
from models.training.examples import CutRecording, Example
from models.training.fitting import Recipe, Report, fit, posteriors_of, whole_features
from models.training.onnx_file import from_onnx, to_onnx
from models.training.simulated import posture_rehearsal
from models.training.torch_network import GestureNetwork, Shape
from models.training.tuning import PLAIN, fit_calibration, tune_decoder, validation_score
from recorder.data.classes import Classes
from recorder.errors import InputError
from recorder.files.writing import whole_file

_EXPORT_TOLERANCE = 1e-3
_EXPORT_CHECK_FRAMES = 1000


@dataclass(frozen=True)
class TrainingData:
    classes: Classes
    training: Sequence[Example]
    validation: Sequence[CutRecording]
    provenance: Provenance
    class_shares: Sequence[float] | None = None  # In real life, where the examples are not in those proportions.


def train_model(data: TrainingData, recipe: Recipe, out: Path, report: Report, base: Model | None = None) -> ModelCard:
    _check_device(recipe.device)
    torch.manual_seed(recipe.seed)
    class_count = len(data.classes)
    hmm = Hmm.counted(class_count, (path for example in data.training for path in example.state_paths(class_count)))
    if data.class_shares:
        hmm = hmm.with_class_shares(data.class_shares)
    if base:
        network, hmm = _adapted(base, data.classes, hmm)
    else:
        network = GestureNetwork(
            Shape(recipe.units, hmm.state_count, any(e.postures is not None for e in data.training))
        )

    def as_model(candidate: GestureNetwork) -> Model:
        session = open_session(to_onnx(candidate), out / NETWORK_FILE)
        return Model(out, ModelCard(classes=data.classes, decoder=PLAIN, hmm=hmm), session, "")

    def f1_of(candidate: GestureNetwork) -> float:
        return validation_score(as_model(candidate), data.validation, data.classes).f1

    # Recordings have no posture labels, so without this the posture output would drift as the layers under it learn.
    rehearsed = posture_rehearsal(class_count, recipe.seed) if base and base.knows_postures else []
    best, interrupted = fit(network, data.training, data.classes, f1_of, recipe, report, rehearsed)
    settings, score = tune_decoder(as_model(best.network), data.validation)
    exported = to_onnx(best.network)
    export_error = _export_error(exported, best.network, max(data.training, key=lambda example: len(example.joints)))
    card = ModelCard(
        classes=data.classes,
        decoder=settings,
        calibration=fit_calibration(as_model(best.network), data.validation, settings),
        hmm=hmm,
        trained_on=data.provenance,
        recipe=asdict(replace(recipe, units=network.shape.units))
        | {"best_step": best.step, "interrupted": interrupted},
        scores={
            "validation": {
                "precision": score.precision,
                "recall": score.recall,
                "f1": score.f1,
                "labelled": score.labelled,
            },
            "export_error": export_error,
        },
    )
    with whole_file(out / CARD_FILE) as card_path, whole_file(out / NETWORK_FILE) as network_path:
        network_path.write_bytes(exported)
        card_path.write_bytes(card_bytes(card))
    return card


def _check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"torch can't use --device {device}: {str(error).splitlines()[0]}") from error


def _adapted(base: Model, classes: Classes, hmm: Hmm) -> tuple[GestureNetwork, Hmm]:
    """The base network under a new class list. Classes that it knows keep their outputs and transitions."""
    network = from_onnx(base.folder / NETWORK_FILE)
    labels = [gesture.label for gesture in classes]
    moved = {base.card.hmm.rest: hmm.rest} | {
        old * STATES_PER_CLASS + step: labels.index(gesture.label) * STATES_PER_CLASS + step
        for old, gesture in enumerate(base.classes)
        if gesture.label in labels
        for step in range(STATES_PER_CLASS)
    }
    network.shape = replace(network.shape, states=hmm.state_count)
    network.states = _with_moved_rows(network.states, moved, hmm.state_count)
    moved_classes = {old // STATES_PER_CLASS: new // STATES_PER_CLASS for old, new in moved.items()}
    network.early = _with_moved_rows(network.early, moved_classes, network.shape.classes_and_rest)

    seen = {source for source, _, _ in hmm.transition_counts}
    inherited = tuple(
        (moved[source], moved[target], count)
        for source, target, count in base.card.hmm.transition_counts
        if source in moved and target in moved and moved[source] not in seen
    )
    return network, replace(hmm, transition_counts=hmm.transition_counts + inherited)


@torch.no_grad()
def _with_moved_rows(layer: torch.nn.Linear, moved: dict[int, int], row_count: int) -> torch.nn.Linear:
    new = torch.nn.Linear(layer.in_features, row_count)
    new.weight[list(moved.values())] = layer.weight[list(moved)]
    new.bias[list(moved.values())] = layer.bias[list(moved)]
    return new


def _export_error(exported: bytes, network: GestureNetwork, example: Example) -> float:
    joints = example.joints[:_EXPORT_CHECK_FRAMES]
    streamed = NetworkStream(open_session(exported, Path(NETWORK_FILE))).push(whole_features(joints)).states
    error = float(np.abs(streamed[: len(joints)] - posteriors_of(network, joints)).max())
    if not error < _EXPORT_TOLERANCE:
        raise RuntimeError(f"the exported network differs from torch's by {error}")
    return error
