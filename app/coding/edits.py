"""The edits that a coder can make to an open recording. Each is a value, which `Review.apply` saves.

A field called `seen` or `old` holds what the coder was shown. If another window has changed that since, the edit
raises `ConflictError` and nothing is overwritten.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.coding.derived_labels import EFFECTIVE
from app.coding.review import Review
from app.coding.review_queue import ReviewQueue
from decoder.events import Event
from decoder.scoring import match
from models.stress.baseline import StressOptions
from recorder.data.details import Details, Marker
from recorder.data.labels.classes import GestureClass
from recorder.data.labels.coders import Coding
from recorder.data.labels.decisions import with_correction, with_note
from recorder.data.labels.label_set import AGREED, LabelSet, Role
from recorder.data.spans import FRAMES, FrameSpan, merged, shared, subtracted
from recorder.data.text import storable
from recorder.data.video_link import VideoLink
from recorder.errors import InputError


@dataclass(frozen=True)
class ChangeEvent:
    """An event that is accepted, relabelled or resized. It is added if `old` is None, and deleted if `new` is."""

    old: Event | None
    new: Event | None

    def save(self, review: Review) -> None:
        coding, old, new = review.coding(), self.old, self.new
        if coding.name == AGREED:
            spans = merged(((event.start_frame, event.end_frame) for event in (old, new) if event), FRAMES)
            _correct_agreed(review, old, new, subtracted(spans, review.queue.unchecked_beside(old, new), FRAMES))
            return
        edited = review.label_sets.get(coding.name) or review.label_sets.get(str(coding.based_on)) or review.labels
        if old and review.shown != edited.name and old not in edited.events:
            old = next((edited.events[index] for _, index in match([old], edited.events, same_label=False)), None)
        queue = review.queue if review.shown == edited.name else ReviewQueue(edited, fps=review.details.fps)
        unchecked = queue.unchecked_beside(old, new)
        review.history.commit(lambda rows: rows.exchange(coding.name, old, new, unchecked), coding)


@dataclass(frozen=True)
class ChangeNote:
    """A note on an event. An empty one removes it."""

    event: Event
    seen: str
    wanted: str

    def save(self, review: Review) -> None:
        coding = review.coding()
        if coding.name == AGREED:
            stored, agreed = review.derived.decisions()
            Settle(stored, with_note(agreed, self.event, storable(self.wanted))).save(review)
        elif review.labels.name in (coding.name, coding.based_on):
            review.history.commit(lambda rows: rows.note(coding.name, self.event, self.seen, self.wanted), coding)
        else:
            raise InputError(f"Corrections here begin from the {coding.based_on} labels. Choose those to add a note.")


@dataclass(frozen=True)
class MarkReviewed:
    """Frames in which the coder says that every gesture is labelled rightly."""

    spans: Sequence[FrameSpan]

    def save(self, review: Review) -> None:
        spans = review.blindness.spans(self.spans)
        if (coding := review.coding()).name == AGREED:
            _correct_agreed(review, None, None, spans)
        else:
            review.history.commit(lambda rows: rows.review(coding.name, *spans), coding)


@dataclass(frozen=True)
class MarkWatched:
    """Frames that were played. They become reviewed, apart from any event there that is still to be judged."""

    spans: Sequence[FrameSpan]

    def save(self, review: Review) -> None:
        own = review.label_sets.get(review.labels.name) if review.labels.role == Role.CODING else None
        queue = ReviewQueue(own, fps=review.details.fps) if own and review.shown == EFFECTIVE else review.queue
        known = (*queue.unchecked_spans(), *queue.labels.reviewed_for_every_class())
        MarkReviewed(subtracted(self.spans, known, FRAMES)).save(review)


@dataclass(frozen=True)
class MarkUnreviewed:
    """Frames whose review the coder takes back."""

    spans: Sequence[FrameSpan]

    def save(self, review: Review) -> None:
        coding = review.coding()
        if coding.name == AGREED and any(shared(self.spans, one.reviewed, FRAMES) for one in review.derived.coders):
            raise InputError("A coder has reviewed that stretch, and only they can take it back, in their own labels.")
        review.history.commit(lambda rows: rows.unreview(coding.name, *review.blindness.spans(self.spans)), coding)


@dataclass(frozen=True)
class AddClass:
    """A new class of gesture for the labels shown."""

    gesture: GestureClass

    def save(self, review: Review) -> None:
        coding = review.coding()
        review.history.commit(lambda rows: rows.add_class(coding.name, self.gesture), coding)


@dataclass(frozen=True)
class Settle:
    """A change to the agreed set, which holds the decisions between coders."""

    seen: LabelSet
    wanted: LabelSet

    def save(self, review: Review) -> None:
        coding = Coding(AGREED, classes=self.wanted.classes)
        review.history.commit(lambda rows: rows.amend(self.seen, self.wanted), coding)


@dataclass(frozen=True)
class ChangeDetails:
    """A change to the phases, the participant, the notes or the baseline."""

    seen: Details
    wanted: Details

    def save(self, review: Review) -> None:
        review.require_sighted()
        review.history.commit(lambda rows: rows.describe(self.seen, self.wanted))
        review.options = StressOptions(trained=review.options.trained)  # Any baseline is now part of the details.


@dataclass(frozen=True)
class ChangeMarker:
    """A marker that is renamed or moved. It is added if `old` is None, and removed if `new` is."""

    old: Marker | None
    new: Marker | None

    def save(self, review: Review) -> None:
        review.require_sighted()
        seen, wanted = (replace(review.details, markers=(one,) if one else ()) for one in (self.old, self.new))
        review.history.commit(lambda rows: rows.describe(seen, wanted))


@dataclass(frozen=True)
class LinkVideo:
    """A video that is linked or aligned. It is unlinked if `wanted` is None."""

    seen: VideoLink | None
    wanted: VideoLink | None

    def save(self, review: Review) -> None:
        if review.activity:
            raise InputError(f"{review.activity} is under way. The video can be changed when it ends.")
        folder = review.history.writable_editor().folder
        review.history.commit(lambda rows: rows.link_video(self.seen, self.wanted, folder))


def _correct_agreed(review: Review, old: Event | None, new: Event | None, spans: Sequence[FrameSpan]) -> None:
    stored, agreed = review.derived.decisions()
    Settle(stored, with_correction(agreed, review.labels, old, new, spans)).save(review)
