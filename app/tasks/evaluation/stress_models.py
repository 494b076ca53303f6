"""Fitting and scoring the paper's SES/NES models."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sklearn.utils.parallel import Parallel, delayed

from app.tasks.batch import Batch, Outcome, listed
from app.tasks.evaluation.ratings import with_ratings
from app.tasks.training.model_folder import claim_model_folder
from models.evaluation.episodes import episodes_of, stress_phases
from models.evaluation.stress_scores import Answers, accuracy, fold_answers, rater_scores, references
from models.measures.movement import BodyPart
from models.people import Part
from models.recognition.model import Model
from models.stress.choices import Classifier, Gestures, Split
from models.stress.classifiers import features_for, fit_classifier
from models.stress.episodes import Episode, Fold, folds_of, require_one_class_list, split_by
from models.stress.movement_features import Parts, seen_in_all, unseen
from models.stress.trained import GESTURES_VERSION, MOVEMENT_VERSION, StressCard, StressModel
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.formats.discovery import name_order

_FOLDS_WORTH_A_PROCESS = 5  # Starting one takes about as long as fitting so many.


@dataclass(frozen=True)
class EpisodeSource:
    paths: list[Path]
    detector: Model | None = None  # Without one, the gestures are those that a person labelled.
    ses_code: int | None = None
    labels_name: str | None = None

    @property
    def gestures(self) -> Gestures:
        return Gestures.DETECTED if self.detector else Gestures.LABELLED


def train_stress_model(
    batch: Batch,
    source: EpisodeSource,
    out: Path,
    classifier: Classifier,
    *,
    protocol: Split | None = None,
    movement: bool = False,
    seed: int = 0,
    force: bool = False,
) -> Outcome:
    from models.stress.onnx_export import save_stress_model  # ONNX is slow to load, and scoring has no need of it.

    claim_model_folder(out, force=force)
    training = episodes = read_episodes(source, batch, with_movement=movement)
    validation: list[Episode] = []
    if protocol:
        (fold,) = folds_of(episodes, protocol)
        training, validation, _ = split_by(fold, episodes)
        batch.require(training, "This protocol leaves no episodes to train on.")
    parts = _parts_seen(training, batch) if movement else ()
    training, validation = ([episode.as_read_with(parts) for episode in own] for own in (training, validation))
    features = features_for(classifier, training, validation)
    people = tuple(dict.fromkeys(episode.person for episode in (*training, *validation)))
    version = MOVEMENT_VERSION if parts else GESTURES_VERSION
    card = StressCard(
        version=version,
        classifier=classifier,
        gestures=source.gestures,
        people=people,
        features=features,
        movement=parts,
    )
    error = save_stress_model(fit_classifier(classifier, features, parts, training, seed), card, training, out)
    fitted = {"classifier": classifier, "episodes": len(training), "selected": features.selected, "movement": parts}
    return batch.outcome({"model": str(out), **fitted, "export_error": error})


def score_stress_models(
    batch: Batch,
    source: EpisodeSource,
    protocol: Split,
    *,
    saved: StressModel | None = None,
    movement: bool = False,
    ablation: bool = False,
    seed: int = 0,
) -> Outcome:
    """Every model, fitted afresh in each fold, or else the `saved` one."""
    if saved and movement and not saved.card.movement:
        raise InputError(f"The stress model in {saved.folder} was trained without movement, so it can't use it.")
    episodes = read_episodes(source, batch, with_movement=bool(saved.card.movement) if saved else movement)
    folds = folds_of(episodes, protocol)
    if protocol == Split.SEMI_INDEPENDENT:
        batch.note("In the semi-independent protocol the same people are in training and test.")
    tested = [episodes[index] for fold in folds for index in fold[Part.TEST]]
    batch.require(tested, "This protocol leaves no episodes to test on.")
    if saved:
        answers = {"saved_model": _by_saved_model(saved, tested, batch)}
    else:
        parts = _parts_seen(episodes, batch) if movement else ()
        episodes = [episode.as_read_with(parts) for episode in episodes]
        fit = partial(fold_answers, episodes, seed=seed, movement=parts, ablation=ablation)
        by_fold = _in_processes(fit, folds, batch)
        answers = {name: [p_ses for own in by_fold for p_ses in own[name]] for name in by_fold[0]}
    scores = {name: accuracy(tested, p_ses) for name, p_ses in answers.items()} | references(tested)
    raters = rater_scores(tested, answers)
    return batch.outcome({"protocol": protocol, "gestures": source.gestures, "models": scores, **raters})


def _in_processes(fit: Callable[[Fold], Answers], folds: list[Fold], batch: Batch) -> list[Answers]:
    """Threads would gain nothing, as fitting models this small is mostly Python."""
    workers = min(os.cpu_count() or 1, max(len(folds) // _FOLDS_WORTH_A_PROCESS, 1))
    answers = Parallel(workers, return_as="generator", max_nbytes=None)(map(delayed(fit), folds))
    return [own for _, own in zip(batch.track("Fitting", folds), answers, strict=True)]


def _by_saved_model(saved: StressModel, episodes: list[Episode], batch: Batch) -> list[float]:
    """Even odds where a part that it needs was hidden, as in live use."""
    if set(saved.card.features.labels) != set(episodes[0].labels):
        raise InputError(f"The stress model in {saved.folder} was trained on other gesture classes than these.")
    if known := sorted({episode.person for episode in episodes} & set(saved.card.people)):
        batch.note(f"The model was trained on {listed(known)}, so these scores flatter it.")
    parts = saved.card.movement
    missing = [unseen(parts, episode.motions) for episode in episodes]
    if count := sum(map(bool, missing)):
        batch.note(f"{count} episodes hide a part of the body that the model needs, and count as half right.")
    return [
        0.5
        if hidden
        else saved.ses_probability(episode.as_read_with(parts).events, episode.observed_s, episode.motions)
        for episode, hidden in zip(episodes, missing, strict=True)
    ]


def _parts_seen(episodes: list[Episode], batch: Batch) -> Parts:
    parts = seen_in_all([episode.motions for episode in episodes])
    for part in BodyPart:
        if people := sorted({episode.person for episode in episodes if not episode.motions[part]}):
            batch.note(f"Movement of the {part} is not used, since it is not seen in an episode of {listed(people)}.")
    if not parts:
        raise InputError("No part of the body is seen in every episode, so there is no movement to learn from.")
    return parts


def read_episodes(source: EpisodeSource, batch: Batch, *, with_movement: bool) -> list[Episode]:
    def with_phases(recording: Recording) -> Recording | None:
        batch.note_kind(recording)
        return recording if stress_phases(recording, source.ses_code) else None

    found = batch.counting(batch.find(source.paths))
    recordings = sorted(found, key=lambda recording: name_order(recording.name))
    with_episodes = list(filter(None, batch.map("Reading phases", with_phases, recordings)))
    read = partial(
        episodes_of,
        ses_code=source.ses_code,
        detector=source.detector,
        labels_name=source.labels_name,
        with_movement=with_movement,
    )
    by_recording = batch.map("Reading", read, with_episodes)
    episodes = [episode for own in by_recording for episode in own]
    batch.require(episodes, "There is no episode labelled SES or NES. See docs/stress-models.md.")
    require_one_class_list(episodes)
    batch.note(f"{len(episodes)} episodes of {len({episode.person for episode in episodes})} people.", is_warning=False)
    return with_ratings(episodes, with_episodes, batch)
