"""Reading `--baseline` and `--stress-model`."""

import math
from pathlib import Path

from app.study.copies import with_copies
from app.study.recordings import find_one_recording
from models.analysis import measure_baseline
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from models.stress.trained import load_stress_model
from recorder.errors import InputError
from recorder.files.hints import Hints
from recorder.files.tables import parse_number
from recorder.session.database import SUFFIX


def stress_options(baseline: str | None, stress_model: Path | None, model: Model, hints: Hints) -> StressOptions:
    """Return how stress is to be estimated. `hints` are for a baseline that is an earlier recording."""
    trained = load_stress_model(stress_model) if stress_model else None
    if baseline is None:
        return StressOptions(trained=trained)
    if trained:
        raise InputError("A trained stress model compares with its training set, and takes no --baseline.")
    match [parse_number(part) for part in baseline.split(":")]:
        case [float(start_s), float(end_s)] if 0 <= start_s < end_s < math.inf:
            return StressOptions(baseline=(start_s, end_s))
        case [float(), *_] if not Path(baseline).exists():
            raise InputError(
                f"--baseline {baseline} should be START:END in seconds, such as 0:360, or an earlier recording."
            )
    earlier = with_copies(find_one_recording(Path(baseline), None if Path(baseline).suffix == SUFFIX else hints))
    return StressOptions(earlier_baseline=measure_baseline(earlier, model))
