"""The summary, the window, `stats` and the estimate give one count and one rate."""

import pytest

from app.gui.views.lanes import lanes_of
from models.analysis import observe
from recorder.data.details import Condition, Phase
from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.skeleton import LEG_JOINTS, JointState
from recorder.formats.discovery import find_one_recording
from tests.app.sessions import FPS, corrected, idle_frames, in_order, save, spread
from tests.support import read_csv


def summary(smglive, path):
    assert smglive("export", path, "--format", "csv", "--out", path.parent / "out").code == 0
    return read_csv(path.parent / "out/summary.csv")


def test_glimpsed_legs_are_left_out_everywhere(smglive, tmp_path):
    frames, events = idle_frames(360), in_order(spread(12, 0, 360) + spread(1, 0, 4, "move_legs"))
    frames["joint_states"][4 * FPS :, 0, LEG_JOINTS] = JointState.INFERRED
    path = save(tmp_path / "a.smglive", frames, corrected(events, frames))
    (row,) = summary(smglive, path)
    assert float(row["micro_gestures_per_min"]) == float(row["upper_body_per_min"]) == pytest.approx(2, abs=0.01)
    assert row["micro_gestures_count"] == "12"
    assert row["group_legs_count"] == ""
    assert row["move_legs_per_min"] == ""
    lanes = {
        lane.gesture.label: lane for lane in lanes_of(SMG_CLASSES, events, observe(find_one_recording(path)).coverage)
    }
    assert lanes["move_legs"].per_minute == "unseen"
    assert lanes["touch_face"].per_minute == "2.0"


def test_a_rate_of_several_classes_is_their_count_over_one_time(smglive, tmp_path):
    frames = idle_frames(60)
    frames["joint_states"][54 * FPS :, 0, LEG_JOINTS] = JointState.INFERRED
    events = spread(3, 0, 60) + spread(9, 0, 54, "move_legs")
    (row,) = summary(smglive, save(tmp_path / "a.smglive", frames, corrected(events, frames)))
    rates = [float(row[f"{name}_per_min"]) for name in ("micro_gestures", "upper_body", "move_legs")]
    assert rates == pytest.approx([12, 3, 10], abs=0.05)
    assert float(read_csv(tmp_path / "out/a.stress.csv")[-1]["gestures_per_min"]) == pytest.approx(12, abs=0.25)


@pytest.mark.parametrize("labelled_until_s", [60, 120], ids=["from the skeleton", "from a video"])
def test_lost_tracking_changes_no_rate(smglive, tmp_path, labelled_until_s):
    """Each person gestures as often in both states, and is lost for the second half of SES."""
    phases = (Phase("speech", 0, 120, Condition.SES), Phase("story", 120, 240, Condition.NES))
    for per_min in (6, 8, 10):
        frames = idle_frames(240, per_min)
        frames["followed"][60 * FPS : 120 * FPS] = -1
        events = spread(per_min * labelled_until_s // 60, 0, labelled_until_s) + spread(2 * per_min, 120, 240)
        save(tmp_path / f"study/P{per_min}.smglive", frames, corrected(events, frames), phases=phases)
    rates = [float(row["micro_gestures_per_min"]) for row in summary(smglive, tmp_path / "study")]
    assert rates == pytest.approx([6, 6, 8, 8, 10, 10], abs=0.04)
    result = smglive("stats", tmp_path / "study", "--json").json
    test = result["states"]["micro_gestures_per_min"]
    assert (test["ses_mean"], test["nes_mean"]) == pytest.approx((sum(rates[::2]) / 3, sum(rates[1::2]) / 3), abs=1e-3)
    assert result["per_class"]["touch_face"]["median_s"] == pytest.approx(1)
