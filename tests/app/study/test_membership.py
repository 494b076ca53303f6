"""Which study a recording belongs to, and what it takes from that study."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from app.coding.history import EditHistory
from app.study.editor_rows import cells_of, with_cells
from app.study.plan import PlannedPhase
from app.study.recordings import find_one_recording, find_recordings
from app.study.toml_reading import read_study
from app.study.toml_writing import save_study, with_id
from models.people import person_of
from recorder.data.details import Condition, Phase
from recorder.data.frames import followed_joints
from recorder.errors import InputError
from recorder.files.hints import Hints
from recorder.session.editing import Editor
from tests.app.sessions import idle_frames
from tests.app.study.test_withdrawal import session
from tests.support import read_csv

PROTOCOL = 'primary_coder = "Ann"\nphases = [{name = "baseline"}, {name = "speech"}, {name = "rest"}, {name = "rest"}]'
RECORDED = (
    Phase("baseline", 0, 5),
    Phase("speech", 5, 15, Condition.SES),
    Phase("rest", 15, 20),
    Phase("rest", 20, 25),
)


@pytest.fixture
def folder(tmp_path):
    """A study with a session from before phases had IDs, and one that has them."""
    (folder := tmp_path / "study").mkdir()
    (folder / "study.toml").write_text(PROTOCOL)
    study = with_id(read_study(folder))
    session(folder / "P1.smglive", "P1", 1, phases=RECORDED)
    planned = tuple(replace(phase, planned_id=plan.id) for phase, plan in zip(RECORDED, study.phases, strict=True))
    session(folder / "wave 2" / "site" / "P2.smglive", "P2", 2, phases=planned, study_id=study.id)
    return folder


def names_in(*paths):
    return [recording.name for recording in find_recordings(paths)]


def phase_names(folder):
    return [" ".join(phase.name for phase in one.details().phases) for one in find_recordings([folder])]


def type_names(folder, names):
    """Type over the phases' names, as in the study's editor."""
    study = read_study(folder)
    rows, markers, variables = cells_of(study)
    rows += [("", "", "", "", "")] * (len(names.split()) - len(rows))
    typed = [(name, *row[1:]) for name, row in zip(names.split(), rows, strict=True)]
    save_study(study, with_cells(study, typed, markers, variables))


def test_a_session_at_any_depth_has_its_studys_primary_coder(folder):
    assert [one.context.primary_coder for one in find_recordings([folder])] == ["Ann", "Ann"]
    assert find_one_recording(folder / "wave 2/site/P2.smglive").snapshot().context.primary_coder == "Ann"


def test_a_study_in_a_subfolder_is_not_pooled(smglive, folder, tmp_path):
    session(folder / "pilot" / "P3.smglive", "P3", 3)
    (folder / "pilot" / "study.toml").touch()
    shutil.make_archive(folder / "zipped pilot", "zip", folder, "pilot")
    outcome = smglive("export", folder, "--format", "tidy", "--out", tmp_path / "tidy.csv")
    assert {row["participant"] for row in read_csv(tmp_path / "tidy.csv")} == {"P1", "P2"}
    assert "pilot is a study of its own" in " ".join(outcome.err.split())
    assert names_in(folder, folder / "pilot") == ["P1", "P2", "P3"]
    with pytest.raises(InputError, match="Name one study's own folder"):
        find_recordings([tmp_path])


def test_a_session_of_another_study_is_listed_until_it_is_adopted(smglive, folder):
    path = session(folder / "P3.smglive", "P3", 3, study_id="another")
    assert names_in(folder) == ["P1", "P2"]
    assert names_in(folder / "P1.smglive", path) == ["P1"]
    assert names_in(path) == ["P3"]
    assert [one["needs_adopting"] for one in smglive("study", "show", folder, "--json").json["sessions"]] == [0, 0, 1]
    assert smglive("study", "adopt", path).code == 0
    assert names_in(folder) == ["P1", "P2", "P3"]


def test_reading_a_study_gives_it_no_id(smglive, tmp_path):
    session(tmp_path / "old" / "P1.smglive", "P1", 1)
    (tmp_path / "old" / "study.toml").write_text(PROTOCOL)
    assert smglive("export", tmp_path / "old", "--format", "tidy", "--out", tmp_path / "tidy.csv").code == 0
    assert (tmp_path / "old" / "study.toml").read_text() == PROTOCOL


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (["calm talk rest rest"], "calm talk rest rest"),
        (["baseline talk rest rest", "baseline lecture rest rest"], "baseline lecture rest rest"),
        (["baseline talk rest rest", "baseline speech rest rest"], "baseline speech rest rest"),
        (["baseline speech rest recovery"], "baseline speech rest recovery"),
        (["baseline speech pause rest"], "baseline speech pause rest"),
        (["baseline talk rest rest speech"], "baseline talk rest rest"),
        (["baseline talk rest rest", "baseline talk speech rest"], "baseline talk speech rest"),
        (["speech baseline rest rest"], "baseline speech rest rest"),  # Typed in another order, and not renamed.
    ],
)
def test_a_phase_that_is_renamed_in_the_editor_is_renamed_in_every_session(folder, typed, shown):
    for names in typed:
        type_names(folder, names)
    assert phase_names(folder) == [shown, shown]
    for recording in find_recordings([folder]):
        assert recording.details().baseline_spans == ((0, 5),)
        assert [phase.condition for phase in recording.details().phases] == [None, "SES", None, None]
    assert sum(phase.is_baseline for phase in read_study(folder).phases) == 1


def test_a_renaming_outlasts_the_phases_removal(folder):
    type_names(folder, "baseline talk rest rest")
    study = read_study(folder)
    save_study(study, replace(study, phases=(PlannedPhase("speech"),)))
    assert phase_names(folder) == ["baseline talk rest rest"] * 2


def test_a_name_that_is_changed_by_hand_changes_no_session(folder):
    type_names(folder, "baseline talk rest rest")
    path = folder / "study.toml"
    path.write_text(path.read_text().replace('name = "talk"', 'name = "sums"').replace('"rest"', '"pause"'))
    assert phase_names(folder) == ["baseline talk rest rest"] * 2


def test_bids_keeps_the_names_of_renamed_and_removed_phases(smglive, folder, tmp_path):
    type_names(folder, "baseline talk rest rest")
    path = folder / "study.toml"
    path.write_text(path.read_text().replace('"rest"', '"pause"'))
    assert smglive("export", folder, "--format", "bids", "--out", tmp_path / "public").code == 0
    tables = [path.read_text().splitlines() for path in (tmp_path / "public").rglob("*_events.tsv")]
    names = {" ".join(row.split("\t")[3] for row in rows if "\tphase\t" in row) for rows in tables}
    assert names == {"baseline talk other other", "baseline talk rest rest"}


def test_a_renamed_phase_can_still_be_corrected(folder):
    type_names(folder, "baseline talk rest rest")
    recording = find_one_recording(folder / "P1.smglive")
    seen = recording.details()
    wanted = replace(seen, phases=(seen.phases[0], replace(seen.phases[1], end_s=14), *seen.phases[2:]))
    Editor.of(recording).edit(lambda edit: edit.describe(seen, wanted))
    assert recording.details() == wanted


def test_files_of_one_name_in_different_folders_are_different_people(smglive, tmp_path):
    for seed, person in enumerate(("P01", "P02", "P03"), 1):
        (tmp_path / "in" / person / "kinect").mkdir(parents=True)
        joints = followed_joints(idle_frames(8, seed)).reshape(-1, 75)
        np.savetxt(tmp_path / "in" / person / "kinect" / "skeleton.csv", joints, "%.4f", ",")
    people = [person_of(recording) for recording in find_recordings([tmp_path / "in"], Hints(fps=30))]
    assert people == ["P01_kinect_skeleton", "P02_kinect_skeleton", "P03_kinect_skeleton"]
    share = ("--format", "bids", "--out", tmp_path / "public", "--force", "--fps", "30", "--json")
    codes = []
    for path in (tmp_path / "in/P01", tmp_path / "in/P02", tmp_path / "in"):
        assert smglive("export", path, *share).code == 0
        codes.append({folder.name for folder in (tmp_path / "public").glob("sub-*")})
    assert len(codes[2]) == 3
    assert len(codes[0] | codes[1]) == 2
    assert codes[0] | codes[1] < codes[2]


@pytest.mark.parametrize(
    ("layout", "people"),
    [
        ("visit1/P01 visit1/P02 visit2/P01 visit2/P02", 2),
        ("2026-03-01/sub-1_rest 2026-04-01/sub-1_rest", 1),
        ("P01/trial1 P02/trial1", 2),
        ("P01/T01 P02/T01", 2),
        ("first/skeleton second/skeleton", 2),
    ],
)
def test_files_that_are_named_by_one_code_are_one_person(smglive, tmp_path, layout, people):
    for seed, name in enumerate(layout.split(), 1):
        (path := tmp_path / "in" / f"{name}.csv").parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, followed_joints(idle_frames(8, seed)).reshape(-1, 75), "%.4f", ",")
    assert len(set(map(person_of, find_recordings([tmp_path / "in"], Hints(fps=30))))) == people
    shared = smglive("export", tmp_path / "in", "--format", "bids", "--out", tmp_path / "out", "--fps", "30", "--json")
    assert shared.json["participants"] == people


def test_a_cue_under_a_phases_former_name_still_starts_it(folder):
    type_names(folder, "calm talk rest rest")
    assert list(map(read_study(folder).phase_meant_by, ("Speech", "baseline", "lunch"))) == ["talk", "calm", None]


def test_no_paths_give_no_recordings():
    assert find_recordings([]) == []


@pytest.mark.parametrize("is_zipped", [False, True])
def test_an_open_session_keeps_its_studys_names_and_coder_through_an_edit(folder, tmp_path, is_zipped):
    type_names(folder, "calm talk rest rest")
    path = folder / "P1.smglive"
    if is_zipped:
        shutil.make_archive(folder / "P1", "zip", folder, path.name)
        path.unlink()
        path = folder / "P1.zip"
    edits = EditHistory(find_one_recording(path), tmp_path / "corrections")
    seen = edits.saved.details
    wanted = replace(seen, phases=(replace(seen.phases[0], end_s=4), *seen.phases[1:]))
    edits.commit(lambda rows: rows.describe(seen, wanted))
    assert edits.saved.details.phases == wanted.phases
    assert edits.saved.details.baseline_spans == ((0, 4),)
    assert edits.recording.context.primary_coder == "Ann"
