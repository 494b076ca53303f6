"""A recording's timeline as a figure for a paper."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from app.colours import colour_of
from models.analysis import Analysis
from models.stress.estimate import NES_UP_TO, SES_FROM
from recorder.files.writing import whole_file, xml_text


def write_picture(path: Path, analysis: Analysis) -> None:
    labels, details = analysis.labels, analysis.details
    present = [gesture for gesture in labels.classes if any(event.label == gesture.label for event in labels.events)]
    lanes_height = 0.6 + 0.22 * len(present)
    figure = Figure(figsize=(9, lanes_height + 2.2), layout="constrained")
    lanes, stress = figure.subplots(2, sharex=True, height_ratios=(lanes_height, 1.3))

    for row, gesture in enumerate(present):
        bars = [(e.start_s, e.duration_s(details.fps)) for e in labels.events if e.label == gesture.label]
        lanes.broken_barh(bars, (row - 0.38, 0.76), color=colour_of(gesture), linewidth=0.5)
    # parse_math is off wherever the user's text is drawn, or a $ would start a formula.
    lanes.set_yticks(range(len(present)), [_one_line(gesture.name) for gesture in present], parse_math=False)
    lanes.set(ylim=(len(present) - 0.4, -1.6), xlim=(0, max(analysis.clock.duration_s, 1)))
    for index, phase in enumerate(details.phases):
        for axes in (lanes, stress):
            axes.axvspan(phase.start_s, phase.end_s, color=("0.94", "0.88")[index % 2], zorder=0)
        middle_s = (phase.start_s + phase.end_s) / 2
        lanes.text(middle_s, -1, _one_line(phase.name), ha="center", va="center", parse_math=False, clip_on=True)
    for marker in details.markers:
        lanes.axvline(marker.time_s, color="0.4", linewidth=0.6, linestyle=":")

    stress.axhspan(NES_UP_TO, SES_FROM, color="0.7", alpha=0.4, linewidth=0, label="undecided")
    times_s = [reading.time_s for reading in analysis.readings]
    p_ses = np.array([reading.estimate.reported_p_ses for reading in analysis.readings], float)
    stress.plot(times_s, p_ses, color="black", linewidth=1)
    stress.set(ylim=(0, 1), ylabel="P(SES)", xlabel="Time (s)")
    stress.set_title(f"Stress, by the {analysis.estimator.name} model", loc="left", fontsize="small")
    stress.legend(loc="upper right", frameon=False, fontsize="small")
    title = filter(None, (analysis.name, details.participant, f"{labels.name} labels", details.kind.mark))
    lanes.set_title(_one_line(" · ".join(title)), loc="left", fontsize="medium", parse_math=False)
    save_figure(path, figure, dpi=300)


def save_figure(path: Path, figure: Figure, dpi: int) -> None:
    """Save a figure in the format that the suffix names: .png, .svg or .pdf."""
    with whole_file(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=dpi)


def _one_line(text: str) -> str:
    return " ".join(xml_text(text).split())
