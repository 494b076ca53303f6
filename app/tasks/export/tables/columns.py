"""The columns of the summary, tidy and events tables: each one's name, meaning and unit, declared once."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from decoder.events import CONFIDENCE_MEANING
from recorder.data.labels.classes import Group
from recorder.tracking.places import CROPPED_PLACES, Place

_UNSEEN = "Empty where it could not be seen."
_SECONDS, _SHARE, _GESTURES, _RATE = "s", "0 to 1", "gestures", "gestures a minute"
_TOTALS = "|".join(("micro_gestures", "upper_body", *(f"group_{group}" for group in Group)))


class Column(NamedTuple):
    name: str
    meaning: str
    unit: str = ""


Row = dict[Column, object]  # None is an empty cell.

_FIXED = (
    Column("recording", "The name of the recording's file."),
    Column(
        "kind", "kinect, camera or archive for a real person, rehearsal for one played again, demo for a simulation."
    ),
    Column("sensor", "kinect, camera, or unknown for other 3-D skeletons. A camera's counts are not comparable."),
    Column("participant", "The code stored in the recording."),
    Column("phase_order", "The study's order of phases that the recording was given, where it has several."),
    Column("phase", "The phase's name. With no phases, 'whole recording'. Beside a lone baseline, 'outside baseline'."),
    Column("occurrence", "Counts the phases of this name in the recording, from 1."),
    Column("condition", "As the protocol or a coder named it. SES is stressed, and NES is not stressed."),
    Column("bin", "Counts the phase's bins from 1. The last may be shorter."),
    Column("start_s", "When the row's phase, bin or event starts, from the recording's first frame.", _SECONDS),
    Column("end_s", "When the phase or bin ends, or when the event's last frame does.", _SECONDS),
    Column("start_utc", "The start as a time of day in UTC, where the recording knows it."),
    Column("observed_s", "The time in which the person was seen and labelled.", _SECONDS),
    Column("legs_observed_s", "The same for the legs. Under 80% of observed_s, leg classes are left out.", _SECONDS),
    *(
        Column(f"{place.word}_observed_s", f"The same for the {place.word}, which a picture may cut off.", _SECONDS)
        for place in CROPPED_PLACES
    ),
    Column("p_ses", "The estimated probability of stress, from the phase alone. It is no diagnosis.", _SHARE),
    Column("state", "The estimate in a word: SES, NES or undecided."),
    Column("stress_note", "Why there is no estimate, or what limits it."),
    Column("compared_with", "What the estimate compares the phase with: the person's baseline, or a group."),
    Column("stress_model", "Which estimate it is: rate, freezing, or a trained model with its hash."),
    Column("labels", "The label set that was counted: a model's, a coder's, the agreed one or an archive's."),
    Column("reviewed_share", "The share of the row's time that a person has checked.", _SHARE),
    Column("model_hash", "Identifies the model that made the labels, or from which the coder started."),
    Column("postures_model_hash", "Identifies the model that found the held postures."),
    Column("mixed_models", "yes if the table has labels from several models, whose counts may not be comparable."),
    Column("label", "The gesture's class."),
    Column("class_group", "The class's coarse kind, which a skeleton tells far better than the class itself."),
    Column(
        "count", f"Gestures of the class that start in the phase or bin, at least partly in view. {_UNSEEN}", _GESTURES
    ),
    Column("per_min", "count per minute in which the class's place was observed.", _RATE),
    Column("total_s", "Observed time in which the class was under way. A bout is divided at an edge.", _SECONDS),
    Column("time_share", "total_s as a share of the time in which the class's place was observed.", _SHARE),
    Column(
        "mean_bout_s", "The mean length of the counted gestures, each whole even if it runs past the end.", _SECONDS
    ),
    Column("latency_s", "From the start of the phase or bin to the first counted gesture. Empty with none.", _SECONDS),
    Column("start_frame", "The event's first frame, counted from 1."),
    Column("end_frame", "The event's last frame."),
    Column("confidence", CONFIDENCE_MEANING, _SHARE),
    Column("duration_s", "From the start of the event's first frame to the end of its last.", _SECONDS),
    Column("phase_time_s", "From the start of the phase to the start of the event.", _SECONDS),
    Column("counted", "yes if the other tables and stats count it; no if it starts in no phase, or was not in view."),
    Column("coder", "Who marked it. 'corrected' is a coder with no name, and 'agreed' a correction after settling."),
    Column("source", "Where the event came from: a decision in settling, a coder, an archive, the prompts or a model."),
    Column("note", "The coders' notes on this event."),
)
COLUMNS = {column.name: column for column in _FIXED}


def cells(**values: object) -> Row:
    """Return part of a row, from values named after columns that every study has."""
    return {COLUMNS[name]: value for name, value in values.items()}


def observed_cells(seconds: Sequence[float]) -> Row:
    """Return the cells that say for how long the person and each `Place` were seen."""
    return cells(**{f"{one.word}_observed_s" if one else "observed_s": seconds[one] for one in Place})


def count_columns(stem: str, what: str) -> tuple[Column, Column]:
    """Return the summary's columns for the count and the rate of some gestures."""
    return (
        Column(f"{stem}_count", f"{what} that start in the phase. {_UNSEEN}", _GESTURES),
        Column(
            f"{stem}_per_min", f"{stem}_count per minute of observed_s or, if they share one, of their place's.", _RATE
        ),
    )


def class_stem(label: str) -> str:
    """Return what a class's columns begin with: its label, after `class_` if it could be taken for a total's name."""
    return f"class_{label}" if re.fullmatch(f"(class_)*({_TOTALS})", label) else label


def motion_columns(part: str) -> tuple[Column, Column, Column]:
    """Return the columns for one part of the body, in the order of `Motion`'s fields."""
    return (
        Column(f"{part}_speed", f"The mean speed of the {part}. {_UNSEEN}", "torso lengths a second"),
        Column(f"{part}_still_share", f"The share of observed time in which the {part} kept still. {_UNSEEN}", _SHARE),
        Column(f"{part}_still_spell_s", f"The mean spell in which the {part} kept still. Empty with none.", _SECONDS),
    )


def modifier_column(name: str) -> Column:
    return Column(f"modifier_{name}", f"The study's modifier {name}. Where coders differ it has each one's, with a /.")


def posture_column(posture: str) -> Column:
    return Column(f"held_{posture}_s", f"Observed time for which the posture {posture} was held. {_UNSEEN}", _SECONDS)
