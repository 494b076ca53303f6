"""A model's check in words and tables, and as one page that needs no other file."""

from collections.abc import Iterable, Sequence
from datetime import date
from html import escape
from importlib.metadata import version
from pathlib import Path

from app.colours import BLUE, GREY, ORANGE
from app.tasks.evaluation.model_check import ClassOutcomes, ModelCheck
from decoder.scoring import DEFAULT_IOU
from recorder.files.writing import whole_file

COLUMNS = ("Shown", "Found", "Confused", "Missed", "False alarms", "Taken for")
COLOURS = {"found": BLUE, "confused": ORANGE, "missed": GREY}
_STYLE = """
body { font: 14px/1.45 system-ui, sans-serif; color: #1b1d21; max-width: 62em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.1em; margin: 1.3em 0 .3em }
table { border-collapse: collapse; table-layout: fixed; width: 100% }
tr { border-bottom: 1px solid #d9dce1; break-inside: avoid }
th, td { box-sizing: border-box; padding: .15em .3em; text-align: right; overflow-wrap: break-word }
th { font-size: .8em; width: 8.5% }
th:first-child, td:first-child { text-align: left; width: 28% }
th:last-child, td:last-child { text-align: left; width: 21%; padding-left: 1.2em }
.bar { display: flex; height: .75em } .key { display: inline-block; width: .75em; height: .75em }
.caution { border-left: 4px solid #b3261e; padding-left: .6em; font-weight: 600 }
@page { margin: 15mm } @media print { body { font-size: 8pt; margin: 0; print-color-adjust: exact } }
"""


def shares(tally: ClassOutcomes) -> list[tuple[str, int]]:
    """Return each outcome's colour and count."""
    return list(zip(COLOURS.values(), (tally.found, sum(tally.confused.values()), tally.missed), strict=True))


def cells(tally: ClassOutcomes) -> list[str]:
    """Return a class's cells, in the order of `COLUMNS`."""
    counts = (tally.shown, *(count for _, count in shares(tally)), tally.false_alarms)
    remarks = [f"{name} ({count})" for name, count in tally.confused.items()]
    return [*map(str, counts), "; ".join(remarks if tally.is_known else ["Not a class of this model", *remarks])]


def headline(check: ModelCheck) -> str:
    shown = sum(tally.shown for tally in check.classes)
    by_group, by_class = (sum(tally.found for tally in part) for part in (check.groups, check.classes))
    people = "1 person" if check.people == 1 else f"{check.people} people"
    return (
        f"Of {shown} gestures by {people}, the model {check.model_name} found {by_group} ({by_group / shown:.0%}) "
        f"in the right group and {by_class} ({by_class / shown:.0%}) in the right class."
    )


def method(check: ModelCheck) -> str:
    sentences = [
        f"smglive {version('smglive')} labelled each recording as it would live, with model {check.model_hash}."
    ]
    if check.prompted_recordings:
        sentences.append(
            f"In {check.prompted_recordings} of {check.recordings} recordings, people made each gesture when a screen "
            "asked for it, in shuffled order. The label is the class that was asked for, trimmed to the movement by "
            "the joints' speed, with no model and no coder. Missed prompts and free talk are left out. Posed gestures "
            "are clearer than spontaneous ones, and the rest between them is stiller, so expect worse in a study."
        )
    if others := check.recordings - check.prompted_recordings:
        sentences.append(f"In {others} of {check.recordings} recordings, the reviewed stretches of their labels count.")
    sentences.append(
        f"A gesture is found if a detection of its class or group overlaps it with an IoU above {DEFAULT_IOU}, "
        "confused if one of another does, and otherwise missed. A false alarm is a detection that matches no gesture."
    )
    return " ".join(sentences)


def write_check_page(path: Path, check: ModelCheck) -> None:
    title = f"A check of the gesture model {check.model_name}"
    key = " ".join(f'<span class="key" style="background:{colour}"></span> {name}' for name, colour in COLOURS.items())
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>",
        f"<p>{escape(headline(check))}</p>",
        *(f'<p class="caution">{escape(caution)}</p>' for caution in check.cautions),
        *_table("Group", check.groups),
        *_table("Class", check.classes),
        f"<p>{key}</p><h2>Method</h2><p>{escape(method(check))} Checked on {date.today()}.</p></html>",
    ]
    with whole_file(path) as scratch:
        scratch.write_text("\n".join(lines), encoding="utf-8", errors="replace")


def _table(heading: str, tallies: Sequence[ClassOutcomes]) -> Iterable[str]:
    yield f"<h2>By {heading.lower()}</h2><table><tr>{''.join(f'<th>{name}' for name in (heading, '', *COLUMNS))}"
    for tally in tallies:
        bar = "".join(f'<span style="flex:{count};background:{colour}"></span>' for colour, count in shares(tally))
        numbers = "".join(f"<td>{escape(cell)}" for cell in cells(tally))
        yield f'<tr><td>{escape(tally.name)}<td><div class="bar">{bar}</div>{numbers}'
    yield "</table>"
