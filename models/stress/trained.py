"""A trained stress model: a folder of model.onnx and model.json, run without scikit-learn."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from onnxruntime import InferenceSession

from decoder.events import Event
from models.measures.movement import Motion, Motions
from models.recognition.model_files import CARD_FILE, NETWORK_FILE, open_session, read_card, read_model_file
from models.stress.graph import GraphFeatures
from models.stress.movement_features import Parts, with_movement
from recorder.errors import InputError

FORMAT = "smglive stress model"
# A model is saved in the oldest version that can hold it, so that older releases still run it.
GESTURES_VERSION, MOVEMENT_VERSION = 1, 2


@dataclass(frozen=True, kw_only=True)
class StressCard:
    format: str = FORMAT
    version: int
    classifier: str
    gestures: str  # Whose labels it was trained on.
    people: tuple[str, ...]
    features: GraphFeatures
    movement: Parts = ()  # The parts of the body whose movement it also reads.


@dataclass(frozen=True)
class StressModel:
    folder: Path
    card: StressCard
    session: InferenceSession
    hash: str

    @property
    def name(self) -> str:
        """What outputs call it. A folder's name may be private, and says nothing of what is in it."""
        return f"trained {self.hash}"

    def ses_probability(self, events: Sequence[Event], observed_s: float, motions: Motions | None = None) -> float:
        row = with_movement(self.card.features.of(events, observed_s), self.card.movement, motions or {})
        features = row[None].astype(np.float32)
        return float(self.session.run(["probabilities"], {"features": features})[0][0, 1])


def load_stress_model(folder: Path) -> StressModel:
    card = read_card(folder, StressCard, FORMAT, MOVEMENT_VERSION)
    network = read_model_file(folder / NETWORK_FILE)
    inputs = msgspec.json.encode(card.features) + " ".join(card.movement).encode()
    digest = hashlib.sha256(network + inputs).hexdigest()[:16]
    model = StressModel(folder, card, open_session(network, folder / NETWORK_FILE), digest)
    try:
        model.ses_probability([], 60, dict.fromkeys(card.movement, Motion(0, 1, 60)))
    except Exception as error:  # A foreign network can fail in any way.
        raise InputError(f"{folder / NETWORK_FILE} does not fit {CARD_FILE} beside it: {error}") from error
    return model
