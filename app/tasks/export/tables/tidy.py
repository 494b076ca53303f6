"""The tidy table: a row per recording, phase and class, with the phases cut into bins on request."""

import math
from collections.abc import Iterator, Sequence

from app.tasks.export.tables.columns import Row, cells, observed_cells
from app.tasks.export.tables.phase_rows import parts_of
from models.analysis import Analysis, reviewed_share
from models.measures.bouts import Bouts
from recorder.data.spans import Span, shared

_MEASURES = ("count", "per_min", "total_s", "time_share", "mean_bout_s", "latency_s")
_ROUNDING_S = 1e-6


def tidy_rows(analysis: Analysis, wanted: Sequence[str] = (), bin_s: float | None = None) -> list[Row]:
    """Return a recording's rows of the tidy table.

    `wanted` are the labels to report, or none for all. One that this recording's labels lack gets empty rows.
    """
    labels = analysis.labels
    classes = {gesture.label: gesture for gesture in labels.classes}
    bouts = {label: Bouts(one, labels.events, analysis.coverage, analysis.clock.fps) for label, one in classes.items()}
    rows = []
    for part, spans in _binned(analysis, bin_s):
        counts = analysis.counts(spans)
        sought = {gesture.label for gesture in analysis.sought_classes(spans)}
        context = observed_cells(counts.seconds) | cells(
            labels=labels.name,
            reviewed_share=reviewed_share(labels, analysis.clock, spans),
            model_hash=labels.model_hash,
            mixed_models=None,
        )
        where = part | cells(start_s=spans[0][0], end_s=spans[-1][1])
        for label in wanted or classes:
            measures = bouts[label].measures(counts, spans) if label in sought else None
            figures = dict(zip(_MEASURES, measures, strict=True)) if measures else dict.fromkeys(_MEASURES)
            group = classes[label].group if label in classes else None
            rows.append(where | cells(label=label, class_group=group, **figures) | context)
    return rows


def _binned(analysis: Analysis, bin_s: float | None) -> Iterator[tuple[Row, Sequence[Span]]]:
    """Yield each phase's bins, which count from its start. The last ends with the phase."""
    for part, spans in parts_of(analysis):
        if bin_s is None:
            yield part, spans
            continue
        start_s, end_s = spans[0][0], spans[-1][1]
        bins = max(math.ceil((end_s - start_s - _ROUNDING_S) / bin_s), 1)
        # Without rounding, a gesture that starts on an edge could fall on either side of it.
        edges = [start_s, *(start_s + index * bin_s - _ROUNDING_S / 100 for index in range(1, bins)), end_s]
        for number in range(1, bins + 1):
            if inside := shared(spans, [(edges[number - 1], edges[number])]) if bins > 1 else spans:
                yield part | cells(bin=number), inside
