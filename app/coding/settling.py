"""Going through two coders' disagreements. Each decision is saved at once in the agreed set."""

from dataclasses import replace

from app.coding.review import Review
from models.evaluation.comparison import Choice, Comparison, Disagreement
from recorder.data.labels import AGREED, LabelSet, in_time_order, place_of
from recorder.data.spans import FRAMES, holds, merged
from recorder.errors import InputError


class Settling:
    """Only looking saves nothing, since an agreed set takes the place of every other in counts and exports."""

    def __init__(self, review: Review, first: str, second: str) -> None:
        review.require_sighted()
        if first == second or not {first, second} <= review.label_sets.keys() - {AGREED}:
            raise InputError("Choose two different coders of this recording.")
        self._review = review
        self.names = (first, second)
        self.comparison = self._compared()
        if not self.comparison.spans:
            raise InputError(f"There is no stretch that both {first} and {second} have reviewed.")
        self.choices: dict[Disagreement, Choice] = {}
        self._saved: object = None
        self.refresh()

    @property
    def disagreements(self) -> list[Disagreement]:
        return self.comparison.disagreements

    @property
    def agreed(self) -> LabelSet | None:
        return self._review.label_sets.get(AGREED)

    def refresh(self) -> bool:
        """Take in decisions, undoing and other windows' edits. Returns whether there were any."""
        if self._saved is self._review.edits.saved:
            return False
        self._saved = self._review.edits.saved
        if set(self.names) <= self._review.label_sets.keys() and (comparison := self._compared()) != self.comparison:
            self.comparison = comparison
        self.choices = self.comparison.choices_in(self.agreed) if self.agreed else {}
        return True

    def next_open(self, after: int) -> int | None:
        """The index of the next unsettled disagreement, going round."""
        count = len(self.disagreements)
        indexes = ((after + step) % count for step in range(1, count + 1))
        return next((index for index in indexes if self.disagreements[index] not in self.choices), None)

    def start_afresh(self) -> None:
        """With only what both saw."""
        self._begin(overwrite=True)
        self.refresh()

    def save(self, decided: Disagreement | None = None, choice: Choice = Choice.NEITHER) -> None:
        """Add a decision, and whatever both have seen that the agreed set lacks. Corrections made to it are kept."""
        clock = self._review.frames.clock
        if self.agreed is None:
            self._review.edits.refresh()  # Another window may have begun it.
        self.refresh()
        if self.agreed is None:
            self._begin(overwrite=False)
        stored = self.agreed
        assert stored is not None
        wanted = self.comparison.agreed(self.choices | ({decided: choice} if decided else {}), clock)
        if set(stored.coder.split(", ")) != set(wanted.coder.split(", ")):
            raise InputError(f"The agreed labels were settled by {stored.coder}. Start afresh to replace them.")
        self._review.edits.settle(stored, _brought_in_line(stored, wanted, decided))

    def _begin(self, *, overwrite: bool) -> None:
        edits = self._review.edits
        edits.store(self.comparison.agreed({}, self._review.frames.clock), overwrite=overwrite)
        for name in self.names:  # Whichever of them is at the keyboard, settling is done in view of both.
            edits.lift_blinding(name)

    def _compared(self) -> Comparison:
        first, second = (self._review.label_sets[name] for name in self.names)
        return Comparison(first, second, self._review.frames.clock.last_number)


def _brought_in_line(stored: LabelSet, wanted: LabelSet, decided: Disagreement | None) -> LabelSet:
    """`stored` stands wherever it is reviewed, apart from the events now decided."""
    disputed = {place_of(event) for event in decided.kept(Choice.BOTH)} if decided else set()
    events = [
        event
        for labels, is_from_wanted in ((stored, False), (wanted, True))
        for event in labels.events
        if is_from_wanted == (place_of(event) in disputed or not holds(stored.reviewed, event.middle_frame))
    ]
    decisions = [remark for remark in stored.decisions if remark[:3] not in disputed]
    decisions += [remark for remark in wanted.decisions if remark[:3] in disputed]
    reviewed = merged((*stored.reviewed, *wanted.reviewed), FRAMES)
    return replace(stored, events=in_time_order(events), reviewed=reviewed, decisions=tuple(decisions))
