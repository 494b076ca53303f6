"""Two label sets of one recording side by side: where they differ, and the set that settles it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from scipy.cluster.hierarchy import DisjointSet

from decoder.events import Event
from decoder.scoring import DEFAULT_IOU, paired
from recorder.data.classes import Classes, all_classes
from recorder.data.clock import Clock
from recorder.data.coders import agreed_set
from recorder.data.labels import LabelSet, LateClass, Remark, place_of
from recorder.data.spans import FRAMES, FrameSpan, holds, overlaps, shared, subtracted

Pair = tuple[Event | None, Event | None]  # What the first and the second made of one gesture.


class Choice(StrEnum):
    """Whose events settle a disagreement. Choosing a side that has none there says that nothing happened."""

    FIRST = "first"
    SECOND = "second"
    BOTH = "both"
    NEITHER = "neither"


@dataclass(frozen=True)
class Disagreement:
    """Each side's events at one place. There are several where one saw a long gesture and the other a few."""

    first: tuple[Event, ...]
    second: tuple[Event, ...]

    @property
    def span(self) -> FrameSpan:
        return _span((*self.first, *self.second))

    def kept(self, choice: Choice) -> tuple[Event, ...]:
        sides = {Choice.FIRST: self.first, Choice.SECOND: self.second, Choice.BOTH: self.first + self.second}
        return sides.get(choice, ())


@dataclass(frozen=True)
class Comparison:
    """Give it sets as `Recording.label_sets` has them, since the effective labels may be several people's."""

    first: LabelSet
    second: LabelSet
    frame_count: int
    iou: float = DEFAULT_IOU

    @cached_property
    def spans(self) -> tuple[FrameSpan, ...]:
        """What both reviewed. A model answers for every frame that it labelled."""
        whole = [(1, self.frame_count)]
        first, second = (
            subtracted(whole, side.holes, FRAMES) if side.is_by_model else shared(whole, side.reviewed, FRAMES)
            for side in (self.first.fully_reviewed(), self.second.fully_reviewed())
        )
        return shared(first, second, FRAMES)

    @property
    def classes(self) -> Classes:
        return all_classes([self.first.fully_reviewed().classes, self.second.fully_reviewed().classes])

    @property
    def has_same_model(self) -> bool:
        """Whether both are, or began as, one model's labels."""
        return self.first.model_hash is not None and self.first.model_hash == self.second.model_hash

    @property
    def has_same_start(self) -> bool:
        """Also true of copies of one person's labels, and of a copy beside its original."""
        first, second = ({side.name, side.based_on} - {None} for side in (self.first, self.second))
        return self.has_same_model or not first.isdisjoint(second)

    def events(self, names: Mapping[str, str] | None = None) -> tuple[list[Event], list[Event]]:
        """Each side's that touch the shared spans. With `names`, only those of its labels, and renamed by it."""
        first, second = self._events
        if names is None:
            return first, second
        first, second = (
            [replace(event, label=names[event.label]) for event in side if event.label in names]
            for side in (first, second)
        )
        return first, second

    def pairs(self, names: Mapping[str, str] | None = None) -> list[Pair]:
        """In time order. A pair at the edge of a shared span stays whole, if either event has its middle inside."""
        pairs = paired(*self.events(names), self.iou)
        inside = (pair for pair in pairs if any(holds(self.spans, e.middle_frame) for e in filter(None, pair)))
        return sorted(inside, key=_span)

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        """In time order."""
        return [
            Disagreement(tuple(a for a, _ in pairs if a), tuple(b for _, b in pairs if b))
            for pairs in self._places
            if not all(map(is_hit, pairs))
        ]

    def agreed(self, choices: Mapping[Disagreement, Choice], clock: Clock) -> LabelSet:
        """What both saw, with its edges halfway between theirs, and what was chosen. The rest stays unreviewed."""
        hits = [pair for pairs in self._places if all(map(is_hit, pairs)) for pair in pairs]
        events = [_halfway(first, second, clock) for first, second in hits if first and second]
        events += [event for one in self.disagreements if one in choices for event in one.kept(choices[one])]
        reviewed = subtracted(self.spans, (one.span for one in self.disagreements if one not in choices), FRAMES)
        coders = [side.coder or side.name for side in (self.first, self.second)]
        by_people = (replace(event, confidence=1.0, final_s=None) for event in events)
        decisions = [
            remark for one in self.disagreements if one in choices for remark in self._remarks(one, choices[one])
        ]
        late = {late.label for side in (self.first, self.second) for late in side.fully_reviewed().late}
        return replace(
            agreed_set(coders, self.classes, by_people, reviewed),
            model_hash=self.first.model_hash if self.has_same_model else None,
            holes=subtracted([(1, self.frame_count)], reviewed, FRAMES),
            decisions=tuple(dict.fromkeys(decisions)),
            late=tuple(LateClass(label, reviewed) for label in sorted(late)),  # So the model still fills the holes.
        )

    def choices_in(self, agreed: LabelSet) -> dict[Disagreement, Choice]:
        """Those that an agreed set was made with, so that settling can go on. A changed event is unsettled again."""
        made = set(agreed.decisions)
        return {
            one: choice
            for one in self.disagreements
            for choice in Choice
            if made.issuperset(self._remarks(one, choice))
        }

    def _remarks(self, disagreement: Disagreement, choice: Choice) -> list[Remark]:
        view = {Choice.FIRST: self.first.name, Choice.SECOND: self.second.name}.get(choice, choice.value)
        return [Remark(*place_of(event), view) for event in disagreement.kept(Choice.BOTH)]

    @cached_property
    def _events(self) -> tuple[list[Event], list[Event]]:
        first, second = (
            sorted((event for event in side.events if overlaps(self.spans, *_span([event]))), key=_order)
            for side in (self.first, self.second)
        )
        return first, second

    @cached_property
    def _places(self) -> list[list[Pair]]:
        """Pairs that must be settled together, or one gesture could end up in the agreed set twice."""
        pairs = self.pairs()
        places = DisjointSet(range(len(pairs)))
        for index, pair in enumerate(pairs):
            for later in range(index + 1, len(pairs)):
                other = pairs[later]
                if _span(other)[0] > _span(pair)[1]:
                    break
                if not (is_hit(pair) and is_hit(other)) and (_clash(pair[0], other[1]) or _clash(pair[1], other[0])):
                    places.merge(index, later)
        return [[pairs[index] for index in place] for place in sorted(map(sorted, places.subsets()))]


def is_hit(pair: Pair) -> bool:
    first, second = pair
    return first is not None and second is not None and first.label == second.label


def _clash(a: Event | None, b: Event | None) -> bool:
    return bool(a and b and a.label == b.label and a.start_frame <= b.end_frame and b.start_frame <= a.end_frame)


def _span(events: Iterable[Event | None]) -> FrameSpan:
    present = list(filter(None, events))
    return min(event.start_frame for event in present), max(event.end_frame for event in present)


def _order(event: Event) -> tuple[int, int, str]:
    return event.start_frame, event.end_frame, event.label


def _halfway(first: Event, second: Event, clock: Clock) -> Event:
    start, end = (first.start_frame + second.start_frame) // 2, (first.end_frame + second.end_frame) // 2
    return Event(first.label, start, end, clock.time_at(start), clock.time_at(end))
