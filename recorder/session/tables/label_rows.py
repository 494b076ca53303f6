"""Label sets to and from a session's tables."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from enum import StrEnum
from itertools import starmap
from operator import attrgetter

import msgspec

from decoder.events import Event
from recorder.data.labels.classes import Classes, with_smg_notes
from recorder.data.labels.label_set import LIVE, BeforeSettling, LabelSet, LateClass, Remark, Role, in_time_order
from recorder.data.spans import FRAMES, FrameSpan, merged, shared, subtracted
from recorder.session.tables.rows import Row, insert, last_frame, select_interruptions

NOTES, MODIFIERS = "event_notes", "event_modifiers"
SET_TABLES = ("events", "reviewed", "holes", NOTES, MODIFIERS, "decisions", "late_classes")
SETTLING_TABLES = ("settling_coders", "settling_reviewed", "settling_events", "settled_events")
ASIDE_TABLES = ("aside_events", "aside_reviewed")
TABLES_BY_SET = (*SET_TABLES, *ASIDE_TABLES, *SETTLING_TABLES, "samples", "label_origins", "blinding")
NO_FRAMES = (0, 0)  # In the row that makes a class a late one.
_EVENT_FIELDS = [field.name for field in fields(Event)]
_EVENT_COLUMNS = ", ".join(_EVENT_FIELDS)
event_row = attrgetter(*_EVENT_FIELDS)


class Blinding(StrEnum):
    BEGAN = "began"
    LIFTED = "lifted"  # The coder has since been shown what was hidden.
    BROKEN = "broken"  # By an edit that was not blind.


def rows_of(labels: LabelSet) -> dict[str, Iterator[Row]]:
    """Return the rows of a label set, by table."""
    values: dict[str, Iterable[Row]] = {
        "label_sets": [(labels.model_hash, msgspec.json.encode(labels.classes).decode())],
        "label_origins": [(labels.role, labels.author, labels.based_on)],
        "blinding": [(Blinding.BEGAN,)] if labels.is_blind else [],
        "events": map(event_row, labels.events),
        "reviewed": labels.reviewed,
        "holes": labels.holes,
        NOTES: labels.notes,
        MODIFIERS: labels.modifiers,
        "decisions": labels.decisions,
        "late_classes": [(*span, late.label) for late in labels.late for span in (NO_FRAMES, *late.reviewed)],
        "samples": [()] if labels.is_sample else [],
        "settling_coders": [(int(one.is_blind), one.name) for one in labels.before_settling],
        "settling_reviewed": [(*span, one.name) for one in labels.before_settling for span in one.reviewed],
        "settling_events": [(*event_row(event), one.name) for one in labels.before_settling for event in one.events],
        "settled_events": [(*event_row(e), one.name) for one in labels.before_settling for e in one.as_settled],
    }
    return {table: ((labels.name, *row) for row in rows) for table, rows in values.items()}


def insert_set(database: sqlite3.Connection, labels: LabelSet) -> None:
    for table, rows in rows_of(labels).items():
        insert(database, table, rows)


def copy_events(database: sqlite3.Connection, source: str, target: str) -> None:
    database.execute(
        f"INSERT INTO events SELECT ?, {_EVENT_COLUMNS} FROM events WHERE label_set = ? ORDER BY rowid",
        (target, source),
    )


def delete_set(database: sqlite3.Connection, name: str) -> None:
    database.execute("DELETE FROM label_sets WHERE name = ?", (name,))
    for table in TABLES_BY_SET:
        database.execute(f"DELETE FROM {table} WHERE label_set = ?", (name,))


def has_set(database: sqlite3.Connection, name: str) -> bool:
    return database.execute("SELECT 1 FROM label_sets WHERE name = ?", (name,)).fetchone() is not None


def blinding_of(database: sqlite3.Connection, name: str) -> set[str]:
    return {step for (step,) in database.execute("SELECT step FROM blinding WHERE label_set = ?", (name,))}


def add_live_events(database: sqlite3.Connection, events: Iterable[Event]) -> None:
    """Add events to the live set, and to each set begun from it, except where its coder has already reviewed."""
    database.executemany(
        f"""INSERT INTO events SELECT label_set, ?, ?, ?, ?, ?, ?, ? FROM label_origins AS origin
        WHERE '{LIVE}' IN (label_set, based_on) AND NOT EXISTS
        (SELECT 1 FROM reviewed WHERE label_set = origin.label_set AND ? BETWEEN first_frame AND last_frame)""",
        [(*event_row(event), event.middle_frame) for event in events],
    )


def select_sets(database: sqlite3.Connection, only: str | None = None, *, with_events: bool = True) -> list[LabelSet]:
    """Return the label sets from the oldest to the newest, or `only` the one of that name."""
    whole = [(1, last_frame(database))]
    origins = {name: rest for name, *rest in database.execute("SELECT * FROM label_origins")}
    label_sets: list[LabelSet] = []
    for name, model_hash, classes_text in database.execute("SELECT * FROM label_sets ORDER BY rowid").fetchall():
        if only not in (None, name):
            continue
        events, reviewed = _events(database, name) if with_events else (), _spans(database, "reviewed", name)
        role, author, based_on = origins.get(name, (Role.ANALYSIS, "", None))  # Damage may have cost that row.
        coder = author if role in (Role.CODING, Role.AGREED) else ""
        classes = with_smg_notes(msgspec.json.decode(classes_text, type=Classes))
        labels = LabelSet(name, classes, events, model_hash, reviewed)
        labels = _with_coders_records(database, replace(labels, role=Role(role), coder=coder, based_on=based_on))
        holes = list(_spans(database, "holes", name))
        if LIVE in (name, labels.based_on):
            holes += [(first, last) for first, last, _ in select_interruptions(database)]
        if labels.role == Role.AGREED or (labels.role == Role.CODING and labels.based_on is None):
            holes = whole
        labels = replace(labels, holes=shared(whole, holes, FRAMES))
        if labels.is_editable:
            label_sets.append(replace(labels, holes=subtracted(labels.holes, labels.reviewed, FRAMES)))
        else:
            label_sets.append(replace(labels, reviewed=subtracted(labels.reviewed, labels.holes, FRAMES)))
    return label_sets


def _events(database: sqlite3.Connection, name: str) -> tuple[Event, ...]:
    rows = database.execute(
        f"SELECT {_EVENT_COLUMNS} FROM events WHERE label_set = ? ORDER BY start_frame, end_frame, rowid", (name,)
    )
    return tuple(starmap(Event, rows))


def _with_coders_records(database: sqlite3.Connection, labels: LabelSet) -> LabelSet:
    def remarks(table: str) -> tuple[Remark, ...]:
        rows = database.execute(f"SELECT * FROM {table} WHERE label_set = ? ORDER BY start_frame", (labels.name,))
        return tuple(Remark(*row[1:]) for row in rows)

    steps = blinding_of(database, labels.name)
    is_blind = Blinding.BEGAN in steps and Blinding.BROKEN not in steps
    sought: dict[str, list[FrameSpan]] = {}
    for _, first, last, label in database.execute("SELECT * FROM late_classes WHERE label_set = ?", (labels.name,)):
        sought.setdefault(label, []).append((first, last))
    late = tuple(LateClass(label, shared(labels.reviewed, spans, FRAMES)) for label, spans in sought.items())
    labels = replace(labels, is_blind=is_blind, late=late)
    labels = replace(labels, notes=remarks(NOTES), modifiers=remarks(MODIFIERS), decisions=remarks("decisions"))
    is_sample = database.execute("SELECT 1 FROM samples WHERE label_set = ?", (labels.name,)).fetchone() is not None
    return replace(labels, is_sample=is_sample, before_settling=tuple(_before_settling(database, labels.name)))


def _before_settling(database: sqlite3.Connection, name: str) -> Iterator[BeforeSettling]:
    sides = "SELECT coder, min(is_blind) FROM settling_coders WHERE label_set = ? GROUP BY coder"
    whose = "WHERE label_set = ? AND coder = ?"

    def events(table: str, coder: str) -> tuple[Event, ...]:
        # Two windows may each have recorded the same event.
        found = database.execute(f"SELECT DISTINCT {_EVENT_COLUMNS} FROM {table} {whose}", (name, coder))
        return in_time_order(starmap(Event, found))

    for coder, is_blind in database.execute(sides, (name,)).fetchall():
        found = database.execute(f"SELECT first_frame, last_frame FROM settling_reviewed {whose}", (name, coder))
        spans, as_settled = merged(found, FRAMES), events("settled_events", coder)
        yield BeforeSettling(coder, events("settling_events", coder), spans, bool(is_blind), as_settled)


def _spans(database: sqlite3.Connection, table: str, name: str) -> tuple[FrameSpan, ...]:
    return merged(database.execute(f"SELECT first_frame, last_frame FROM {table} WHERE label_set = ?", (name,)), FRAMES)
