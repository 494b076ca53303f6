from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder.aed import aed_log_emissions
from decoder.gestures import DecoderSettings, GestureDecoder, transitions_for
from decoder.hmm import Hmm, state_path

PLAIN = DecoderSettings(rest_power=1.0, attention_weight=0.0, shortest_frames=14, lag_frames=12)
HMM = Hmm.counted(2, [state_path([(0, 20, 50), (0, 50, 80), (1, 100, 130)], 200, 2)])


def posteriors_for(gestures, frame_count):
    return (np.eye(11)[state_path(gestures, frame_count, 2)] * 0.989 + 0.001).astype(np.float32)


def detect(posteriors, settings=PLAIN, cuts=(), **options):
    decoder = GestureDecoder(transitions_for(HMM, settings), settings, **options)
    return [
        found for block in np.split(posteriors, sorted(cuts)) for found in decoder.push(block)[1]
    ] + decoder.finish()


def test_aed_equals_a_hand_worked_example():
    # W ⊙ W = (0.25, 0.09), whose softmax is (0.539915, 0.460085).
    # 0.5 · (1 − 0.539915) = 0.230043;  0.3 · (1 − 0.460085) = 0.161974;  0.2² = 0.04
    out = np.empty((1, 3))
    aed_log_emissions(np.array([[0.5, 0.3, 0.2]], np.float32), 2.0, -1.0, out)
    assert np.exp(out[0]) == pytest.approx([0.230043, 0.161974, 0.04], abs=1e-6)


def test_aed_stays_finite_when_mu_is_extreme():
    out = np.empty((1, 3))
    aed_log_emissions(np.array([[1, 0, 0]], np.float32), 2.1, -2.5, out)
    assert np.isfinite(out).all()


def test_targets_are_five_equal_parts():
    assert state_path([(1, 1, 11)], 12, 2).tolist() == [10, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9, 10]


def test_a_restart_is_a_new_event_and_a_short_one_is_dropped():
    found = detect(posteriors_for([(0, 20, 50), (0, 50, 80), (1, 100, 113), (1, 150, 164), (0, 180, 200)], 200))
    assert [event[:3] for event in found] == [(0, 20, 50), (0, 50, 80), (1, 150, 164), (0, 180, 200)]
    assert [event.decided for event in found] == [49 + 12, 79 + 12, 163 + 12, 199]
    assert found[0].confidence == pytest.approx(0.994)


def test_the_provisional_class_comes_with_its_frame():
    classes, detections = GestureDecoder(transitions_for(HMM, PLAIN), PLAIN).push(
        posteriors_for([(1, 20, 60)], 60)[:25]
    )
    assert classes.tolist() == [2] * 20 + [1] * 5
    assert detections == []


def test_a_gesture_is_judged_whole_although_its_start_looked_like_another():
    posteriors = posteriors_for([(1, 20, 120)], 160)
    posteriors[20:40, [0, 5]] = 0.6, 0.39
    assert [event[:3] for event in detect(posteriors)] == [(1, 20, 120)]


def test_a_short_history_that_wraps_gives_the_same_events():
    posteriors = posteriors_for([(start // 100 % 2, start, start + 40) for start in range(30, 2000, 100)], 2100)
    assert len(detect(posteriors)) == 20
    assert detect(posteriors, history_frames=97) == detect(posteriors)


@given(st.integers(0, 1000), st.lists(st.integers(0, 400), max_size=20), st.booleans())
def test_final_events_never_overlap_or_depend_on_blocks(seed, cuts, use_hmm):
    logits = np.random.default_rng(seed).normal(0, 4, (50, 11)).repeat(8, axis=0)
    posteriors = (np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)).astype(np.float32)
    settings = replace(PLAIN, lag_frames=3, shortest_frames=5, use_hmm=use_hmm)
    found = detect(posteriors, settings)
    assert found == detect(posteriors, settings, cuts)
    edges = [edge for event in found for edge in (event.start, event.stop)]
    assert edges
    assert edges == sorted(edges)


def test_confidence_can_be_that_of_a_group():
    posteriors = posteriors_for([(0, 20, 50)], 80)
    posteriors[20:50, :10] = np.tile(posteriors[20:50, :5], 2) * np.repeat([0.7, 0.3], 5)
    (own,), (shared,) = detect(posteriors), detect(posteriors, counts_for=np.ones((2, 2), bool))
    assert (own.confidence, shared.confidence) == pytest.approx((0.7 * 0.994, 0.994))


def test_class_shares_change_only_how_often_each_class_begins():
    hmm = Hmm.counted(2, [state_path([(0, 10, 20), (1, 30, 40)], 50, 2)] * 10)
    changed = set(hmm.with_class_shares([9, 1]).transition_counts) - set(hmm.transition_counts)
    assert changed == {(10, 0, 18), (10, 5, 2)}
