"""`stress evaluate` scores raters beside the models."""

import shutil
from dataclasses import replace

import pytest

from app.coding.writable_copy import writable
from recorder.data.details import Condition, Phase
from recorder.data.labels.classes import SMG_CLASSES
from recorder.data.labels.coders import coded_set
from recorder.formats.discovery import find_one_recording
from recorder.session.editing import Editor
from tests.app.sessions import idle_frames, save, spread
from tests.models.stress.test_graph import write_episodes
from tests.support import acted, skeleton_lines

SES, NES = Condition.SES, Condition.NES
PHASES = tuple(Phase("task", 5 * n, 5 * n + 5, (NES, SES)[n % 2]) for n in range(4))


def rate(path, rater, *answers):
    for phase, answer in zip(PHASES, answers, strict=False):
        Editor(find_one_recording(path)).rate(rater, (phase.start_s, phase.end_s), answer)


@pytest.fixture
def study(tmp_path):
    labels = coded_set("Cy", SMG_CLASSES, (*spread(3, 5, 10), *spread(2, 15, 20)), [(1, 100)])
    for seed, code in enumerate(("a", "b"), 1):
        save(tmp_path / f"study/{code}.smglive", idle_frames(20, seed), labels, participant=code, phases=PHASES)
    return tmp_path / "study"


def test_each_rater_is_scored_on_what_they_rated_in_any_copy(study, smglive):
    rate(study / "a.smglive", "Ann", SES)
    shutil.copy(study / "a.smglive", study / "copy.smglive")
    rate(study / "a.smglive", "Ann", NES, SES, NES, SES)
    rate(study / "b.smglive", "ANN", NES, SES, SES, NES)
    rate(study / "copy.smglive", "Zebedee", None, SES, NES, NES)
    outcome = smglive("stress", "evaluate", study, "--json")
    ann, zebedee = outcome.json["raters"].values()
    assert ann["accuracy"] == 6 / 8
    assert ann["episodes"] == 8
    assert ann["people"] == 2
    assert ann["low"] == 0
    assert zebedee["accuracy"] == 2 / 3
    assert zebedee["episodes"] == 3
    assert zebedee["people"] == 1
    assert zebedee["low"] is None
    assert outcome.json["all_raters"]["accuracy"] == 8 / 11
    assert outcome.json["all_raters"]["episodes"] == 8
    assert ann["models"]["knn"] == outcome.json["models"]["knn"]["accuracy"]

    smglive("export", study, "--format", "bids", "--out", shared := study.with_name("shared"))
    assert list(shared.rglob("*events.tsv"))
    assert not any(b"zebedee" in file.read_bytes().lower() for file in shared.rglob("*.*"))


def test_a_rater_who_answered_otherwise_in_each_copy_is_not_scored(study, smglive):
    shutil.copy(study / "a.smglive", study / "copy.smglive")
    rate(study / "a.smglive", "Ann", NES)
    rate(study / "copy.smglive", "Ann", SES)
    outcome = smglive("stress", "evaluate", study)
    assert "differ in the ratings by Ann" in outcome.err
    assert "Ann" not in outcome.out


def test_a_rating_stays_with_a_renamed_phase_but_not_with_a_moved_one(study, smglive):
    rate(study / "a.smglive", "Ann", NES, SES)
    session = find_one_recording(study / "a.smglive")
    phases = (replace(PHASES[0], name="chat"), replace(PHASES[1], start_s=5.5), *PHASES[2:])
    Editor(session).edit(lambda edit: edit.describe(session.details(), replace(session.details(), phases=phases)))
    outcome = smglive("stress", "evaluate", study)
    assert "Ann, rater 1.000 - - 1 1" in " ".join(outcome.out.split())
    assert "1 of Ann's ratings can't be scored, as no episode that is scored has the span" in outcome.err


def test_an_archive_is_scored_with_the_ratings_in_its_copy(tmp_path, smglive):
    archive = write_episodes(tmp_path / "smg", coded=True, people=5, each=4)
    (archive / "Sample0036_skeleton.csv").write_text("\n".join(skeleton_lines(acted())))
    (archive / "Sample0036_finelabels.csv").write_text("1,61,135\n")
    (archive / "Sample0036_tflabels_new.csv").write_text("1,1,300,11\n2,301,600,12\n")
    copy, editor = writable(find_one_recording(archive / "Sample0036_skeleton.csv"), tmp_path / "sessions")
    first = copy.coded_phases(1)[0]
    editor.rate("Ann", (first.start_s, first.end_s), SES)
    for code, accuracy in ((1, 1), (2, 0)):
        arguments = (archive, tmp_path / "sessions", "--protocol", "smg", "--ses-code", code, "--json")
        result = smglive("stress", "evaluate", *arguments).json
        assert result["raters"]["Ann"]["accuracy"] == accuracy
        assert result["models"]["chance"]["episodes"] == 2
