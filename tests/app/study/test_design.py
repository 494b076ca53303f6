"""A lab's own conditions, orders of phases and coding scheme."""

import io
import shutil
from dataclasses import replace

import pytest

from app.study.editor_rows import cells_of, order_cells, with_cells, with_orders
from app.study.orders import next_order
from app.study.toml_reading import parse_study, read_study
from app.study.toml_writing import save_study
from models.evaluation.episodes import stress_phases
from recorder.data.details import Details, Phase, Purpose
from recorder.data.frames import one_person_frames
from recorder.errors import InputError
from recorder.formats.discovery import find_one_recording
from recorder.session.access import committed
from recorder.session.editing import Editor
from recorder.session.tables.rows import insert_frames
from recorder.session.writer import create_session
from tests.support import acted, read_csv

STUDY = """
id = "ours"
phases = [
    {name = "rest", seconds = 2, condition = "nes"},
    {name = "story", seconds = 2, condition = "Truth"},
    {name = "story", seconds = 2, condition = "=lie"},
    {name = "chat", seconds = 2, condition = "TRUTH"},
]
[orders]
AB = ["rest", "story", "story", "chat"]
BA = ["Rest", "story#2", "chat", "story#1"]
"""


@pytest.fixture
def study(tmp_path):
    (folder := tmp_path / "study").mkdir()
    (folder / "study.toml").write_text(STUDY)
    return read_study(folder)


def session(study, code, order="", name="", **details):
    path = study.folder / f"{name or code}.smglive"
    database = create_session(path, Details(30, code, phase_order=order, **details), [], "test")
    with committed(database):
        insert_frames(database, one_person_frames(acted((), 60, sum(path.name.encode())), 30))
    database.close()
    return path


def exclude(path, reason):
    seen = (recording := find_one_recording(path)).details()
    Editor.of(recording.underlying).edit(lambda rows: rows.describe(seen, replace(seen, exclusion=reason)))


def test_an_order_lists_the_phases_and_a_condition_has_one_spelling(study):
    assert [phase.condition for phase in study.phases_in("ba")] == ["NES", "=lie", "Truth", "Truth"]


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ('"story", "chat"]', '"story"]', "order AB leaves out chat"),
        ('"story", "chat"]', '"story", "chta"]', "'chta', which is not one of the phases"),
        ('"story#1"', '"story#2"', "story#2 more often"),
        ("[orders]", "[order]", "should probably be 'orders'"),
        ("BA =", "ab =", "order 'ab' is listed twice"),
    ],
)
def test_a_faulty_design_is_named(tmp_path, right, wrong, named):
    with pytest.raises(InputError, match=named):
        parse_study(STUDY.replace(right, wrong), tmp_path)


def test_a_labs_own_entries_are_not_taken_for_misspelt_sections(tmp_path):
    assert not parse_study('order = "fixed"\n[coders]\nAB = "room 2"', tmp_path).orders


def test_orders_balance_over_included_participants(study):
    assert next_order(study) == "AB"
    first = session(study, "P1", "AB")
    assert next_order(study) == "BA"
    assert next_order(study, "p1 ") == "AB"
    second = session(study, "P2", "ba")
    shutil.copy(first, study.folder / "backup.smglive")
    session(study, "p1", "AB", "P1 again")
    session(study, "demo", "AB", purpose=Purpose.DEMO)
    session(study, "guest", "AB", study_id="theirs")
    assert next_order(study) == "AB"
    shutil.copy(second, study.folder / "A backup.smglive")
    exclude(second, "Ill")
    assert next_order(study) == "BA"
    shutil.copy(second, study.folder / "A backup.smglive")
    exclude(second, "")
    assert next_order(study) == "AB"
    for path in (second, study.folder / "A backup.smglive"):
        path.unlink()
    assert next_order(study) == "BA"


def test_the_terminal_records_in_the_next_order_and_the_tables_show_it(smglive, study, sample, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    first = session(study, "P1", "AB", phases=(Phase("story", 0, 2, "truth"),))
    options = ("--participant", "P2", "--source", sample, "--speed", 0, "--seconds", 8, "--headless")
    outcome = smglive("live", "--study", study.folder, *options)
    assert "Order BA: rest, story, chat, story" in outcome.out + outcome.err
    (second,) = study.folder.glob("P2*.smglive")
    assert [phase.name for phase in stress_phases(find_one_recording(second), None)] == ["rest"]
    first.unlink()
    smglive("export", study.folder, "--format", "summary", "--out", study.folder)
    rows = read_csv(study.folder / "summary.csv")
    assert [row["condition"] for row in rows] == ["NES", "'=lie", "Truth", "Truth"]
    assert {row["phase_order"] for row in rows} == {"BA"}


def test_a_renamed_phase_keeps_its_place_in_the_orders(study):
    phases, markers, variables = cells_of(study)
    phases[3] = ("talk", *phases[3][1:])
    save_study(study, with_orders(with_cells(study, phases, markers, variables), study, order_cells(study)))
    assert read_study(study.folder).orders["BA"] == ("Rest", "story#2", "talk", "story#1")
