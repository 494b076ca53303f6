"""Episodes labelled SES or NES, and the ways of splitting them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from decoder.events import Event
from models.analysis import analyse, coverage_of, reviewed_share
from models.measures.counts import Counts
from models.measures.coverage import Coverage
from models.people import Part, person_of, smg_part
from models.recognition.model import Model
from models.stress.choices import Split
from models.stress.estimate import Estimator
from recorder.data.clock import clock_of
from recorder.data.details import Condition, Phase
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.data.spans import FRAMES, subtracted
from recorder.errors import InputError
from recorder.files.limits import MAX_FRAME_NUMBER

log = logging.getLogger(__name__)

_REVIEWED_SHARE = 0.95
_SMG_EPISODES = 414
# The paper's appendix A, as half-open ranges. Its lists overlap: test episodes are taken out of the others.
_SEMI_TEST = ((84, 96), (102, 108), (114, 120), (126, 132), (138, 144), (150, 156), (162, 168), (174, 180), (186, 192))
_SEMI_VALIDATION = ((144, 150), (198, 204), (210, 216), (222, 228), (234, 237), (240, 243), (246, 249), (252, 255))


@dataclass(frozen=True)
class Episode:
    person: str
    labels: tuple[str, ...]  # The class list.
    events: tuple[Event, ...]
    observed_s: float
    is_ses: bool
    default_p_ses: float  # By the rate model, with no baseline.


Fold = dict[Part, list[int]]


def stress_phases(recording: Recording, ses_code: int | None) -> list[Phase]:
    phases = [phase for phase in recording.details().phases if phase.condition]
    return sorted(phases or recording.coded_phases(ses_code), key=lambda phase: phase.start_s)


def reviewed_phases(recording: Recording, labels: LabelSet, phases: list[Phase]) -> list[Phase]:
    """Those in which a person has checked the gestures throughout."""
    whole = (1, recording.frame_count() or MAX_FRAME_NUMBER)
    if not phases or not subtracted([whole], labels.reviewed, FRAMES):
        return phases
    clock = clock_of(recording)
    kept = [
        phase for phase in phases if reviewed_share(labels, clock, [(phase.start_s, phase.end_s)]) > _REVIEWED_SHARE
    ]
    if len(kept) < len(phases):
        log.warning(
            "%s: %d of its episodes are not wholly reviewed, and are left out.",
            recording.origin,
            len(phases) - len(kept),
        )
    return kept


def seen_in(recording: Recording) -> Coverage:
    return coverage_of(recording) if recording.has_frames else Coverage.throughout()


def episodes_of(recording: Recording, ses_code: int | None, detector: Model | None) -> list[Episode]:
    """With the gestures that `detector` finds or, without one, those that a person labelled."""
    phases = stress_phases(recording, ses_code)
    if not phases:
        return []
    if detector:
        analysis = analyse(recording, detector)
        labels, coverage = analysis.labels, analysis.coverage
    elif (vouched := recording.labels()) is None:
        raise InputError(f"{recording.origin} has no labelled or reviewed gestures. Use --gestures detected.")
    else:
        labels, coverage = vouched, seen_in(recording)
    estimator, episodes = Estimator(labels.classes), []
    for phase in phases if detector else reviewed_phases(recording, labels, phases):
        span = (phase.start_s, phase.end_s)
        estimate = estimator.estimate(labels.events, coverage, span, ())
        if estimate.observed_s < 1:
            raise InputError(
                f"{recording.origin}: nobody is seen in the {phase.condition} episode at {phase.start_s:.0f} s."
            )
        names, events = (
            tuple(gesture.label for gesture in labels.classes),
            tuple(Counts(labels.events, labels.classes, coverage, [span]).events),
        )
        episodes.append(
            Episode(
                person_of(recording),
                names,
                events,
                estimate.observed_s,
                phase.condition == Condition.SES,
                estimate.p_ses,
            )
        )
    return episodes


def folds_of(episodes: Sequence[Episode], split: Split) -> list[Fold]:
    """`episodes` are in order of sample, then time."""
    if split == Split.LEAVE_ONE_OUT:
        people = dict.fromkeys(episode.person for episode in episodes)
        return [_fold([Part.TEST if e.person == person else Part.TRAINING for e in episodes]) for person in people]
    if split == Split.SUBJECT_INDEPENDENT:
        return [_fold([smg_part(episode.person) for episode in episodes])]
    if len(episodes) != _SMG_EPISODES:
        raise InputError(
            f"The semi-independent protocol numbers SMG's {_SMG_EPISODES} episodes, but there are {len(episodes)}."
        )
    listed = {
        i: part
        for part, spans in ((Part.VALIDATION, _SEMI_VALIDATION), (Part.TEST, _SEMI_TEST))
        for span in spans
        for i in range(*span)
    }
    return [_fold([listed.get(index, Part.TRAINING) for index in range(len(episodes))])]


def _fold(parts: list[Part]) -> Fold:
    return {part: [index for index, own in enumerate(parts) if own == part] for part in Part}
