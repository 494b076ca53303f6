"""Training and scoring the SMG paper's rivals beside our model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.tasks.batch import Batch, Outcome, listed
from app.tasks.evaluation.compare_results import Results, digest_of
from app.tasks.labelled_recordings import Labelled, apart, scored_subjects, split_as_the_paper
from app.tasks.training.data import training_data
from models.evaluation.episodes import episodes_of
from models.evaluation.tasks import Task
from models.people import Part, person_of
from models.recognition.segmentation import segment_parts
from models.rivals import clips, online, stress
from models.rivals.contest import FOR_TWO_CORES, FULL_SIZE, Contest, RivalOptions
from models.rivals.skeletons import Joints
from models.stress.choices import Split
from models.stress.episodes import Episode, folds_of, require_one_class_list, split_by
from models.training.examples import unbroken
from models.training.splits import read_labelled
from models.training.trainer import check_device
from recorder.errors import InputError
from recorder.formats.discovery import name_order
from recorder.tracking.track import read_track

_METHODS: Mapping[Task, Mapping[str, Any]] = {
    Task.CLIPS: clips.METHODS,
    Task.ONLINE: online.METHODS,
    Task.STRESS: stress.METHODS,
}


def compare_methods(
    batch: Batch,
    paths: list[Path],
    task: Task,
    *,
    test: Path | None = None,
    protocol: Split | None = None,
    methods: Sequence[str] = (),
    epochs: int | None = None,
    full_size: bool = False,
    seed: int = 0,
    device: str = "cpu",
    out: Path | None = None,
    force: bool = False,
    ses_code: int | None = None,
    labels_name: str | None = None,
) -> Outcome:
    """Train each method on the same people, and score it.

    Either `test` or `protocol` says who is scored. `out` keeps each method's row as soon as it is finished.
    """
    check_device(device)
    known = _METHODS[task]
    if unknown := [name for name in methods if name not in known]:
        raise InputError(f"--task {task} has no method {listed(unknown)}. It has {', '.join(known)}.")
    names = list(dict.fromkeys(methods or known))
    training, tested = apart(paths, [test] if test else [], labels_name, batch)
    training = _without_the_people_of(tested, training, batch)
    size = FULL_SIZE if full_size else FOR_TWO_CORES
    options = RivalOptions(size, epochs, seed, device)
    results = Results(out, task, digest_of(training, tested, protocol, ses_code, size, epochs, seed), force=force)
    rows = results.finished(names)

    contest: Contest[Any, Any, Any]
    if task == Task.STRESS:
        contest = stress.contest(_episodes(training, tested, protocol, ses_code, labels_name, batch))
        if bare := [one.name for one, _ in (*training, *tested) if not one.has_frames]:
            names = _without_skeleton_networks(names, bool(methods), bare, batch)
    else:
        validation = None
        if protocol:
            parts = split_as_the_paper(training, batch)
            training, tested = parts[Part.TRAINING], scored_subjects(parts, batch.note)
            validation = parts[Part.VALIDATION] if parts[Part.TEST] else None
        data = training_data(training, validation, paths, batch)
        test_data = batch.map("Reading", lambda pair: read_labelled(*pair), tested)
        batch.require(test_data, "There is no labelled recording to test on.")
        if not {gesture.label for gesture in data.classes} & {
            label for one in test_data for label in one.labels.class_labels
        }:
            raise InputError("The training and the test recordings have no class in common.")
        contest = (clips.contest if task == Task.CLIPS else online.contest)(data, test_data)

    if contest.unseen_count:
        batch.note(f"Nobody is tracked in {contest.unseen_count} {contest.unit}s, which count against every method.")
    for name in names:
        if name in rows:
            batch.note(f"{name} was finished earlier.", is_warning=False)
            continue
        batch.note(f"Training {name}.", is_warning=False)
        rows[name] = contest.run(known[name], replace(options, report=partial(batch.step, f"Training {name}")))
        results.keep(name, rows[name])
    cases = contest.unit_count + contest.unseen_count
    about = {"task": task, "people": contest.people, "cases": cases, "unit": contest.unit}
    return batch.outcome(about | {"methods": {name: rows[name] for name in names}})


def _without_the_people_of(tested: Labelled, training: Labelled, batch: Batch) -> Labelled:
    """Return the training recordings whose people are not tested on.

    Only a participant code tells. Two archives may each have a Sample0001.
    """
    codes = {person_of(one) for one, _ in tested if one.details().participant.strip()}
    if left_out := [one.name for one, _ in training if person_of(one) in codes]:
        batch.note(f"Left out of training, since their people are tested on: {listed(left_out)}.")
    return [pair for pair in training if person_of(pair[0]) not in codes]


def _without_skeleton_networks(names: list[str], is_asked: bool, bare: list[str], batch: Batch) -> list[str]:
    if needy := [name for name in names if name in stress.ON_SKELETONS]:
        problem = f"{listed(needy)} can't run, since there are no skeletons in {listed(bare)}."
        if is_asked:
            raise InputError(problem)
        batch.note(problem)
    return [name for name in names if name not in needy]


def _episodes(
    training: Labelled,
    tested: Labelled,
    protocol: Split | None,
    ses_code: int | None,
    labels_name: str | None,
    batch: Batch,
) -> stress.Episodes:
    recordings = {one.origin: one for one, _ in (*training, *tested)}

    def read(labelled: Labelled) -> list[Episode]:
        in_order = sorted(batch.unprompted([one for one, _ in labelled]), key=lambda one: name_order(one.name))
        found = batch.map("Reading", lambda one: episodes_of(one, ses_code, None, labels_name), in_order)
        return [episode for own in found for episode in own]

    @cache
    def poses_of(origin: str) -> tuple[Joints, NDArray[np.float64]]:
        parts = list(unbroken(segment_parts(read_track(recordings[origin]))))
        return np.concatenate([part.joints for part in parts]), np.concatenate([p.stamps["time_s"] for p in parts])

    def joints_of(episode: Episode) -> Joints:
        joints, times_s = poses_of(episode.origin)
        return joints[slice(*np.searchsorted(times_s, episode.span))]

    learned = read(training)
    validation: list[Episode] = []
    scored = read(tested)
    if protocol:
        (fold,) = folds_of(learned, protocol)
        learned, validation, scored = split_by(fold, learned)
    for own, purpose in ((learned, "train"), (scored, "test")):
        batch.require(own, f"There is no episode labelled SES or NES to {purpose} on. See docs/stress-models.md.")
    require_one_class_list((*learned, *validation, *scored))
    return stress.Episodes(learned, validation, scored, joints_of)
