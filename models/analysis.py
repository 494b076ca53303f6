"""A whole recording with its labels, its observed time and its stress trace."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

import numpy as np

from decoder.events import Event
from models.measures.counts import Counts
from models.measures.coverage import Coverage
from models.measures.movement import Movement
from models.pipeline import Pipeline, Update
from models.recognition.model import Model
from models.stress.baseline import StressOptions, counted_baseline, tally_by
from models.stress.estimate import Estimate
from models.stress.trace import Reading, StressTrace
from recorder.data.classes import Classes
from recorder.data.clock import Clock, clock_of
from recorder.data.details import BASELINE, Details, EarlierBaseline, Phase
from recorder.data.frames import Frames
from recorder.data.labels import LabelSet, Role
from recorder.data.postures import HeldPosture
from recorder.data.recording import Recording
from recorder.data.spans import Span, seconds_in, shared, within
from recorder.data.takes import fingerprint
from recorder.errors import InputError
from recorder.formats.finding import find_one_recording
from recorder.session.database import SUFFIX
from recorder.tracking.sight import Sight, sights_of

MODEL_LABELS = "model"

# Sees each block of frames and the events found so far, to show progress.
Watcher = Callable[[Frames, Sequence[Event]], None]


@dataclass(frozen=True)
class Postures:
    """They are always worked out afresh, since nobody corrects them and no file stores them."""

    model_hash: str
    held: Sequence[HeldPosture]


@dataclass(frozen=True)
class Analysis:
    name: str
    details: Details
    labels: LabelSet
    clock: Clock
    trace: StressTrace
    readings: Sequence[Reading]
    stress_labels: LabelSet  # Not `labels` if an earlier baseline was counted otherwise, or a class came late.
    postures: Postures | None = None  # None from a model that knows none.

    @property
    def coverage(self) -> Coverage:
        return self.trace.coverage

    @property
    def movement(self) -> Movement:
        return self.trace.movement

    def counts(self, spans: Sequence[Span]) -> Counts:
        return Counts(self.labels.events, self.labels.classes, self.coverage, spans)

    def sought_classes(self, spans: Sequence[Span]) -> Classes:
        """Those that have a count there. A class that came late has one only where it was looked for throughout."""
        inset_s = 0.5 / self.clock.fps
        frames = [(self.clock.number_at(start + inset_s), self.clock.number_at(end - inset_s)) for start, end in spans]
        return self.labels.without_unsought(frames).classes

    def estimate(self, span: Span) -> Estimate:
        """From the span's own events, against every baseline, earlier or later."""
        events, baselines = self.stress_labels.events, self.details.baseline_spans
        return self.trace.estimator.estimate(events, self.coverage, span, baselines, self.movement.motions)


def updates(pipeline: Pipeline, blocks: Iterable[Frames]) -> Iterator[Update]:
    yield from map(pipeline.push, blocks)
    yield pipeline.finish()


def analyse(
    recording: Recording, model: Model, options: StressOptions = StressOptions(), watch: Watcher | None = None
) -> Analysis:
    """Label a recording at full speed."""
    return _analyse(recording, model, details_for(recording, model, options), options, watch)


def detected(model: Model, blocks: Iterable[Frames], watch: Watcher | None = None) -> LabelSet:
    events: list[Event] = []
    for update in updates(Pipeline(model), _watched(blocks, watch, events)):
        events += update.events
    return _by_model(model, events)


def with_labels(
    recording: Recording,
    labels: LabelSet,
    model: Model,
    options: StressOptions = StressOptions(),
    watch: Watcher | None = None,
    postures: Postures | None = None,
) -> Analysis:
    """The analysis that follows from labels that already exist.

    `model` is used only to match a baseline, and to find the `postures` unless they are given.
    """
    details = details_for(recording, model, options)
    stress_labels = _comparable(recording, labels.without_unsought([(1, recording.frame_count())]), details, model)
    trace, clock = options.trace(stress_labels.classes, stress_labels.yardstick, details), Clock(details.fps)
    readings = trace.push([], [], sorted(stress_labels.events, key=attrgetter("known_s")))
    pipeline = Pipeline(model) if model.knows_postures and not postures else None
    held: list[HeldPosture] = []
    for frames in _watched(recording.frames(), watch, ()):
        clock.add(frames)
        trace.movement.push(frames)
        if pipeline:
            held += pipeline.push(frames).postures
        # Time about which the labels say nothing must not be read as time without gestures.
        sights = np.where(within(labels.holes, frames["number"]), Sight.NOBODY, sights_of(frames))
        readings += trace.push(frames["time_s"].tolist(), sights.tolist(), [])
    options.require_within(recording.origin, clock.duration_s)
    if pipeline:
        postures = Postures(model.hash, held + pipeline.finish().postures)
    return Analysis(recording.name, details, labels, clock, trace, readings, stress_labels, postures)


def measure_baseline(recording: Recording, model: Model) -> EarlierBaseline:
    """The baseline phases of an earlier recording or, where it has none, all of it: by the model, and by its labels."""
    details = replace(recording.details(), earlier_baseline=None)
    if details.kind.is_prompted:
        raise InputError(f"{recording.origin} can't be a baseline: its gestures were prompted.")
    analysis = _analyse(recording, model, details, StressOptions())
    whole = [(1, recording.frame_count())]
    stored = [one.without_unsought(whole) for one in _comparable_sets(recording) if one.yardstick != model.hash]
    spans = details.baseline_spans or [(0, math.inf)]
    baseline = counted_baseline(recording.name, details, [analysis.labels, *stored], analysis.coverage, spans)
    if not baseline.observed_s:
        raise InputError(f"{recording.origin} can't be a baseline: nobody is seen in it.")
    return replace(baseline, fingerprint=fingerprint(recording))


def details_for(recording: Recording, model: Model, options: StressOptions) -> Details:
    """With the baseline that applies. A stored one is counted afresh if its session lies beside this one."""
    details = recording.details()
    given, stored = options.earlier_baseline, details.earlier_baseline
    if given and given.recording == recording.name and given.fingerprint == fingerprint(recording):
        # In a batch, the baseline comes round as a recording too. It is no evidence about itself.
        whole = () if details.baseline_spans else (Phase(BASELINE, 0, clock_of(recording).duration_s),)
        return replace(details, phases=(*whole, *details.phases), earlier_baseline=None)
    if stored and not (given or options.baseline):
        with suppress(InputError):
            beside = find_one_recording(Path(recording.origin).parent / f"{stored.recording}{SUFFIX}")
            if beside.origin != recording.origin and stored.fingerprint in (None, fingerprint(beside)):
                return replace(details, earlier_baseline=measure_baseline(beside, model))
    return options.applied_to(details)


def coverage_of(recording: Recording) -> Coverage:
    coverage = Coverage()
    for frames in recording.frames():
        for time_s, sight in zip(frames["time_s"].tolist(), sights_of(frames).tolist(), strict=True):
            coverage.add(time_s, sight)
    return coverage


def reviewed_share(labels: LabelSet, clock: Clock, spans: Sequence[Span]) -> float:
    return seconds_in(shared(spans, clock.in_seconds(labels.reviewed))) / (seconds_in(spans) or 1)


def _analyse(
    recording: Recording, model: Model, details: Details, options: StressOptions, watch: Watcher | None = None
) -> Analysis:
    trace, clock = options.trace(model.classes, model.hash, details), Clock(details.fps)
    events: list[Event] = []
    readings: list[Reading] = []
    held: list[HeldPosture] = []
    pipeline = Pipeline(model, trace)
    for frames in _watched(recording.frames(), watch, events):
        clock.add(frames)
        update = pipeline.push(frames)
        events += update.events
        readings += update.readings
        held += update.postures
    last = pipeline.finish()
    events += last.events
    postures = Postures(model.hash, held + last.postures) if model.knows_postures else None
    options.require_within(recording.origin, clock.duration_s)
    labels = _by_model(model, events)
    return Analysis(recording.name, details, labels, clock, trace, readings, labels, postures)


def _watched(blocks: Iterable[Frames], watch: Watcher | None, events: Sequence[Event]) -> Iterator[Frames]:
    for frames in blocks:
        if watch:
            watch(frames, events)
        yield frames


def _by_model(model: Model, events: Iterable[Event]) -> LabelSet:
    return LabelSet(MODEL_LABELS, model.classes, tuple(events), model.hash, role=Role.ANALYSIS)


def _comparable(recording: Recording, labels: LabelSet, details: Details, model: Model) -> LabelSet:
    """Corrected labels go with a corrected baseline. Otherwise one model must count both sides."""
    earlier = details.earlier_baseline
    if earlier is None or tally_by(earlier, labels.yardstick):
        return labels
    for other in reversed(_comparable_sets(recording)):
        if other.is_by_model and tally_by(earlier, other.yardstick):
            return other
    return detected(model, recording.frames()) if tally_by(earlier, model.hash) else labels


def _comparable_sets(recording: Recording) -> list[LabelSet]:
    """Each model's, and those that count. A fault in them leaves the model to do the counting."""
    with suppress(InputError):
        by_models = [labels for labels in recording.label_sets() if labels.is_by_model]
        return [labels for labels in (*by_models, recording.counted_labels()) if labels and not labels.holes]
    return []
