import numpy as np
import pytest
from hmmlearn import _hmmc
from hypothesis import given
from hypothesis import strategies as st

from decoder.hmm import Hmm
from decoder.viterbi import Viterbi, arranged


def decode(log_start, log_transitions, log_emissions):
    count = len(log_emissions)
    viterbi = Viterbi(arranged(log_start, log_transitions), count)
    assert viterbi.advance(log_emissions, count, np.empty(count, np.int16)) == (count, -1)
    return viterbi.path(0, count).tolist()


def test_the_textbook_fever_example():
    emissions = np.array([[0.5, 0.1], [0.4, 0.3], [0.1, 0.6]])  # Normal, cold, dizzy; healthy or fever.
    assert decode(np.log([0.6, 0.4]), np.log([[0.7, 0.3], [0.4, 0.6]]), np.log(emissions)) == [0, 0, 1]


@given(st.integers(0, 10**6), st.integers(1, 90), st.sampled_from([0.0, 0.5, 0.9]), st.sampled_from([0.3, 3.0, 30.0]))
def test_unlimited_lag_equals_hmmlearn(seed, states, forbidden_share, sharpness):
    random = np.random.default_rng(seed)
    transitions = random.exponential(size=(states, states)) ** 3 * (random.random((states, states)) >= forbidden_share)
    transitions[np.arange(states), random.integers(states, size=states)] += 0.1
    transitions /= transitions.sum(axis=1, keepdims=True)
    start, emissions = random.dirichlet(np.ones(states)), sharpness * random.normal(size=(200, states))
    with np.errstate(divide="ignore"):
        path = decode(np.log(start), np.log(transitions), emissions)
    assert path == _hmmc.viterbi(start, transitions, emissions)[1].tolist()
    assert transitions[path[:-1], path[1:]].all()


@pytest.mark.parametrize("sharpness", [1, 10, 50])
def test_the_gesture_topology_equals_hmmlearn(model, sharpness):
    hmm = model.card.hmm
    emissions = sharpness * np.random.default_rng(0).normal(size=(2000, hmm.state_count))
    expected = _hmmc.viterbi(np.exp(hmm.log_start()), np.exp(hmm.log_transitions()), emissions)[1]
    assert decode(hmm.log_start(), hmm.log_transitions(), emissions) == expected.tolist()


def test_scores_do_not_drift_over_a_day():
    """Summed, these scores would reach 10^15, where a difference of a thousandth is lost."""
    viterbi = Viterbi(arranged(np.zeros(2), np.zeros((2, 2))), 16)
    hour = np.tile([[-4e8, -4e8 - 1e-3], [-4e8 - 1e-3, -4e8]], (50_400, 1))
    newest = np.empty(len(hour), np.int16)
    for _ in range(24):
        viterbi.advance(hour, 10**9, newest)
    assert newest[-4:].tolist() == [0, 1, 0, 1]


def test_transitions_are_counted_and_forbidden_ones_stay_impossible():
    probabilities = np.exp(Hmm.counted(2, [np.array([10, 10, 10, 0, 0, 0, 1, 2, 3, 4, 10])]).log_transitions())
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities[0, :2] == pytest.approx([3 / 5, 2 / 5])  # Two stays and one step, plus one each.
    assert probabilities[10, [10, 0, 5]] == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    assert probabilities[0, 10] == probabilities[2, 1] == probabilities[1, 3] == probabilities[10, 4] == 0
    assert min(probabilities[2, 10], probabilities[10, 2], probabilities[3, 7], probabilities[4, 0]) > 0
