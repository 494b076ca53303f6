"""Reading `--baseline` and `--stress-model`."""

import math
from dataclasses import replace
from pathlib import Path

from app.study.copies import with_copies
from app.study.recordings import find_one_recording
from models.analysis import measure_baseline
from models.recognition.model import Model
from models.stress.baseline import StressOptions
from models.stress.estimate import BuiltInModel
from models.stress.trained import StressModel, load_stress_model
from recorder.errors import InputError
from recorder.files.hints import Hints
from recorder.files.tables import parse_number
from recorder.session.database import SUFFIX


def stress_model_named(name: str) -> BuiltInModel | StressModel:
    """Return the built-in model of this name, or else the trained one in this folder."""
    if (key := name.strip().lower()) in tuple(BuiltInModel):
        return BuiltInModel(key)
    if not Path(name).exists():
        raise InputError(f"--stress-model {name} should be {', '.join(BuiltInModel)} or a trained model's folder.")
    return load_stress_model(Path(name))


def stress_options(baseline: str | None, stress_model: str | None, model: Model, hints: Hints) -> StressOptions:
    """Return how stress is to be estimated. `hints` are for a baseline that is an earlier recording."""
    chosen = stress_model_named(stress_model) if stress_model else None
    options = StressOptions(trained=chosen) if isinstance(chosen, StressModel) else StressOptions(built_in=chosen)
    if baseline is None:
        return options
    if options.trained:
        raise InputError("A trained stress model compares with its training set, and takes no --baseline.")
    match [parse_number(part) for part in baseline.split(":")]:
        case [float(start_s), float(end_s)] if 0 <= start_s < end_s < math.inf:
            return replace(options, baseline=(start_s, end_s))
        case [float(), *_] if not Path(baseline).exists():
            raise InputError(
                f"--baseline {baseline} should be START:END in seconds, such as 0:360, or an earlier recording."
            )
    earlier = with_copies(find_one_recording(Path(baseline), None if Path(baseline).suffix == SUFFIX else hints))
    return replace(options, earlier_baseline=measure_baseline(earlier, model))
