from dataclasses import replace
from html.parser import HTMLParser

from app.tasks.batch import Batch
from app.tasks.evaluation.model_check import ClassOutcomes, ModelCheck, check_model, tallies
from app.tasks.evaluation.model_check_page import write_check_page
from decoder.events import Event
from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.labels.label_set import LabelSet

SHOWN = tuple(gesture for gesture in SMG_CLASSES if gesture.label in ("touch_face", "fold_arms"))


def events(**starts):
    return tuple(Event(label, first, first + 9, 0, 0) for label, firsts in starts.items() for first in firsts)


def test_each_gesture_is_found_confused_or_missed():
    labels = LabelSet("", SHOWN, events(touch_face=(10, 30, 50), fold_arms=(70,)), reviewed=((1, 200),))
    found = events(touch_face=(11, 100, 300), touch_hair=(30,), move_legs=(70, 120))
    assert tallies([(labels, found)], SMG_CLASSES, {c.label: c.label for c in SMG_CLASSES}) == [
        ClassOutcomes("fold_arms", 0, {"move_legs": 1}, 0, 0, True),
        ClassOutcomes("touch_face", 1, {"touch_hair": 1}, 1, 1, True),
    ]
    by_group = tallies([(labels, found)], SMG_CLASSES, {c.label: c.group for c in SMG_CLASSES})
    assert by_group[1] == ClassOutcomes("hand_to_head", 2, {}, 1, 1, True)


def test_a_detection_that_runs_on_past_the_reviewed_frames_is_no_miss():
    labels = LabelSet("", SHOWN, events(fold_arms=(10,)), reviewed=((1, 19),))
    (tally,) = tallies([(labels, [Event("fold_arms", 11, 33, 0, 0)])], SHOWN, {c.label: c.name for c in SHOWN})
    assert tally.found == 1
    assert tally.missed == 0


def test_a_model_is_checked_on_an_archive(sample, model):
    check = check_model(Batch(), [sample], model)
    assert check.people == 1
    assert sum(tally.shown for tally in check.groups) == 4
    assert check.cautions == []
    assert next(tally for tally in check.groups if tally.name == "Hand to head").found == 1


def test_users_text_in_the_page_stays_text(tmp_path):
    def parsed(text):
        tally = ClassOutcomes(text, 1, {text: 2}, 0, 0, True)
        check = ModelCheck(text, "ab", 1, 1, 1, [tally], [replace(tally, is_known=False)], [text])
        write_check_page(tmp_path / "check.html", check)
        parser, tags, words = HTMLParser(), [], []
        parser.handle_starttag = lambda *tag: tags.append(tag)
        parser.handle_data = words.append
        parser.feed((tmp_path / "check.html").read_text("utf-8"))
        return tags, "".join(words).count(text)

    assert parsed('</title><img src="x">&amp;é') == parsed("Harmless")
