"""A report's figures in words, as the page, the terminal and the window show them."""

from collections.abc import Sequence
from typing import NamedTuple

from app.tasks.report.results import Effect, Report
from models.evaluation.effects import Contrast

_ALPHA = 0.05


class EffectCells(NamedTuple):
    """An effect's row of a table. Where `figure` is empty, `Effect.why_none` says why."""

    name: str
    people: str
    a: str
    b: str
    figure: str  # The ratio or the difference, with its interval.
    p: str
    p_adjusted: str
    uncorrected: str


def heading_of(report: Report) -> str:
    a, b = report.design.names
    return f"{b} compared with {a}" + (f", during {report.design.during}" if report.design.during else "")


def cells_of(effect: Effect) -> EffectCells:
    """Return a row, with rates in gestures a minute, shares in percent, and their differences in percentage points."""
    contrast, is_rate = effect.contrast, effect.measure.is_rate
    # Uncorrected rates must not stand in a column of corrected ones.
    means = contrast[:2] if contrast else None if effect.is_corrected else effect.means
    a, b = (f"{mean:.2f}" if is_rate else f"{100 * mean:.1f}" for mean in means) if means else ("", "")
    return EffectCells(
        effect.measure.name,
        str(effect.people),
        a,
        b,
        interval_text(contrast, is_rate=is_rate),
        _p_text(contrast.p if contrast else None),
        "main" if effect.is_main and contrast else _p_text(effect.p_adjusted),
        interval_text(effect.uncorrected),
    )


def interval_text(contrast: Contrast | None, *, is_rate: bool = True) -> str:
    if contrast is None:
        return ""
    value, low, high = (f"{one:.2f}" if is_rate else _points_text(one) for one in contrast[2:5])
    return f"{value} [{low}, {high}]"


def answer_of(report: Report) -> str:
    """Return the leading measure's result, in a sentence or two."""
    effect, (name_a, name_b) = report.leading, report.design.names
    name, cells = effect.measure.name, cells_of(effect)
    if not (contrast := effect.contrast):
        return f"{name}: no figure can be given ({effect.why_none})."
    if effect.measure.is_rate:
        size = f"{cells.b} a minute in {name_b}, and {cells.a} in {name_a}. The ratio is"
    else:
        size = f"{cells.b}% of the time in {name_b}, and {cells.a}% in {name_a}. The difference in percentage points is"
    p = contrast.p if effect.p_adjusted is None else effect.p_adjusted
    p_text = f"{'p' if effect.is_main else 'adjusted p'} {'' if p < 0.001 else '= '}{_p_text(p)}"
    figure = cells.figure.replace(" [", ", 95% CI [")
    corrected = " That is corrected for the model’s errors." if effect.is_corrected else ""
    verdict = "" if p < _ALPHA else " These data do not show a difference, and do not rule one out."
    return f"{name}: {size} {figure}, {p_text}.{corrected}{verdict}"


def coding_advice(report: Report) -> Sequence[str]:
    """Return how much more coding would narrow the leading rate's interval. It is empty without a correction."""
    effect = report.leading if report.leading.measure.is_rate else report.effects[0]
    if not (contrast := effect.contrast):
        return []
    advice = []
    for more in effect.more_coding:
        low, high = (contrast.value * (end / contrast.value) ** more.width for end in (contrast.low, contrast.high))
        gain = f"up to about {1 - more.width:.0%} narrower, such as [{low:.2f}, {high:.2f}]"
        advice.append(
            f"Coding {more.more_minutes:.0f} more minutes, to {more.share:.0%} of the time, would make the interval "
            f"for “{effect.measure.name}” {gain if more.width < 0.98 else 'hardly narrower'}."
        )
    return advice


def _points_text(share: float) -> str:
    """Return a difference in percentage points, with its sign unless it rounds to zero."""
    return f"{100 * share:+.1f}".replace("-", "−") if round(100 * share, 1) else "0.0"


def _p_text(p: float | None) -> str:
    return "" if p is None else "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")
