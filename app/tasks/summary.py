"""summary.csv: the table for statistics, with a row per recording and phase."""

from collections.abc import Sequence

from app.tasks.tables.parts import Row, parts_of, whose
from models.analysis import Analysis, reviewed_share
from models.measures.counts import micro_gestures, upper_body
from models.measures.held import held_seconds
from models.measures.movement import Motion
from recorder.data.classes import GestureClass, Group
from recorder.data.spans import Span

SUMMARY = "summary"
SUMMARY_FILE = f"{SUMMARY}.csv"
NO_SUMMARY = f"No {SUMMARY_FILE} is written, since none of these recordings counts in a study."


def summary_rows(analysis: Analysis) -> list[Row]:
    return [whose(analysis) | part | _measures(analysis, spans) for part, spans in parts_of(analysis)]


def _measures(analysis: Analysis, spans: Sequence[Span]) -> Row:
    labels, clock = analysis.labels, analysis.clock
    start_s, end_s = spans[0][0], spans[-1][1]
    counts, estimate = analysis.counts(spans), analysis.estimate((start_s, end_s))
    notes = [estimate.reason, estimate.warning]
    if analysis.stress_labels.author != labels.author:
        notes.append("estimated from a model's labels, which are how the baseline was counted")
    sought = {gesture.label for gesture in analysis.sought_classes(spans)}

    def counted(name: str, classes: Sequence[GestureClass]) -> Row:
        # A total keeps the events of a late class, or relabelling one to it would take a gesture away.
        rate = counts.rate(classes) if any(gesture.label in sought for gesture in classes) or not classes else None
        return {f"{name}_count": rate and rate.gestures, f"{name}_per_min": rate and rate.per_min}

    row: Row = {
        "start_s": start_s,
        "end_s": end_s,
        "start_utc": clock.utc(start_s) if clock.knows_utc else None,
        "observed_s": counts.observed_s,
        "legs_observed_s": counts.legs_observed_s,
        "p_ses": estimate.p_ses,
        "state": estimate.state,
        "stress_note": "; ".join(filter(None, notes)),
        "compared_with": estimate.compared_with,
        "labels": labels.name,
        "reviewed_share": reviewed_share(labels, clock, spans),
        "model_hash": labels.model_hash,
        "mixed_models": None,
    }
    row |= counted("micro_gestures", micro_gestures(labels.classes))
    row |= counted("upper_body", upper_body(micro_gestures(labels.classes)))
    for group in Group:
        if members := [gesture for gesture in labels.classes if gesture.group == group]:
            row |= counted(f"group_{group}", members)
    for gesture in labels.classes:
        row |= counted(gesture.label, [gesture])
    for part, motion in analysis.movement.motions(spans).items():
        figures = motion._asdict() if motion else dict.fromkeys(Motion._fields)
        row |= {f"{part}_{name}": figure for name, figure in figures.items()}
    postures = analysis.postures
    held_s = held_seconds(postures.held if postures else None, analysis.coverage, spans)
    row |= {f"held_{posture}_s": seconds for posture, seconds in held_s.items()}
    row["postures_model_hash"] = postures.model_hash if postures else None
    return row
