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
from models.training.torch_network import GestureNetwork, Shape
from models.training.tuning import PLAIN, tune_decoder, validation_score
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


def train_model(data: TrainingData, recipe: Recipe, out: Path, report: Report, base: Model | None = None) -> ModelCard:
    _check_device(recipe.device)
    torch.manual_seed(recipe.seed)
    class_count = len(data.classes)
    hmm = Hmm.counted(class_count, (path for example in data.training for path in example.state_paths(class_count)))
    if base:
        network, hmm = _adapted(base, data.classes, hmm)
    else:
        network = GestureNetwork(Shape(recipe.units, hmm.state_count))

    def as_model(candidate: GestureNetwork) -> Model:
        session = open_session(to_onnx(candidate), out / NETWORK_FILE)
        return Model(out, ModelCard(classes=data.classes, decoder=PLAIN, hmm=hmm), session, "")

    def f1_of(candidate: GestureNetwork) -> float:
        return validation_score(as_model(candidate), data.validation, data.classes).f1

    best, interrupted = fit(network, data.training, data.classes, f1_of, recipe, report)
    settings, score = tune_decoder(as_model(best.network), data.validation)
    exported = to_onnx(best.network)
    export_error = _export_error(exported, best.network, max(data.training, key=lambda example: len(example.joints)))
    card = ModelCard(
        classes=data.classes,
        decoder=settings,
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
    states = torch.nn.Linear(network.shape.width, hmm.state_count)
    with torch.no_grad():
        states.weight[list(moved.values())] = network.states.weight[list(moved)]
        states.bias[list(moved.values())] = network.states.bias[list(moved)]
    network.states, network.shape = states, replace(network.shape, states=hmm.state_count)

    seen = {source for source, _, _ in hmm.transition_counts}
    inherited = tuple(
        (moved[source], moved[target], count)
        for source, target, count in base.card.hmm.transition_counts
        if source in moved and target in moved and moved[source] not in seen
    )
    return network, replace(hmm, transition_counts=hmm.transition_counts + inherited)


def _export_error(exported: bytes, network: GestureNetwork, example: Example) -> float:
    joints = example.joints[:_EXPORT_CHECK_FRAMES]
    streamed = NetworkStream(open_session(exported, Path(NETWORK_FILE))).push(whole_features(joints))
    error = float(np.abs(streamed[: len(joints)] - posteriors_of(network, joints)).max())
    if not error < _EXPORT_TOLERANCE:
        raise RuntimeError(f"the exported network differs from torch's by {error}")
    return error
