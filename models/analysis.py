"""A whole recording with its labels, its observed time and its stress trace."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from operator import attrgetter

from decoder.events import Event
from models.measures.coverage import Coverage
from models.pipeline import Pipeline, Update
from models.recognition.model import Model
from models.stress.estimate import Estimate, Estimator, Span, Tally, merged, without
from models.stress.trace import Reading, StressTrace
from models.stress.trained import StressModel
from recorder.data.classes import Classes
from recorder.data.clock import Clock
from recorder.data.details import BASELINE, Details, EarlierBaseline, Phase
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet
from recorder.data.recording import Recording
from recorder.errors import InputError
from recorder.tracking.sight import sights_of

log = logging.getLogger(__name__)

MODEL_LABELS = "model"

# Sees each block of frames and the events found so far, to show progress.
Watcher = Callable[[Frames, Sequence[Event]], None]


@dataclass(frozen=True)
class StressOptions:
    """A baseline given here takes the place of the recording's own."""

    baseline: Span | None = None
    earlier_baseline: EarlierBaseline | None = None
    trained: StressModel | None = None

    def applied_to(self, details: Details) -> Details:
        if not (self.baseline or self.earlier_baseline):
            return details
        earlier = self.earlier_baseline
        if (
            earlier
            and earlier.participant
            and details.participant.casefold() not in ("", earlier.participant.casefold())
        ):
            raise InputError(
                f"The baseline {earlier.recording} is of participant {earlier.participant}, not {details.participant}."
            )
        phases = [phase for phase in details.phases if not phase.is_baseline]
        phases += [Phase(BASELINE, *self.baseline)] if self.baseline else []
        return replace(details, phases=tuple(sorted(phases, key=attrgetter("start_s"))), earlier_baseline=earlier)

    def estimator(self, classes: Classes, details: Details) -> Estimator:
        earlier = details.earlier_baseline
        tally = (
            Tally(earlier.upper_body, earlier.legs, earlier.observed_s, earlier.legs_observed_s) if earlier else None
        )
        return Estimator(classes, tally, self.trained)

    def trace(self, classes: Classes, details: Details) -> StressTrace:
        return StressTrace(self.estimator(classes, details), details.phases)


@dataclass(frozen=True)
class Analysis:
    name: str
    details: Details
    labels: LabelSet
    clock: Clock
    coverage: Coverage
    readings: Sequence[Reading]
    options: StressOptions = field(default_factory=StressOptions)

    def estimate(self, span: Span) -> Estimate:
        """From the span's own events, against every baseline, earlier or later."""
        baselines = [(phase.start_s, phase.end_s) for phase in self.details.phases if phase.is_baseline]
        estimator = self.options.estimator(self.labels.classes, self.details)
        return estimator.estimate(self.labels.events, self.coverage, span, baselines)


def updates(pipeline: Pipeline, blocks: Iterable[Frames]) -> Iterator[Update]:
    yield from map(pipeline.push, blocks)
    yield pipeline.finish()


def analyse(
    recording: Recording, model: Model, options: StressOptions = StressOptions(), watch: Watcher | None = None
) -> Analysis:
    """Label a recording at full speed."""
    details = options.applied_to(recording.details())
    if details.earlier_baseline and details.earlier_baseline.model_hash != model.hash:
        log.warning("%s: its baseline was counted by another model. Count it again with --baseline.", recording.origin)
    pipeline = Pipeline(model, options.trace(model.classes, details))
    clock = Clock(details.fps)
    events: list[Event] = []
    readings: list[Reading] = []

    def blocks() -> Iterator[Frames]:
        for frames in recording.frames():
            clock.add(frames)
            if watch:
                watch(frames, events)
            yield frames

    for update in updates(pipeline, blocks()):
        events += update.events
        readings += update.readings
    if options.baseline and options.baseline[0] >= clock.duration_s:
        raise InputError(f"{recording.origin} ends at {clock.duration_s:.0f} s, before the baseline starts.")
    labels = LabelSet(MODEL_LABELS, model.classes, tuple(events), model.hash, reviewed=())
    return Analysis(recording.name, details, labels, clock, pipeline.stress.coverage, readings, options)


def with_labels(
    recording: Recording, labels: LabelSet, options: StressOptions = StressOptions(), watch: Watcher | None = None
) -> Analysis:
    """The analysis that follows from labels that already exist, such as corrected ones."""
    details = options.applied_to(recording.details())
    trace = options.trace(labels.classes, details)
    clock = Clock(details.fps)
    readings = trace.push([], [], sorted(labels.events, key=attrgetter("known_s")))
    for frames in recording.frames():
        clock.add(frames)
        if watch:
            watch(frames, labels.events)
        readings += trace.push(frames["time_s"].tolist(), sights_of(frames).tolist(), [])
    return Analysis(recording.name, details, labels, clock, trace.coverage, readings, options)


def measure_baseline(recording: Recording, model: Model) -> EarlierBaseline:
    """The baseline phases of an earlier recording or, where it has none, all of it."""
    analysis = analyse(recording, model)
    spans = [(phase.start_s, phase.end_s) for phase in analysis.details.phases if phase.is_baseline]
    tally = Estimator(model.classes).tally(
        analysis.labels.events, analysis.coverage, merged(spans) or [(0, float("inf"))]
    )
    if not tally.observed_s:
        raise InputError(f"{recording.origin} can't be a baseline: nobody is seen in it.")
    return EarlierBaseline(recording.name, analysis.details.participant, model.hash, *astuple(tally))


def reviewed_share(labels: LabelSet, clock: Clock, spans: Sequence[Span]) -> float:
    if labels.reviewed is None:
        return 1.0
    reviewed = merged([(clock.time_at(first), clock.time_at(last + 1)) for first, last in labels.reviewed])
    total_s = sum(end_s - start_s for start_s, end_s in spans)
    unreviewed_s = sum(end_s - start_s for span in spans for start_s, end_s in without(span, reviewed))
    return 1 - unreviewed_s / total_s if total_s else 0.0
