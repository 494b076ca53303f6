import numpy as np
import pytest

from decoder.events import Event
from decoder.scoring import Score, cohen_kappa, confusions, frame_classes, match, pooled_score


def events(*spans):
    return [Event(label, start, end, 0, 0) for label, start, end in spans]


def test_overlap_must_be_above_the_threshold():
    labelled = events(("a", 1, 10))
    assert match(events(("a", 1, 3)), labelled) == []
    assert match(events(("a", 1, 4)), labelled) == [(0, 0)]
    assert match(events(("b", 1, 10)), labelled) == []


def test_matching_is_one_to_one_and_prefers_the_better_overlap():
    assert match(events(("a", 1, 20)), events(("a", 1, 8), ("a", 9, 20))) == [(0, 1)]
    assert match(events(("a", 1, 8), ("a", 9, 20)), events(("a", 1, 20))) == [(1, 0)]


def test_scores_are_pooled_and_not_averaged():
    first = events(("a", 1, 10)), events(("a", 1, 10))
    second = (
        events(("a", 1, 10), ("b", 50, 60), ("b", 70, 80)),
        events(("a", 2, 11), ("a", 20, 30), ("a", 50, 60), ("b", 90, 99)),
    )
    score = pooled_score([first, second])
    assert score == Score(2, 4, 5)
    assert (score.precision, score.recall, score.f1) == pytest.approx((1 / 2, 2 / 5, 4 / 9))
    assert confusions(*second) == {("a", "a"): 1, ("a", "b"): 1, ("a", None): 1, ("b", None): 1, (None, "b"): 1}


def test_nothing_against_nothing_scores_zero():
    assert pooled_score([([], [])]).f1 == 0


def test_kappa_of_a_worked_table():
    # 20 yes-yes, 5 yes-no, 10 no-yes, 15 no-no: agreement 0.7 against 0.5 by chance.
    first, second = frame_classes(events(("a", 1, 25)), ["a"], 50), frame_classes(events(("a", 6, 35)), ["a"], 50)
    assert cohen_kappa(first, second) == pytest.approx(0.4)
    assert cohen_kappa(np.zeros(5, int), np.zeros(5, int)) is None
