"""Finding what raters said of each episode."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from app.tasks.batch import Batch
from models.stress.episodes import Episode
from recorder.data.details import Condition
from recorder.data.labels.label_set import name_key
from recorder.data.recording import Recording
from recorder.data.spans import Span


def with_ratings(episodes: Sequence[Episode], recordings: Sequence[Recording], batch: Batch) -> list[Episode]:
    """Return the episodes with the ratings that their recordings hold, under one spelling of each rater's name."""
    spellings: dict[str, str] = {}
    answers: defaultdict[tuple[str, Span], dict[str, Condition]] = defaultdict(dict)
    spans = {(episode.origin, episode.span) for episode in episodes}
    left_out: Counter[tuple[str, str]] = Counter()
    for recording, ratings in batch.map("Reading ratings", lambda one: (one, one.extras.ratings()), recordings):
        for rating in ratings:
            rater = spellings.setdefault(name_key(rating.rater), rating.rater)
            answers[recording.origin, rating.span][rater] = rating.condition
            left_out[recording.name, rater] += (recording.origin, rating.span) not in spans
    reason = "no episode that is scored has the span that was watched"
    for (name, rater), count in (+left_out).items():
        batch.note(f"{name}: {count} of {rater}'s ratings can't be scored, as {reason}.")
    return [replace(episode, ratings=answers[episode.origin, episode.span]) for episode in episodes]
