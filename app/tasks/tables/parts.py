"""The parts of a recording that get rows, and the cells that say whose a row is."""

from collections import Counter
from collections.abc import Iterator, Sequence

from models.analysis import Analysis
from recorder.data.details import Condition
from recorder.data.spans import Span, subtracted

Row = dict[str, object]

VARIABLES = "variables"  # A cell that holds them all, until the table is written and each gets a column.


def whose(analysis: Analysis) -> Row:
    details = analysis.details
    cells: Row = {"recording": analysis.name, "kind": details.kind, "participant": details.participant}
    return cells | {VARIABLES: details.variables}


def parts_of(analysis: Analysis) -> Iterator[tuple[Row, Sequence[Span]]]:
    occurrences: Counter[str] = Counter()
    for name, condition, spans in _parts(analysis):
        occurrences[name.casefold()] += 1
        yield {"phase": name, "occurrence": occurrences[name.casefold()], "condition": condition}, spans


def _parts(analysis: Analysis) -> Iterator[tuple[str, Condition | None, Sequence[Span]]]:
    phases = analysis.details.phases
    yield from ((phase.name, phase.condition, [(phase.start_s, phase.end_s)]) for phase in phases)
    if all(phase.is_baseline for phase in phases):
        rest = subtracted([(0.0, analysis.clock.duration_s)], analysis.details.baseline_spans)
        if rest or not phases:
            yield "outside baseline" if phases else "whole recording", None, rest or [(0.0, 0.0)]
