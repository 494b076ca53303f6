"""For how long each posture was held."""

from collections.abc import Iterable, Sequence

from models.measures.counts import SHORTEST_OBSERVED_S
from models.measures.coverage import Coverage
from recorder.data.postures import HeldPosture, Posture
from recorder.data.spans import Span, shared


def held_seconds(
    postures: Iterable[HeldPosture] | None, coverage: Coverage, spans: Sequence[Span]
) -> dict[Posture, float | None]:
    """Of the observed time. None, and never 0, where nobody was seen or the model knows no postures."""
    if postures is None or sum(coverage.body.seconds(*span) for span in spans) < SHORTEST_OBSERVED_S:
        return dict.fromkeys(Posture)
    seconds = dict.fromkeys(Posture, 0.0)
    for held in postures:
        seconds[held.posture] += sum(
            coverage.body.seconds(*span) for span in shared([(held.start_s, held.end_s)], spans)
        )
    return {**seconds}
