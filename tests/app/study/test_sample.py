"""Drawing a study's sample, and what may be done inside one of its clips."""

from dataclasses import replace

import pytest

from app.coding.coder import Coder
from app.coding.edits import ChangeEvent, MarkReviewed
from app.coding.review import Review
from app.study.plan import SamplePlan
from app.study.sample import Draw, clips_over, read_draw
from app.study.toml_reading import read_study
from app.tasks.batch import Batch
from app.tasks.study.assignments import SAMPLE, Assignments
from models.recognition.model import load_model
from models.stress.baseline import StressOptions
from recorder.data.clock import Clock
from recorder.data.details import Phase
from recorder.errors import InputError
from tests.app.sessions import FPS, by_model, idle_frames, save

PHASES = (Phase("rest", 0, 20), Phase("talk", 20, 60))


@pytest.fixture(scope="module")
def clock():
    clock = Clock(FPS)
    clock.add(idle_frames(60))
    return clock


def add(folder, number):
    frames = idle_frames(60, number)
    details = {"participant": f"P{number}", "phases": PHASES, "session_id": str(number) * 32}
    save(folder / f"P{number}.smglive", frames, by_model([], "aaaa"), **details)


@pytest.fixture
def folder(tmp_path, smglive):
    for number in (1, 2):
        add(tmp_path, number)
    (tmp_path / "study.toml").touch()
    smglive("study", "sample", tmp_path, "--coder", "Bo", "--clip-seconds", 4)
    return tmp_path


def test_each_phase_gets_its_share_of_clips_and_every_place_has_a_chance(clock):
    draw = Draw(20, 4, 1).extended({str(key): (clock, PHASES) for key in range(100)})
    assert {tuple(clip.start_s < 20 for clip in clips) for clips in draw.sessions.values()} == {(True, False, False)}
    frames = {clip.frames for clips in draw.sessions.values() for clip in clips}
    assert frames == {(first, first + 19) for first in range(1, 300, 20)}


def test_another_seed_draws_other_clips(clock):
    first, second = (Draw(20, 4, seed).extended({"a": (clock, PHASES)}).sessions for seed in (1, 2))
    assert first != second


def test_whole_sessions_keep_their_share_as_they_come_in(clock):
    draw = Draw(20, None, 1).extended({str(key): (clock, PHASES) for key in range(10)})
    assert [clips[0].frames for clips in draw.sessions.values() if clips] == [(1, 300)] * 2
    for key in range(10, 40):
        earlier, draw = draw, draw.extended({str(key): (clock, PHASES)})
        assert earlier.sessions.items() < draw.sessions.items()
        assert abs(sum(map(bool, draw.sessions.values())) - 0.2 * (key + 1)) < 1


def test_a_clip_begins_and_ends_on_frames_that_were_not_lost():
    frames, clock = idle_frames(4), Clock(FPS)
    clock.add(frames[[0, 1, 2, 7, 8, 9, 18, 19]])
    assert [clip.frames for clip in clips_over(clock, [(1, 3), (2.2, 3.4)])] == [(8, 10)]


def test_adding_renaming_and_withdrawing_leave_the_others_clips_alone(folder, smglive):
    def clips():
        (queue,) = smglive("study", "queue", folder, "--json").json["queues"]
        return [(item["recording"], item["clip"]["first_frame"]) for item in queue["items"]]

    assert clips() != sorted(clips())  # They are shuffled.
    own = [first for name, first in clips() if name == "P1"]
    (folder / "P1.smglive").rename(folder / "Z1.smglive")
    add(folder, 3)
    smglive("study", "sample", folder)
    smglive("withdraw", folder, "P2", "--yes")
    after = clips()
    assert [first for name, first in after if name == "Z1"] == own
    assert sorted(name for name, _ in after) == ["P3"] * 3 + ["Z1"] * 3
    assert len(read_draw(folder).sessions) == 2


def test_a_sample_is_coded_only_inside_its_clips_and_is_then_fixed(folder):
    study = read_study(folder)
    item = Assignments(Batch(), study).queue(SAMPLE).after(None)
    opening = (item.recording, load_model(), StressOptions(), folder, Coder("Bo", is_blind=True))
    review = Review(*opening, item)
    while not review.is_idle:
        review.poll()
    review.apply(ChangeEvent(None, review.event_over("touch_face", (1, 300))))
    review.apply(MarkReviewed([(1, 300)]))
    review.close()
    own = item.recording.label_sets()[-1]
    assert own.is_sample
    assert own.reviewed == (item.clip.frames,)
    assert [(event.start_frame, event.end_frame) for event in own.events] == [item.clip.frames]
    with pytest.raises(InputError, match="only a sample"):
        Review(*opening)
    with pytest.raises(InputError, match="Go back to 20%, in clips of 4 s, with the seed 1"):
        Assignments(Batch(), study).draw_sample(replace(study.sample, seed=2))
    assert read_study(folder).sample == SamplePlan("Bo", 20, 4)


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ('coder = "ann"', "is the primary coder"),
        ("percent = 20", "needs a coder"),
        ('coder = "Bo"\npercent = 0', "above 0"),
        ('coder = "Bo"\npercent = "20%"', "a number without quotes"),
        ('coder = "Bo"\nclips = 30', "none of coder, percent, clip_seconds"),
    ],
)
def test_a_faulty_sample_is_refused_by_its_cause(tmp_path, lines, problem):
    (tmp_path / "study.toml").write_text(f'primary_coder = "Ann"\n[sample]\n{lines}')
    with pytest.raises(InputError, match=problem):
        read_study(tmp_path)
