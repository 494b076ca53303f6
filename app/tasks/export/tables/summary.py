"""The summary table, with a row per recording and phase."""

from collections.abc import Sequence

from app.tasks.export.tables.columns import (
    Row,
    cells,
    class_stem,
    count_columns,
    motion_columns,
    observed_cells,
    posture_column,
)
from app.tasks.export.tables.phase_rows import parts_of
from models.analysis import Analysis, reviewed_share
from models.measures.counts import micro_gestures, upper_body
from models.measures.posture_time import held_seconds
from models.stress.estimate import BuiltInModel
from recorder.data.labels.classes import GestureClass, Group
from recorder.data.spans import Span


def summary_rows(analysis: Analysis) -> list[Row]:
    return [part | _measures(analysis, spans) for part, spans in parts_of(analysis)]


def _measures(analysis: Analysis, spans: Sequence[Span]) -> Row:
    labels, clock = analysis.labels, analysis.clock
    start_s, end_s = spans[0][0], spans[-1][1]
    counts, estimate = analysis.counts(spans), analysis.estimate((start_s, end_s))
    notes = [estimate.reason, estimate.stillness, estimate.warning]
    reads_labels = estimate.model != BuiltInModel.FREEZING
    if reads_labels and analysis.stress_labels.author != labels.author:
        notes.append("estimated from a model's labels, which are how the baseline was counted")
    sought = {gesture.label for gesture in analysis.sought_classes(spans)}

    def counted(stem: str, what: str, classes: Sequence[GestureClass]) -> Row:
        count_column, rate_column = count_columns(stem, what)
        # A total keeps the events of a late class, or relabelling one to it would take a gesture away.
        if classes and not any(gesture.label in sought for gesture in classes):
            return {count_column: None, rate_column: None}
        rate = counts.rate(classes)
        return {count_column: rate.gestures if rate else counts.count(classes), rate_column: rate and rate.per_min}

    row = cells(start_s=start_s, end_s=end_s, start_utc=clock.utc(start_s) if clock.knows_utc else None)
    row |= observed_cells(counts.seconds) | cells(
        p_ses=estimate.reported_p_ses if counts.is_labelled_enough or not reads_labels else None,
        state=estimate.state,
        stress_note="; ".join(filter(None, notes)),
        compared_with=estimate.compared_with,
        stress_model=estimate.model,
        labels=labels.name,
        reviewed_share=reviewed_share(labels, clock, spans),
        model_hash=labels.model_hash,
        mixed_models=None,
    )
    micro = micro_gestures(labels.classes)
    row |= counted("micro_gestures", "Micro-gestures of any class", micro)
    row |= counted("upper_body", "Micro-gestures, without the legs',", upper_body(micro))
    for group in Group:
        if members := [gesture for gesture in labels.classes if gesture.group == group]:
            total = counted(f"group_{group}", f"Gestures of the classes in the group {group}", members)
            # Part of a group would pass for all of it.
            row |= total if all(map(counts.sees, members)) else dict.fromkeys(total)
    for gesture in labels.classes:
        row |= counted(class_stem(gesture.label), f"Gestures of the class {gesture.label}", [gesture])
    for part, motion in analysis.movement.motions(spans).items():
        columns = motion_columns(part)
        row |= dict(zip(columns, motion, strict=True)) if motion else dict.fromkeys(columns)
    postures = analysis.postures
    held_s = held_seconds(postures.held if postures else None, analysis.coverage, spans)
    row |= {posture_column(posture): seconds for posture, seconds in held_s.items()}
    return row | cells(postures_model_hash=postures.model_hash if postures else None)
