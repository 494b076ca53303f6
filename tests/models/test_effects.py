import numpy as np
import pytest
from scipy import stats

from benchmarks.report import GOOD, INVENTING, correction, plain_coverage
from models.evaluation.effects import CodedSample, TooFewError, corrected_ratio, difference, holm, rate_ratio

COUNTS = np.array([[2, 5], [10, 18], [4, 9], [7, 12], [1, 4], [6, 12]], float)  # 30 and 60.
MINUTE = np.full((6, 2), 60.0)


def test_the_ratio_is_of_rates_and_not_of_counts():
    contrast = rate_ratio(COUNTS, MINUTE * [1, 4])
    assert contrast.a == pytest.approx(5)
    assert contrast.value == pytest.approx(0.5)


def test_a_restless_person_seen_for_longer_on_one_side_makes_no_effect():
    seconds = MINUTE.copy()
    seconds[0, 1] = 600
    counts = np.array([[40], [2], [3], [1], [2], [4]]) * seconds / 60
    assert rate_ratio(counts, seconds).value == pytest.approx(1)


def test_people_who_all_give_one_ratio_do_not_make_it_certain():
    assert rate_ratio(np.tile([1.0, 2.0], (6, 1)), MINUTE).low < 1.1


@pytest.mark.parametrize(
    ("counts", "problem"),
    [
        (COUNTS[:4], "5 people"),
        (COUNTS * [0, 1], "5 gestures"),
        (COUNTS * [[1], [1], [0], [0], [0], [0]], "made by fewer than 3"),
        (np.array([[900, 1], [1, 900], [1, 1], [0, 0], [0, 0]], float), "too uncertain"),
    ],
)
def test_too_little_gives_no_ratio(counts, problem):
    with pytest.raises(TooFewError, match=problem):
        rate_ratio(counts, MINUTE[: len(counts)])


@pytest.mark.parametrize("found", [(1, 3), (0.5, 1), (0, 0)], ids=["invents", "misses", "blind"])
def test_the_correction_undoes_what_the_sample_shows(found):
    sample = CodedSample(MINUTE, COUNTS, COUNTS * found)
    contrast = corrected_ratio(5 * COUNTS * found, 5 * MINUTE, sample)
    assert contrast.a == pytest.approx(5)
    assert contrast.b == pytest.approx(10)


def test_differences_are_t_tests():
    shares = COUNTS / 20
    assert difference(shares).p == pytest.approx(stats.ttest_rel(*shares.T).pvalue)
    apart = np.concatenate([shares * [1, np.nan], shares * [np.nan, 1]])
    assert difference(apart).p == pytest.approx(stats.ttest_ind(*shares.T, equal_var=False).pvalue)


def test_holm_keeps_the_order_and_never_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize(("people", "ratio", "paired"), [(10, 1.0, True), (40, 1.5, True), (40, 1.5, False)])
def test_intervals_cover_the_truth(people, ratio, paired):
    assert 0.93 <= plain_coverage(1000, people, ratio, seed=1, paired=paired)["covers"] <= 0.97


def test_the_correction_holds_where_the_model_invents_on_one_side():
    scores = correction(400, 20, 1.0, INVENTING, seed=1)
    assert scores["covers"] >= 0.93
    assert scores["plain_covers"] < 0.5


def test_a_good_model_narrows_the_interval():
    assert correction(100, 20, 1.5, GOOD, seed=1)["width_vs_coded_alone"] <= 0.8
