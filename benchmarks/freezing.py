"""The fit of the estimate `freezing` and its scores, on the Trier data (Richer et al., 2024) and simulated people."""

import csv
from collections import Counter

import numpy as np

from models.measures.movement import Movement, StillTime
from models.simulation.body import Body
from models.simulation.filming.camera import CHEST_UP, WAIST_UP, SimulatedCamera
from models.simulation.filming.figure import figure_of
from models.simulation.puppet import CONTACT
from models.simulation.scenes import swaying_puppet
from models.simulation.sensor import SimulatedKinect
from models.stress.estimate import State, state_of
from models.stress.freezing import EFFECTS, FreezingEstimator, StillnessChange, log_odds, ses_probability
from recorder.data.frames import one_person_frames
from recorder.tracking.camera_frames import camera_frames
from recorder.tracking.track import track_of

FPS = 30
SENSORS = {"kinect": None, "camera": WAIST_UP, "camera_without_arms": CHEST_UP}
_TRIER_PHASE_S = 300.0  # Or longer, which gives the same estimate.
_BINS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)


def trier_shares(data, study, part):
    """Return `shares[person, (control, stress)]`."""
    with (data / "trier" / "stillness.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["study"] == study]
    shares = {(row["person"], row["condition"]): float(row[part]) for row in rows}
    people = dict.fromkeys(row["person"] for row in rows)
    return np.array([(shares[person, "control"], shares[person, "stress"]) for person in people])


def fit(shares):
    changes = [log_odds(stress) - log_odds(control) for control, stress in shares]
    return StillnessChange(float(np.mean(changes)), float(np.std(changes, ddof=1)))


def scores(shares, effects):
    """Score each person by their own effect. Each condition is estimated with the other as its baseline."""
    times = [[StillTime(share * _TRIER_PHASE_S, _TRIER_PHASE_S) for share in own] for own in shares]
    stress, control = np.transpose(
        [
            (ses_probability(effect, stressed, calm), ses_probability(effect, calm, stressed))
            for effect, (calm, stressed) in zip(effects, times, strict=True)
        ]
    )
    # The probability that the pair is the right way round, given that one of the two is stressed.
    right = stress * (1 - control) / (stress * (1 - control) + control * (1 - stress))
    sureness, is_right = np.maximum(right, 1 - right), right > 0.5
    p_ses, is_ses = np.r_[stress, control], np.arange(2 * len(stress)) < len(stress)
    return {
        "people": len(shares),
        "picked_right": int(is_right.sum()),
        "expected_right": float(sureness.sum()),
        "brier_of_the_pick": float(np.mean((1 - right) ** 2)),
        "calibration_of_the_pick": _calibration(sureness, is_right, (0.5, 0.7, 0.9, 1.0)),
        "stress_against_control": _states(map(state_of, stress)),
        "control_against_stress": _states(map(state_of, control)),
        "calibration_of_p_ses": _calibration(p_ses, is_ses, _BINS),
    }


def _calibration(probabilities, outcomes, edges):
    bins = np.digitize(probabilities, edges[1:-1])
    return {
        f"{edges[index]} to {edges[index + 1]}": (
            f"{outcomes[members].sum()} of {members.sum()}, said {probabilities[members].mean():.2f}"
        )
        for index in range(len(edges) - 1)
        if (members := bins == index).any()
    }


def _states(states):
    return {state.value: 0 for state in State} | Counter(map(str, states))


def trier(data, part):
    main, pilot = (trier_shares(data, study, part) for study in ("main", "pilot"))
    return {
        "fitted_on_main": fit(main)._asdict(),
        "shipped": EFFECTS[part]._asdict(),
        "main_leaving_each_out": scores(main, [fit(np.delete(main, person, 0)) for person in range(len(main))]),
        "pilot": scores(pilot, [EFFECTS[part]] * len(pilot)),
    }


def rocking_joints(random, frames):
    """Return the true joints of someone who rocks about with circling hands."""
    times_s = np.arange(frames) / FPS
    puppet = swaying_puppet(random, Body.drawn(random), len(times_s))
    across, along = np.cos(np.pi * times_s), np.sin(np.pi * times_s)
    for arm in puppet.arms:
        arm[:] = [0.25, -0.3, 0.25, 0.4, -0.4, -0.2, 0]
        arm[:, CONTACT] += 0.12 * np.column_stack([across, along, 0 * along])
    return puppet.joints() + 0.06 * np.column_stack([across, 0 * along, along])[:, None]


def simulated_joints(random, still_shares, phase_s):
    """Return the joints of someone who rocks about, and stops at random for a share of each phase.

    A still spell and a moving one last 8 s together on average, so the shares come out only roughly as given.
    """
    is_moving = []
    for share in still_shares:
        spells = random.exponential((8 * FPS * (1 - share), 8 * FPS * share), (phase_s, 2)).astype(int).ravel()
        is_moving.append(np.repeat(np.arange(len(spells)) % 2 == 0, spells)[: phase_s * FPS])
    pose = np.cumsum(np.concatenate(is_moving))
    return rocking_joints(random, pose[-1] + 1)[pose]


def simulated_estimate(random, sensor, still_shares, phase_s):
    """Return the estimate for the second phase of a simulated person, against their first."""
    joints = simulated_joints(random, still_shares, phase_s)
    if span_m := SENSORS[sensor]:
        camera = SimulatedCamera(span_m, errors=1)
        frames = camera_frames(camera.see(random, figure_of(random, joints))[0], camera.sensor)
        frames["followed"] = 0
    else:
        frames = one_person_frames(SimulatedKinect(faults=1).see(random, joints), FPS)
    movement = Movement()
    movement.push(track_of(frames))
    return FreezingEstimator().estimate(movement, (phase_s, 2 * phase_s), [(0, phase_s)])


def simulated_states(sensor, stiller_by, phase_s, people, seed=0):
    """Count the states of people who are still for 15 to 45% of their baseline, and `stiller_by` more afterwards."""
    random = np.random.default_rng(seed)
    shares = [(share, share + stiller_by) for share in random.uniform(0.15, 0.45, people)]
    return _states(simulated_estimate(random, sensor, own, phase_s).state for own in shares)


def simulated():
    return {
        f"{sensor}, {phase_s} s, {name}": simulated_states(sensor, stiller_by, phase_s, people)
        for sensor in SENSORS
        for phase_s in (70, 180)
        for name, stiller_by, people in (("no change", 0, 40), ("freezing", 0.4, 15))
    }


def measure(data):
    real = {part.value: trier(data, part) for part in EFFECTS} if data else "skipped: set SMGLIVE_DATA"
    return {"trier": real, "simulated": simulated()}
