"""The time for which each posture was held."""

from collections.abc import Iterable, Sequence

from models.measures.counts import SHORTEST_OBSERVED_S, is_seen_enough
from models.measures.coverage import Coverage
from recorder.data.labels.postures import HeldPosture, Posture
from recorder.data.spans import Span
from recorder.tracking.places import POSTURE_PLACES, Place


def in_view(postures: Sequence[HeldPosture], coverage: Coverage) -> Sequence[HeldPosture]:
    """Return the postures without those whose place a picture cut off for all of their time."""
    if not coverage.cropped:
        return postures
    return [one for one in postures if coverage.of(POSTURE_PLACES[one.posture]).touches(one.start_s, one.end_s)]


def held_seconds(
    postures: Iterable[HeldPosture] | None, coverage: Coverage, spans: Sequence[Span]
) -> dict[Posture, float | None]:
    """Return the observed seconds in each posture, or None where it could not be seen or the model knows none."""
    seen_s = coverage.seconds(spans)
    if postures is None or seen_s[Place.BODY] < SHORTEST_OBSERVED_S:
        return dict.fromkeys(Posture)
    seconds = {one: 0.0 for one, place in POSTURE_PLACES.items() if is_seen_enough(seen_s[place], seen_s[Place.BODY])}
    for held in postures:
        for start_s, end_s in spans:
            if held.start_s < end_s and start_s < held.end_s and held.posture in seconds:
                seen = coverage.of(POSTURE_PLACES[held.posture])
                seconds[held.posture] += seen.seconds(max(held.start_s, start_s), min(held.end_s, end_s))
    return {posture: seconds.get(posture) for posture in Posture}
