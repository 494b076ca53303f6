"""A blind coder going through a recording's episodes, and saying of each whether it looks stressed."""

import hashlib

from app.coding.playback import Playback
from app.coding.review import Review
from models.evaluation.episodes import stress_phases
from recorder.data.details import Condition
from recorder.data.labels.label_set import name_key
from recorder.data.labels.ratings import ratings_by
from recorder.data.spans import Span
from recorder.errors import InputError

_EITHER_CODE = 1  # Which of SMG's codes is SES makes no difference to where its episodes lie.


class Rater:
    """One rater's episodes and answers. It holds nothing else, so that no widget can show more.

    A protocol's order gives its conditions away. So each rater has an order of their own, the same on every day, and
    `playback` counts from the start of the episode.
    """

    def __init__(self, review: Review, playback: Playback) -> None:
        self.review = review
        self.playback = playback
        self.spans: list[Span] = []
        self.answers: dict[Span, Condition] = {}
        self.index = 0
        self._saved: object = None
        self._catch_up()

    @property
    def span(self) -> Span:
        return self.spans[self.index] if self.spans else (0.0, 0.0)

    @property
    def duration_s(self) -> float:
        return self.span[1] - self.span[0]

    @property
    def obstacle(self) -> str:
        """The reason why nothing can be rated now, if there is one."""
        if not self.spans:
            return "This recording has no phases to rate."
        if not self.review.is_recorded_as_blind:
            return f"{self.review.own_name} may have seen this recording's conditions, and so can't rate it."
        return f"{self.review.activity}… {self.review.progress:.0%}" if self.review.activity else ""

    def tick(self) -> None:
        self._catch_up()
        if self.review.activity:
            self.playback.play(False)  # What has not been read yet would go by unseen.
        self.playback.tick(self.duration_s, is_complete=True)

    def go_to(self, index: int, *, plays: bool = True) -> None:
        self.index = index % max(len(self.spans), 1)
        self.playback.time_s = 0.0
        self.playback.play(plays)

    def seek(self, time_s: float) -> None:
        self.playback.time_s = min(max(time_s, 0.0), self.duration_s)

    def toggle_playing(self) -> None:
        if self.playback.time_s >= self.duration_s:
            self.seek(0)
        self.playback.play(not self.playback.is_playing)

    def rate(self, condition: Condition | None) -> None:
        """Save an answer and go to the next unrated episode. None removes the answer."""
        if self.obstacle:
            raise InputError(self.obstacle)
        self.review.history.rate(self.review.own_name, self.span, condition)
        self._catch_up()
        if condition and (index := self._next_unrated(self.index)) is not None:
            self.go_to(index)

    def _next_unrated(self, first: int) -> int | None:
        indexes = (*range(first, len(self.spans)), *range(first))
        return next((index for index in indexes if self.spans[index] not in self.answers), None)

    def _catch_up(self) -> None:
        """Take in this window's answers, and phases that another window has changed."""
        review, watched = self.review, self.span
        if (saved := review.history.saved) is self._saved:
            return
        self._saved = saved
        # A lab may enter the conditions only once the rating is done.
        phases = stress_phases(review.recording, _EITHER_CODE) or saved.details.phases
        self.spans = sorted({(p.start_s, p.end_s) for p in phases if p.end_s > p.start_s}, key=self._place)
        own = ratings_by(review.own_name, saved.ratings)
        self.answers = {rating.span: rating.condition for rating in own if rating.span in self.spans}
        if watched in self.spans:
            self.index = self.spans.index(watched)
        else:
            self.go_to(self._next_unrated(0) or 0, plays=False)

    def _place(self, span: Span) -> bytes:
        return hashlib.sha256(f"{name_key(self.review.own_name)} {self.review.name} {span[0]:.3f}".encode()).digest()
