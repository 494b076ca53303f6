"""Finding what raters said of each episode. Each may have worked in a copy of their own, so every copy is read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from app.tasks.batch import Batch
from models.stress.episodes import Episode
from recorder.data.details import Condition
from recorder.data.identity import copies_among
from recorder.data.labels import name_key
from recorder.data.ratings import Rating
from recorder.data.recording import Recording
from recorder.data.spans import Span
from recorder.errors import InputError


def with_ratings(
    episodes: Sequence[Episode], takes: Sequence[Recording], recordings: Sequence[Recording], batch: Batch
) -> list[Episode]:
    """The `episodes` are from `takes`, which stand for their copies among `recordings`."""
    spellings: dict[str, str] = {}
    answers: defaultdict[tuple[str, Span], defaultdict[str, set[Condition]]] = defaultdict(lambda: defaultdict(set))
    spans = {(episode.origin, episode.span) for episode in episodes}
    left_out: Counter[tuple[str, str, str]] = Counter()
    for take, rating in _ratings_of(takes, recordings):
        rater = spellings.setdefault(name_key(rating.rater), rating.rater)
        said = answers[take.origin, rating.span][rater]
        if (take.origin, rating.span) not in spans and not said:
            left_out[take.name, rater, "no episode that is scored has the span that was watched"] += 1
        elif said - {rating.condition} and len(said) == 1:
            left_out[take.name, rater, "its copies hold different answers"] += 1
        said.add(rating.condition)
    for (name, rater, reason), count in left_out.items():
        batch.note(f"{name}: {count} of {rater}'s ratings can't be scored, as {reason}.")
    return [
        replace(e, ratings={rater: min(said) for rater, said in answers[e.origin, e.span].items() if len(said) == 1})
        for e in episodes
    ]


def _ratings_of(takes: Sequence[Recording], recordings: Sequence[Recording]) -> list[tuple[Recording, Rating]]:
    """Each with the take that stands for the recording it was found in."""
    found = {}
    for recording in recordings:
        with suppress(InputError):  # Reading its phases has reported that.
            found[recording.origin] = recording.ratings()
    stands_for = {take.origin: take for take in takes}
    if others := [one for one in recordings if found.get(one.origin) and one.origin not in stands_for]:
        copies = copies_among(others, beside=takes)
        stands_for |= {origin: kept for origin, kept in copies.items() if kept.origin in stands_for}
    return [(take, rating) for origin, take in stands_for.items() for rating in found.get(origin, ())]
