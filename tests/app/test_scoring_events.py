"""`evaluate --events`, on labels with no skeletons."""

import pytest


@pytest.fixture
def score(smglive, tmp_path):
    (tmp_path / "Sample0001_finelabels.csv").write_text("13,1,20\n9,41,60\n")

    def run(*rows):
        (tmp_path / "Sample0001.events.csv").write_text("\n".join(["label,start_frame,end_frame", *rows]))
        return smglive("evaluate", tmp_path, "--events", tmp_path, "--json")

    return run


@pytest.mark.parametrize(
    ("hair", "talk"),
    [("13", "9.0"), ("Playing with hair", "ILLUSTRATIVE HAND GESTURE"), ("Touch hair", "illustrative")],
)
def test_a_class_is_named_by_label_number_or_name(score, hair, talk):
    result = score(f"{hair},1,20", f"{talk},41,60").json
    assert result["f1"] == 1
    assert result["notes"] == []


def test_unknown_labels_are_named(score):
    result = score("touch_hair,1,20", "shrug,41,60").json
    assert result["f1"] == 0.5
    assert "false alarms: shrug" in result["notes"][0]
    refused = score("99,1,20", "shrug,41,60")
    assert refused.code == 1
    assert "99, shrug" in refused.err


def test_kappa_needs_the_recordings_length(score, tmp_path):
    assert score("touch_hair,1,20").json["kappa"] is None
    (tmp_path / "Sample0001_data.csv").write_text("100,28,4500\n")
    # 80 of 100 frames agree, and by chance 0.2 × 0.2 + 0.8 × 0.6 would.
    assert score("touch_hair,1,20").json["kappa"] == pytest.approx((0.8 - 0.52) / (1 - 0.52))
    assert "1 to 100" in score("touch_hair,1,101").err
