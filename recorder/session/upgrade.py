"""The one step from an older session format to the newest. Every reader of rows sees only the newest."""

import re
import sqlite3

from recorder.data.labels.label_set import ARCHIVE, CORRECTED, LIVE, Role
from recorder.data.spans import FRAMES, subtracted
from recorder.session import checksums
from recorder.session.database import FORMAT_VERSION, FRAME_TABLES, statements, tables_of, version_of
from recorder.session.tables.rows import insert, last_frame

_CHANGES_THE_FILE = re.compile(r"^(PRAGMA|CREATE (TRIGGER|VIEW)|CREATE (TABLE|INDEX) (frames|bodies))", re.MULTILINE)


def upgrade(database: sqlite3.Connection) -> None:
    """Bring a session to the newest format, inside the caller's transaction."""
    if (version := version_of(database)) < FORMAT_VERSION:
        for statement in statements(version):
            database.execute(statement)
        convert(database, version)
        checksums.begin_keeping(database)


def upgrade_in_memory(database: sqlite3.Connection) -> None:
    """Make a session look upgraded to one connection, without writing to its file.

    All tables but the frames' are copied to temporary ones, which hide them, and the copies are upgraded.
    """
    version = version_of(database)
    if version == FORMAT_VERSION or database.execute("SELECT 1 FROM sqlite_temp_schema").fetchall():
        return

    def run(since: int, until: int) -> None:
        for statement in statements(since, until):
            if not _CHANGES_THE_FILE.search(statement):
                database.execute(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))

    run(0, version)
    for table in tables_of(version).keys() - FRAME_TABLES:
        database.execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table} ORDER BY rowid")
    run(version, FORMAT_VERSION)
    convert(database, version)


def convert(database: sqlite3.Connection, version: int) -> None:
    """Write down what an older format left unsaid. The tables are the newest format's already.

    It runs whenever such a session is read, so the same rows must always give the same result.
    """
    if version < 2:
        _add_label_origins(database)


def _add_label_origins(database: sqlite3.Connection) -> None:
    """In format 1 a set's name gave its role, and an archive with no reviewed rows was reviewed throughout."""
    hashes = dict(database.execute("SELECT name, model_hash FROM label_sets ORDER BY rowid"))
    is_archive_whole = not database.execute("SELECT 1 FROM reviewed WHERE label_set = ?", (ARCHIVE,)).fetchall()
    refollowed = database.execute("SELECT first_frame, last_frame FROM follow_corrections").fetchall()
    for name, model_hash in hashes.items():
        based_on = None
        if name == CORRECTED:
            based_on = next((other for other in reversed(hashes) if other != name and hashes[other] == model_hash), "")
            role, author = Role.CODING, ""
        elif name == ARCHIVE:
            role, author = Role.ARCHIVE, ARCHIVE
        else:
            role, author = Role.LIVE if name == LIVE else Role.ANALYSIS, model_hash or ""
        insert(database, "label_origins", [(name, role, author, based_on)])
        if ARCHIVE in (name, based_on) and is_archive_whole:
            spans = subtracted([(1, last_frame(database))], refollowed, FRAMES)
            insert(database, "reviewed", [(name, *span) for span in spans])
