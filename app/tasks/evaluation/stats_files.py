"""The tables and plots of `smglive stats --out`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from app.colours import GREY, colour_of
from app.tasks.export.timeline_figure import save_figure
from models.evaluation.statistics import TEST_FIGURES, Subject, counts_by_person
from models.stress.graph import Matrix, transition_counts
from recorder.data.labels.classes import Classes
from recorder.files.writing import write_csv

SUBJECTS_FILE = "subjects.csv"
FILES = ("classes.counts.csv", SUBJECTS_FILE, "transitions.csv", "states.csv", "classes.png", "transitions.png")
_FAINTEST_EDGE = 0.01  # Of the strongest.
_ARROW = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=0.12", "shrinkA": 10, "shrinkB": 12, "color": GREY}


def write_statistics(folder: Path, result: dict[str, Any], subjects: Sequence[Subject], classes: Classes) -> None:
    def write_table(name: str, corner: str, columns: Iterable[str], rows: Mapping[str, Iterable[object]]) -> None:
        def heading(column: str) -> str:
            return f"class_{column}" if column == corner else column

        write_csv(folder / name, (corner, *map(heading, columns)), ((key, *row) for key, row in rows.items()))

    labels = [gesture.label for gesture in classes]
    nodes = (*labels, "(rest)")
    per_class = result["per_class"]
    states = result["states"] or {}
    transitions = np.sum([transition_counts(subject.events, labels) for subject in subjects], axis=0)
    write_table("classes.counts.csv", "label", per_class[labels[0]], {key: per_class[key].values() for key in labels})
    write_table(SUBJECTS_FILE, "subject", labels, counts_by_person(subjects, classes))
    write_table("transitions.csv", "from", nodes, dict(zip(nodes, transitions.astype(int).tolist(), strict=True)))
    write_table("states.csv", "measure", TEST_FIGURES, {name: row.values() for name, row in states.items()})
    counts = [per_class[label]["count"] or 0 for label in labels]
    counted = tuple(gesture for gesture in classes if per_class[gesture.label]["count"] is not None)
    save_figure(folder / "classes.png", _class_plot(counted, [per_class[c.label]["count"] for c in counted]), dpi=200)
    save_figure(folder / "transitions.png", _graph_plot(classes, counts, transitions), dpi=200)


def _class_plot(classes: Classes, counts: list[int]) -> Figure:
    figure = Figure(figsize=(7, 1 + 0.25 * len(classes)), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(range(len(classes)), counts, color=[colour_of(gesture) for gesture in classes]), padding=2)
    axes.set_yticks(range(len(classes)), [gesture.name for gesture in classes], parse_math=False)
    axes.set(xlabel="Gestures", ylim=(len(classes) - 0.4, -0.6), xlim=(0, 1.1 * max(*counts, 1)))
    return figure


def _graph_plot(classes: Classes, counts: list[int], transitions: Matrix) -> Figure:
    figure = Figure(figsize=(8, 7), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlim=(-1.6, 1.6), ylim=(-1.3, 1.3), title="Which gesture follows which")
    axes.set_axis_off()
    angles = np.linspace(0, 2 * np.pi, len(classes), endpoint=False)
    places = np.c_[np.sin(angles), np.cos(angles)]
    edges = transitions[:-1, :-1] * (1 - np.eye(len(classes)))
    edges /= max(edges.max(), 1)
    for source, target in np.argwhere(edges > _FAINTEST_EDGE):
        weight = edges[source, target] ** 0.5
        style = _ARROW | {"lw": 4 * weight, "alpha": 0.2 + 0.8 * weight}
        axes.annotate("", places[target], places[source], arrowprops=style)
    sizes = 40 + 600 * np.sqrt(np.array(counts) / max(*counts, 1))
    axes.scatter(places[:, 0], places[:, 1], s=sizes, c=[colour_of(gesture) for gesture in classes])
    for gesture, (x, y) in zip(classes, places, strict=True):
        align = "left" if x > 0.1 else "right" if x < -0.1 else "center"
        axes.text(1.13 * x, 1.15 * y, gesture.label, ha=align, va="center", parse_math=False)
    return figure
