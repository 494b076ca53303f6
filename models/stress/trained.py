"""A trained stress model: a folder of model.onnx and model.json, run without scikit-learn."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from onnxruntime import InferenceSession

from decoder.events import Event
from models.recognition.runtime import CARD_FILE, NETWORK_FILE, open_session, read_card, read_model_file
from models.stress.graph import GraphFeatures
from recorder.errors import InputError

FORMAT, VERSION = "smglive stress model", 1


@dataclass(frozen=True, kw_only=True)
class StressCard:
    format: str = FORMAT
    version: int = VERSION
    classifier: str
    gestures: str  # Whose labels it was trained on.
    people: tuple[str, ...]
    features: GraphFeatures


@dataclass(frozen=True)
class StressModel:
    folder: Path
    card: StressCard
    session: InferenceSession
    hash: str

    def ses_probability(self, events: Sequence[Event], observed_s: float) -> float:
        features = self.card.features.of(events, observed_s)[None].astype(np.float32)
        return float(self.session.run(["probabilities"], {"features": features})[0][0, 1])


def load_stress_model(folder: Path) -> StressModel:
    card = read_card(folder, StressCard, FORMAT, VERSION)
    network = read_model_file(folder / NETWORK_FILE)
    digest = hashlib.sha256(network + msgspec.json.encode(card.features)).hexdigest()[:16]
    model = StressModel(folder, card, open_session(network, folder / NETWORK_FILE), digest)
    try:
        model.ses_probability([], 60)
    except Exception as error:  # A foreign network can fail in any way.
        raise InputError(f"{folder / NETWORK_FILE} does not fit {CARD_FILE} beside it: {error}") from error
    return model
