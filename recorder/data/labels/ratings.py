"""The paper's human test: a blind coder's guess, from the skeleton alone, at the condition of a phase."""

from collections.abc import Iterable
from dataclasses import dataclass

from recorder.data.details import Condition
from recorder.data.labels.label_set import name_key
from recorder.data.spans import Span


@dataclass(frozen=True)
class Rating:
    rater: str
    span: Span  # What was watched. So it stays with a phase that is renamed, and not with one that is moved.
    condition: Condition


def ratings_by(rater: str, ratings: Iterable[Rating]) -> list[Rating]:
    return [rating for rating in ratings if name_key(rating.rater) == name_key(rater)]
