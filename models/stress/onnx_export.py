"""Saving a fitted stress model as ONNX, so that it runs without scikit-learn."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType

from models.recognition.model_files import CARD_FILE, NETWORK_FILE, card_bytes, open_session
from models.stress.classifiers import feature_rows
from models.stress.episodes import Episode
from models.stress.trained import StressCard
from recorder.files.writing import whole_file


def save_stress_model(pipeline: Any, card: StressCard, training: Sequence[Episode], out: Path) -> float:
    """Save a model, and return the typical difference between its probabilities and scikit-learn's."""
    rows = feature_rows(card.features, training, card.movement)
    network = convert_sklearn(
        pipeline,
        initial_types=[("features", FloatTensorType([None, rows.shape[1]]))],
        options={"zipmap": False},
        target_opset={"": 17, "ai.onnx.ml": 3},
    ).SerializeToString()
    saved = open_session(network, out / NETWORK_FILE).run(["probabilities"], {"features": rows.astype(np.float32)})[0]
    # The median, since float32 may break a tie between neighbours or at a tree's threshold the other way.
    error = float(np.median(np.abs(saved - pipeline.predict_proba(rows))))
    if not error < 0.02:
        raise RuntimeError(f"the exported stress model differs from scikit-learn's by {error}")
    with whole_file(out / CARD_FILE) as card_path, whole_file(out / NETWORK_FILE) as network_path:
        network_path.write_bytes(network)
        card_path.write_bytes(card_bytes(card))
    return error
