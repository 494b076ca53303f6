"""What became of a base model's classes in a model that was trained from it."""

from collections import Counter
from collections.abc import Sequence

from app.tasks.batch import Batch, listed
from models.recognition.model import Model
from models.training.examples import SegmentedRecording
from models.training.simulated import unrehearsed_recordings
from models.training.tuning import class_scores

_NOTABLE_FALL = 0.15  # In F1. A class has only a few dozen simulated examples, so less may be chance.


def compare_old_classes(
    batch: Batch, base: Model, trained: Model, recordings: Sequence[SegmentedRecording], seed: int
) -> dict[str, dict[str, float | None]]:
    """Return each old class's events in the recordings, and its F1 on simulated people, before and after.

    The recordings seldom have labels of the old classes, so there they can only be counted. The batch is warned of
    classes that are gone or clearly worse.
    """
    simulated = unrehearsed_recordings(seed, base.card.space)
    classes: dict[str, dict[str, float | None]] = {gesture.label: {} for gesture in base.classes}
    for model, suffix in ((base, "_before"), (trained, "")):
        found = Counter(event.label for recording in recordings for event in recording.detected_by(model))
        f1s = {label: score.f1 for label, score in class_scores(model, simulated).items() if score.labelled}
        for label, own in classes.items():
            own |= {f"found{suffix}": found[label], f"simulated_f1{suffix}": f1s.get(label)}
    kept = {gesture.label for gesture in trained.classes}
    if lost := [label for label in classes if label not in kept]:
        batch.note(f"The new model no longer knows {listed(lost)}. --add-classes would keep them.", is_warning=False)
    if worse := [
        label
        for label, own in classes.items()
        if label in kept and (own["simulated_f1_before"] or 0) - (own["simulated_f1"] or 0) > _NOTABLE_FALL
    ]:
        batch.note(f"On simulated people, the new model is clearly worse at {listed(worse)}.")
    return {label: own for label, own in classes.items() if label in kept}
