"""Two editors, random edits, undo and reopening, against a plain record of what each was told had been saved."""

import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from app.coding.edits import Edits
from recorder.data.details import Marker
from recorder.formats.finding import find_one_recording
from recorder.session.transaction import ConflictError
from tests.app.sessions import by_model, idle_frames, save, spread

EVENTS, NEW_EVENTS = spread(4, 0, 10), spread(3, 0, 10, "rub_eyes")
editors, choices = st.integers(0, 1), st.integers(0, 20)


class TwoEditors(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.path = save(self.folder / "a.smglive", idle_frames(10), by_model(EVENTS, "aaaa"))
        self.things = Counter([*EVENTS, ("notes", "")])  # Events, markers, the notes and reviewed spans.
        self.editors, self.past, self.future = {}, {}, {}
        for who in (0, 1):
            self.reopen(who)

    def attempt(self, who, edit, removed, added):
        """An edit must go through exactly when what it removes is still there."""
        removed, added = Counter(filter(None, removed)), Counter(filter(None, added))
        is_possible = removed <= self.things
        with suppress(ConflictError):
            edit(self.editors[who])
            assert is_possible
            self.things += added
            self.things -= removed
            return [(removed, added)]
        assert not is_possible
        return []

    def make(self, who, *edit):
        if done := self.attempt(who, *edit):
            self.past[who] += done
            self.future[who] = []

    def seen_events(self, who):
        label_sets = self.editors[who].saved.label_sets
        return label_sets.get("corrected", label_sets["live"]).events

    @rule(who=editors)
    def reopen(self, who):
        self.editors[who], self.past[who], self.future[who] = Edits(find_one_recording(self.path), self.folder), [], []

    @rule(who=editors, choice=choices, new=st.sampled_from(NEW_EVENTS), keeps=st.booleans(), adds=st.booleans())
    def exchange(self, who, choice, new, keeps, adds):
        events = self.seen_events(who)
        old = None if keeps or not events else events[choice % len(events)]
        new = new if adds or not old else None
        frames = {frame for event in (old, new) if event for frame in range(event.start_frame, event.end_frame + 1)}
        self.make(who, lambda edits: edits.exchange("live", old, new), [old], [new, frozenset(frames)])

    @rule(who=editors, first=st.integers(1, 40))
    def review(self, who, first):
        frames = frozenset(range(first, first + 10))
        self.make(who, lambda edits: edits.mark_reviewed("live", (first, first + 9), True), [], [frames])

    @rule(who=editors, time_s=st.integers(0, 3))
    def mark(self, who, time_s):
        seen, marker = self.editors[who].saved.details, Marker(time_s, "bell")
        self.make(who, lambda edits: edits.describe(seen, replace(seen, markers=(*seen.markers, marker))), [], [marker])

    @rule(who=editors)
    def note(self, who):
        seen = self.editors[who].saved.details
        wanted = replace(seen, notes=f"{seen.notes} {who}")
        if ("notes", wanted.notes) not in self.things:
            self.make(who, lambda e: e.describe(seen, wanted), [("notes", seen.notes)], [("notes", wanted.notes)])

    @rule(who=editors, is_undo=st.booleans())
    def undo_or_redo(self, who, is_undo):
        source, target = (self.past[who], self.future[who])[:: 1 if is_undo else -1]
        assert (self.editors[who].can_undo if is_undo else self.editors[who].can_redo) == bool(source)
        if source:
            removed, added = source.pop()
            target += self.attempt(who, Edits.undo if is_undo else Edits.redo, added.elements(), removed.elements())

    @invariant()
    def the_file_holds_all_that_was_acknowledged(self):
        session = find_one_recording(self.path)
        labels, details = session.counted_labels(), session.details()
        spans = [thing for thing in self.things if isinstance(thing, frozenset)]
        others = Counter({thing: count for thing, count in self.things.items() if thing not in spans})
        assert Counter([*labels.events, *details.markers, ("notes", details.notes)]) == others
        assert {frame for first, last in labels.reviewed for frame in range(first, last + 1)} == set().union(*spans)

    def teardown(self):
        shutil.rmtree(self.folder)


TestTwoEditors = TwoEditors.TestCase
TestTwoEditors.settings = settings(max_examples=25, stateful_step_count=30)
