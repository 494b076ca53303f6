"""An older session opens unchanged, and takes the newest format with its first edit, whole or not at all."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from app.coding.history import EditHistory
from recorder.formats.discovery import find_one_recording
from recorder.session.database import FORMAT_VERSION
from tests.recorder.test_side_files import unchanged
from tests.support import all_frames

# Dies without warning once so many SQL statements of the edit's transaction have begun.
KILLED_EDIT = """
import os, sys
from pathlib import Path
from recorder.files.paths import File
from recorder.session import access, editing, reader

def upgrade(database, upgrade=access.upgrade, left=iter(range(int(sys.argv[2]), -1, -1))):
    database.execute("PRAGMA cache_size = 1")  # So that half-made changes reach the file.
    database.set_trace_callback(lambda _: next(left) or os._exit(9))
    upgrade(database)

access.upgrade = upgrade
editing.Editor(reader.Session(File(Path(sys.argv[1])))).edit(lambda edit: edit.review("corrected", (110, 115)))
"""


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("session-1.smglive"), tmp_path))


def contents(path):
    session = find_one_recording(path)
    return session.lost(), session.details(), session.label_sets(), all_frames(session)["joints"].tobytes()


def query(path, *statements):
    with closing(sqlite3.connect(path)) as database, database:
        return [database.execute(statement).fetchall() for statement in statements]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_opening_changes_no_byte_and_an_edit_keeps_every_table(version, tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name(f"session-{version}.smglive"), tmp_path))
    (tables,) = query(
        path,
        """SELECT format('SELECT %s FROM %s', group_concat(c.name), t.name)
        FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table' GROUP BY t.name""",
    )
    tables = [select for (select,) in tables]
    original, before, rows = path.read_bytes(), contents(path), query(path, *tables)
    edits = EditHistory(find_one_recording(path), tmp_path)
    edits.lift_blinding("Ann")
    assert not edits.recording.extras.was_seen_by("Ann")
    assert path.read_bytes() == original
    edits.commit(lambda rows: rows.describe(edits.saved.details, replace(edits.saved.details, notes="new")))
    edits.undo()
    assert query(path, "PRAGMA user_version") == [[(FORMAT_VERSION,)]]
    assert contents(path) == before
    assert list(map(sorted, query(path, *tables))) == list(map(sorted, rows))


def test_a_kill_during_migration_leaves_a_file_that_opens_whole(path):
    before, original, was_half_written = contents(path), path.read_bytes(), False
    for statements in (12, 40, 100):
        assert subprocess.call([sys.executable, "-c", KILLED_EDIT, path, str(statements)]) == 9
        was_half_written |= path.read_bytes() != original
        with unchanged(path.parent):
            assert contents(path) == before
    assert was_half_written
    assert subprocess.call([sys.executable, "-c", KILLED_EDIT, path, "9999"]) == 0
    assert find_one_recording(path).ground_truth().reviewed == ((1, 100), (110, 115))


@pytest.mark.parametrize("is_migrated", [False, True])
def test_an_archive_that_format_1_corrected_is_still_reviewed_throughout(path, tmp_path, is_migrated):
    query(
        path,
        "UPDATE label_sets SET model_hash = NULL, name = replace(name, 'live', 'archive')",
        "UPDATE events SET label_set = replace(label_set, 'live', 'archive')",
        "DELETE FROM follow_corrections",
    )
    if is_migrated:
        edits = EditHistory(find_one_recording(path), tmp_path)
        edits.commit(lambda rows: rows.describe(edits.saved.details, replace(edits.saved.details, notes="new")))
    assert [labels.reviewed for labels in find_one_recording(path).label_sets()] == [((1, 120),)] * 2
