"""What each column of the summary, tidy and events tables means."""

import re

_UNSEEN = "Empty where it could not be seen."
_PARTS = "head|arms|trunk|legs"

MEANINGS = {
    "recording": "The name of the recording's file.",
    "kind": "kinect or archive for a real person, rehearsal for a recording played again, demo for a simulated person.",
    "participant": "The code stored in the recording.",
    "phase": "The phase's name. Without phases it is 'whole recording', and beside a lone baseline 'outside baseline'.",
    "occurrence": "Counts the phases of this name in the recording, from 1.",
    "condition": "SES (stressed) or NES (not stressed), as the protocol or a coder set it.",
    "bin": "Counts the phase's bins from 1. The last may be shorter.",
    "start_s": "When the row's phase, bin or event starts, in seconds from the recording's first frame.",
    "end_s": "When the phase or bin ends, or the time of the event's last frame.",
    "start_utc": "The start as a time of day in UTC, where the recording knows it.",
    "observed_s": "Seconds in which the person was seen and labelled.",
    "legs_observed_s": "Those in which the legs were seen too. Under 80% of observed_s, leg classes are left out.",
    "p_ses": "The estimated probability of the stressed state, from the phase's own gestures. It is no diagnosis.",
    "state": "The estimate in a word: SES, NES or undecided.",
    "stress_note": "Why there is no estimate, or what limits it.",
    "compared_with": "What the estimate compares the phase with: the person's baseline, or a group.",
    "labels": "The label set that was counted: a model's, a coder's, the agreed one or an archive's.",
    "reviewed_share": "The share of the row's time that a person has checked, from 0 to 1.",
    "model_hash": "Identifies the model that made the labels, or from which the coder started.",
    "postures_model_hash": "Identifies the model that found the held postures.",
    "mixed_models": "yes if the table has labels from several models, whose counts may not be comparable.",
    "label": "The gesture's class.",
    "class_group": "The class's coarse kind, which a skeleton tells far better than the class itself.",
    "count": f"Gestures of the class that start in the phase or bin, and were at least partly in view. {_UNSEEN}",
    "per_min": "count per minute of observed_s or, for a leg class, of legs_observed_s.",
    "total_s": "Observed seconds in which the class was under way. A bout that crosses an edge is divided at it.",
    "time_share": "total_s as a share of observed_s or, for a leg class, of legs_observed_s, from 0 to 1.",
    "mean_bout_s": "The mean length of the counted gestures, each whole even if it runs past the end. Empty with none.",
    "latency_s": "Seconds from the start of the phase or bin to the first counted gesture. Empty with none.",
    "start_frame": "The event's first frame, counted from 1.",
    "end_frame": "The event's last frame.",
    "confidence": "The model's mean probability for the class, from 0 to 1. It is 1 for an event that a person added.",
    "duration_s": "From the start of the event's first frame to the end of its last.",
    "phase_time_s": "Seconds from the start of the phase to the start of the event.",
    "counted": "yes if the summary and tidy tables count it; no if it starts in no phase, or was not in view.",
    "coder": "Who checked this event: 'corrected' if they gave no name. Empty if no coder has.",
    "note": "The coder's note on this event. An agreed event also has both coders' notes there, after their names.",
}
# The first that fits the whole name explains it.
_FAMILIES = {
    rf"({_PARTS})_speed\w*": f"The mean speed of the {{}}, in torso lengths a second. {_UNSEEN}",
    rf"({_PARTS})_still_share": f"The share of its observed time in which the {{}} kept still, from 0 to 1. {_UNSEEN}",
    rf"({_PARTS})_still_spell_s": "The mean seconds of the spells in which the {} kept still. Empty with none.",
    r"held_(.+)_s": f"Observed seconds for which the posture {{}} was held. {_UNSEEN}",
    r"micro_gestures_count": f"Micro-gestures of any class that start in the phase. {_UNSEEN}",
    r"upper_body_count": f"Micro-gestures that start in the phase, without the legs'. {_UNSEEN}",
    r"group_(.+)_count": f"Gestures of the classes in the group {{}} that start in the phase. {_UNSEEN}",
    r"(.+)_count": f"Gestures of the class {{}} that start in the phase. {_UNSEEN}",
    r"(.+)_per_min": "{}_count per minute of observed_s or, for legs alone, of legs_observed_s.",
}


def meaning_of(column: str) -> str:
    """Empty for a column that isn't one of smglive's."""
    fits = ((re.fullmatch(pattern, column, re.DOTALL), words) for pattern, words in _FAMILIES.items())
    return MEANINGS.get(column) or next((words.format(*match.groups()) for match, words in fits if match), "")
