"""The events table: every gesture of every recording, with its participant, phase and coder."""

from collections.abc import Iterator, Sequence

from app.tasks.tables.parts import Row, parts_of, whose
from decoder.events import Event
from models.analysis import Analysis
from models.measures.bouts import seconds_before
from models.measures.counts import events_in
from recorder.data.labels import LabelSet, Role, place_of
from recorder.data.recording import Recording

_NO_PHASE: Row = dict.fromkeys(("phase", "occurrence", "condition"))
_EVENT_COLUMNS = ("start_s", "end_s", "start_frame", "end_frame", "confidence")
# For a study in which nobody made a gesture.
EMPTY_COLUMNS = ("recording", "kind", "participant", *_NO_PHASE, "label", *_EVENT_COLUMNS, "counted", "coder", "note")


def event_rows(analysis: Analysis, recording: Recording, wanted: Sequence[str] = ()) -> list[Row]:
    """An event that starts in two overlapping phases has a row in each, as the summary counts it in each."""
    labels, clock = analysis.labels, analysis.clock
    groups = {gesture.label: gesture.group for gesture in labels.classes}
    label_sets = recording.label_sets() if labels.is_editable else []
    # As it was before other sets filled its holes, so that their events aren't put down to its coder.
    stored = next((one for one in label_sets if one.name == labels.name), labels)
    settled = [one for one in label_sets if stored.role == Role.AGREED and one.name in stored.coder.split(", ")]

    def row(event: Event, part: Row, phase_time_s: float | None, is_counted: bool) -> Row:
        is_coders = stored.is_editable and stored.is_reviewed(event)
        return {
            **whose(analysis),
            **part,
            "label": event.label,
            "class_group": groups.get(event.label),
            **{column: getattr(event, column) for column in _EVENT_COLUMNS},
            "duration_s": event.duration_s(clock.fps),
            "phase_time_s": phase_time_s,
            "start_utc": clock.utc(event.start_s) if clock.knows_utc else None,
            "counted": "yes" if is_counted else "no",
            "coder": (stored.coder or stored.name) if is_coders else None,
            "note": "; ".join(_notes_on(event, stored, settled)),
            "labels": labels.name,
            "model_hash": labels.model_hash,
            "mixed_models": None,
        }

    rows: list[tuple[Event, Row]] = []
    for part, spans in parts_of(analysis):
        counts = analysis.counts(spans)
        visible = {gesture.label for gesture in analysis.sought_classes(spans) if counts.rate([gesture])}
        counted = {event for event in counts.events if event.label in visible}
        for event in events_in(labels.events, spans):
            rows.append((event, row(event, part, seconds_before(event.start_s, spans), event in counted)))
    placed = {event for event, _ in rows}
    rows += [(event, row(event, _NO_PHASE, None, False)) for event in labels.events if event not in placed]
    rows.sort(key=lambda pair: pair[0].start_s)
    return [cells for event, cells in rows if not wanted or event.label in wanted]


def _notes_on(event: Event, own: LabelSet, settled: Sequence[LabelSet]) -> Iterator[str]:
    """An agreed event seldom has either coder's edges, so it takes their notes on whatever it overlaps."""
    yield from (note.text for note in own.notes if note[:3] == place_of(event))
    for labels in settled:
        for note in labels.notes:
            if note.start_frame <= event.end_frame and event.start_frame <= note.end_frame:
                yield f"{labels.name}: {note.text}"
