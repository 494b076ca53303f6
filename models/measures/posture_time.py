"""The time for which each posture was held."""

from collections.abc import Iterable, Sequence

from models.measures.counts import SHORTEST_OBSERVED_S
from models.measures.coverage import Coverage
from recorder.data.labels.postures import HeldPosture, Posture
from recorder.data.spans import Span


def held_seconds(
    postures: Iterable[HeldPosture] | None, coverage: Coverage, spans: Sequence[Span]
) -> dict[Posture, float | None]:
    """Return the observed seconds in each posture, or None where nobody was seen or the model knows no postures."""
    if postures is None or sum(coverage.body.seconds(*span) for span in spans) < SHORTEST_OBSERVED_S:
        return dict.fromkeys(Posture)
    seconds = dict.fromkeys(Posture, 0.0)
    for held in postures:
        for start_s, end_s in spans:
            if held.start_s < end_s and start_s < held.end_s:
                seconds[held.posture] += coverage.body.seconds(max(held.start_s, start_s), min(held.end_s, end_s))
    return {**seconds}
