from dataclasses import replace

import numpy as np
import pytest

from benchmarks.stress import simulated_scores
from decoder.events import Event
from models.measures.counts import Tally
from models.measures.coverage import Coverage, SeenTime
from models.measures.observed import Observed
from models.stress.estimate import Estimator, Reference, State
from models.stress.rate_model import Count, rate_interval, ses_probability
from models.stress.trace import StressTrace
from recorder.data.clock import Clock
from recorder.data.details import Phase
from recorder.data.frames import NOBODY, one_person_frames
from recorder.data.labels.classes import SMG_CLASSES, GestureClass
from recorder.data.skeleton import JOINT_COUNT
from recorder.tracking.track import track_of

ALWAYS = SeenTime([0], [10**6])
SEEN, AT_A_DESK = Coverage(ALWAYS, ALWAYS), Coverage(ALWAYS, SeenTime())
ESTIMATOR = Estimator(SMG_CLASSES)


def steady(per_minute, start_s, end_s, label="touch_face"):
    return [
        Event(label, 1, 1, time_s, time_s + 1) for time_s in np.arange(start_s + 0.5, end_s, 60 / per_minute).tolist()
    ]


def mixed(*lists):
    return sorted((event for events in lists for event in events), key=lambda event: event.start_s)


def trace(events, seconds, phases=(), absent=(0, 0)):
    frames = one_person_frames(np.ones((seconds * 10 + 2, JOINT_COUNT, 3)), 10)
    frames["followed"][(absent[0] <= frames["time_s"]) & (frames["time_s"] < absent[1])] = NOBODY
    frames["tracking_ids"][frames["followed"] == NOBODY] = 0
    return [
        reading.estimate
        for reading in StressTrace(ESTIMATOR, Observed(Clock(10)), phases).push(track_of(frames), events)
    ]


@pytest.mark.parametrize(
    ("minutes", "baseline", "least_accuracy"), [(6, 0, 0.56), (6, 6, 0.65), (70 / 60, 0, 0.5), (70 / 60, 6, 0.5)]
)
def test_simulated_people_get_calibrated_answers(minutes, baseline, least_accuracy):
    scores = simulated_scores(minutes, baseline)
    assert scores["worst_calibration_error"] <= 0.05
    assert scores["forced_accuracy"] >= least_accuracy


@pytest.mark.parametrize("baseline", [None, Count(0, 6), Count(24, 6), Count(5000, 600)])
@pytest.mark.parametrize("minutes", [1, 6, 600])
def test_few_gestures_lean_to_nes_and_many_to_ses_however_extreme(baseline, minutes):
    probabilities = np.array([ses_probability(Count(round(rate * minutes), minutes), baseline) for rate in range(200)])
    leans_ses = probabilities > 0.5
    assert leans_ses.tolist() == sorted(leans_ses)
    assert probabilities[0] < 0.5 < probabilities[-1]


def test_the_interval_is_wider_than_poissons():
    low, high = rate_interval(Count(10, 2))
    assert 1.5 < low < 4.795 / 2
    assert 18.39 / 2 < high < 11


def test_a_baseline_makes_the_same_count_mean_opposite_things():
    calm, fidgety = (mixed(steady(rate, 0, 360), steady(8, 360, 720)) for rate in (4, 9))
    first, second = (ESTIMATOR.estimate(events, SEEN, (360, 720), [(0, 360)]) for events in (calm, fidgety))
    assert first.state == State.SES
    assert second.state == State.NES
    assert first.compared_with == Reference.PERSON
    assert first.gestures_per_min == 8
    assert first.observed_s == 360
    assert first.warning == ""
    assert ESTIMATOR.estimate(calm, SEEN, (360, 720), []).compared_with == Reference.GROUP


def test_a_baseline_may_come_after_the_phase_or_from_another_recording():
    expected = ESTIMATOR.estimate(mixed(steady(4, 0, 360), steady(8, 360, 720)), SEEN, (360, 720), [(0, 360)])
    assert ESTIMATOR.estimate(mixed(steady(8, 0, 360), steady(4, 360, 720)), SEEN, (0, 360), [(360, 720)]) == expected
    assert (
        Estimator(SMG_CLASSES, Tally.uncropped(24, 0, 360, 360)).estimate(steady(8, 0, 360), SEEN, (0, 360), [])
        == expected
    )


def test_undecided_comes_with_its_reason():
    events = steady(5, 0, 400)
    assert ESTIMATOR.estimate(events, SEEN, (0, 29), []).reason == "under 30 s observed"
    assert ESTIMATOR.estimate(events, SEEN, (0, 360), []).reason == "the gestures fit both states"
    assert ESTIMATOR.estimate(events, SEEN, (0, 60), [(0, 60)]).reason == "this is the baseline"
    assert "too short" in ESTIMATOR.estimate(events, SEEN, (60, 400), [(0, 60)]).warning


def test_other_classes_need_a_baseline():
    estimator, events = (
        Estimator((GestureClass(1, "nod", "Nod"),)),
        mixed(steady(3, 0, 360, "nod"), steady(9, 360, 720, "nod")),
    )
    assert estimator.estimate(events, SEEN, (360, 720), []).reason == "these gesture classes need a baseline"
    assert estimator.estimate(events, SEEN, (360, 720), [(0, 360)]).state == State.SES


def test_illustrative_gestures_do_not_count():
    events = steady(3, 0, 360)
    talking = mixed(events, steady(20, 0, 360, "illustrative"))
    assert ESTIMATOR.estimate(talking, SEEN, (0, 360), []) == ESTIMATOR.estimate(events, SEEN, (0, 360), [])


def test_hidden_legs_leave_both_the_count_and_the_expected_rate():
    upper, legs = steady(4, 0, 720), steady(4, 0, 360, "move_legs")
    at_a_desk = ESTIMATOR.estimate(mixed(upper, legs), AT_A_DESK, (0, 360), [])
    assert at_a_desk.gestures_per_min == 4
    assert at_a_desk.p_ses == pytest.approx(ses_probability(Count(24, 6 * 1373 / 2576)), abs=1e-4)
    # Sitting down after a standing baseline must not look like calming down.
    sits_down = ESTIMATOR.estimate(mixed(upper, legs), Coverage(ALWAYS, SeenTime([0], [360])), (360, 720), [(0, 360)])
    assert sits_down == ESTIMATOR.estimate(upper, AT_A_DESK, (360, 720), [(0, 360)])


def test_a_baseline_too_short_to_use_does_not_take_the_legs_away():
    events, coverage = steady(10, 5, 365, "move_legs"), Coverage(ALWAYS, SeenTime([5], [365]))
    estimate = ESTIMATOR.estimate(events, coverage, (5, 365), [(0, 5)])
    assert estimate.gestures_per_min == 10
    assert estimate.p_ses > 0.5
    assert estimate.p_ses == ESTIMATOR.estimate(events, coverage, (5, 365), []).p_ses


def test_an_empty_room_is_undecided_and_never_drifts_to_nes():
    estimates = trace(
        mixed(steady(5, 0, 360), steady(30, 360, 390)), 600, [Phase("baseline", 0, 360)], absent=(425, 700)
    )
    assert estimates[420].state == State.SES
    assert {(estimate.state, estimate.reason) for estimate in estimates[426:]} == {(State.UNDECIDED, "nobody in view")}


def test_the_running_trace_uses_nothing_later_than_its_moment():
    events = [replace(event, final_s=event.end_s + 0.8) for event in steady(10, 0, 300)]
    whole = trace(events, 300, [Phase("Baseline", 20, 140)])
    assert whole[:139] == trace([event for event in events if event.final_s <= 139], 139)
    assert whole[138].compared_with == Reference.GROUP
    assert whole[139].compared_with == Reference.PERSON
    assert whole[1].gestures_per_min == 0
    assert whole[2].gestures_per_min == 20


def test_a_reading_does_not_know_that_a_later_frame_will_bridge_a_gap():
    estimates = trace([], 6, absent=(4.85, 5.15))
    assert [estimate.observed_s for estimate in estimates[4:]] == pytest.approx([4.8, 6])
