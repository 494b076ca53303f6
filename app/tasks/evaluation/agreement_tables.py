"""An agreement's figures as tables, for the terminal and the window."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from models.evaluation.reliability import FEWEST_FOR_ICC

_BLINDNESS = {True: "blind", False: "not blind throughout, as far as is recorded", None: "a model"}


class Figures(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def facts_table(result: dict[str, Any]) -> Figures:
    over = result["intervals_over"]
    facts = [
        *((name, _BLINDNESS[is_blind]) for name, is_blind in result["blind"].items()),
        ("same start", "yes, so this is not independent agreement" if result["same_start"] else "no"),
        ("both reviewed", f"{result['seconds']:.0f} s"),
        ("recordings", result["recordings"]),
        ("people", result["people"]),
        ("disagreements", result["disagreements"]),
        ("kappa", "Cohen's, by frame"),
        ("f1", f"by event, with IoU above {result['iou']}, or points within {result['tolerance_s']:g} s"),
        ("icc", f"of rates, given {FEWEST_FOR_ICC} recordings or more. {result['icc_kind']}"),
        ("intervals", f"{result['interval_level']:.0%}, over {over}" if over else "none from one recording"),
    ]
    return Figures(" and ".join(result["coders"]), ("", ""), facts)


def score_tables(result: dict[str, Any]) -> list[Figures]:
    def table(title: str, scores: dict[str, Any]) -> Figures:
        rows = [
            (name, "/".join(map(str, row["events"])), *(_figure(row, key) for key in ("kappa", "f1", "icc")))
            for name, row in scores.items()
        ]
        return Figures(title, ("", "events", "kappa", "f1", "icc"), rows)

    pooled = table("Agreement", {"all classes": result, "groups only": result["groups_only"]})
    return [pooled, table("Per group", result["per_group"]), table("Per class", result["per_class"])]


def recordings_table(result: dict[str, Any]) -> Figures:
    rows = [
        (row["recording"], f"{row['seconds']:.0f}", row["kappa"], row["f1"], *(row["per_min"] or (None, None)))
        for row in result["per_recording"]
    ]
    rates = (f"{coder} per min" for coder in result["coders"])
    return Figures("Per recording", ("", "seconds", "kappa", "f1", *rates), rows)


def _figure(row: dict[str, Any], key: str) -> str | None:
    if row.get(key) is None:
        return None
    interval = row[f"{key}_interval"]
    return f"{row[key]:.2f}" + (" ({:.2f},{:.2f})".format(*interval) if interval else "")
