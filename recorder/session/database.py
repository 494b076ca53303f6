"""Creating and opening a session's SQLite file."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from itertools import count
from pathlib import Path

import msgspec

from recorder.errors import InputError
from recorder.files import limits
from recorder.files.paths import File
from recorder.live.system import restrict_to_owner

SUFFIX = ".smglive"
APPLICATION_ID = int.from_bytes(b"SMGL")
FORMAT_VERSION = 4
_SIDE_FILES = ("-wal", "-shm", "-journal")
_UNZIPPED_AT_ONCE_BYTES = 2**20


def blank_session() -> sqlite3.Connection:
    """A session in memory, with its tables and nothing in them. Threads may share it, as they share no statement."""
    database = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    _run_script(database, "schema.sql")
    add_tables_since(database, 1)
    database.commit()
    return database


def add_tables_since(database: sqlite3.Connection, version: int) -> None:
    for later in range(version + 1, FORMAT_VERSION + 1):
        _run_script(database, f"format_{later}.sql")


def _run_script(database: sqlite3.Connection, name: str) -> None:
    """Statement by statement, since `executescript` would end the open transaction."""
    for statement in files("recorder.session").joinpath(name).read_text(encoding="utf-8").split(";\n"):
        database.execute(statement)


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def file_stem(text: str) -> str:
    """One that any file system accepts."""
    return re.sub(r"[^\w-]+", "_", text).strip("_")[:40] or "session"


def unused_path(folder: Path, stem: str) -> Path:
    """Numbered from 2 where the plain name is taken."""
    paths = (folder / f"{stem}{f'_{number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(path for path in paths if not path.exists())


def side_files(path: Path) -> list[Path]:
    return [Path(f"{path}{ending}") for ending in _SIDE_FILES]


def log_of(path: Path) -> Path:
    """SQLite keeps the write-ahead log beside the file that a link leads to."""
    return side_files(path.resolve() if path.is_symlink() else path)[0]


def may_write(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def has_log(file: File) -> bool:
    return not file.inside and log_of(file.path).exists()


def is_in_use(path: Path) -> bool:
    """By a recorder or another program. The last connection to close takes the log away, even after a crash."""
    with suppress(InputError), opened(File(path)) as database:
        database.execute("SELECT count(*) FROM info")
    log = log_of(path)
    return log.exists() and log.stat().st_size > 0


def refuse_taken(path: Path) -> None:
    for taken in (path, *side_files(path)):
        if os.path.lexists(taken):
            raise InputError(f"{taken} already exists, and a recording is never overwritten. Choose another name.")


def create(path: Path, first_contents: sqlite3.Connection) -> sqlite3.Connection:
    """Put a new session on disk in one write, so that from its first moment it is a file that opens."""
    refuse_taken(path)
    contents = first_contents.serialize()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(contents)
        restrict_to_owner(path)
        database = sqlite3.connect(path, timeout=2, check_same_thread=False)
        # With a write-ahead log, readers never hold up the writer. FULL syncs it at every commit.
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; SELECT count(*) FROM info;")
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path} can't be created: {error}.") from error
    for side_file in side_files(path):
        if side_file.exists():
            restrict_to_owner(side_file)
    return database


def looks_like_session(file: File) -> bool:
    if file.name.lower().endswith(SUFFIX):
        return True
    if file.inside or file.name.lower().endswith((".csv", ".txt", *_SIDE_FILES)):
        return False
    try:
        return _identity(file.path)[0] == APPLICATION_ID
    except sqlite3.Error:
        return False


@contextmanager
def opened(
    file: File, *, writing: bool = False, leaving_log: bool = False, is_known: bool = False
) -> Iterator[sqlite3.Connection]:
    """A checked session. Reading holds no transaction between statements; writing is one transaction.

    Only one thread uses the connection, but any may close it: a cancelled reader is collected where it happens to be.
    """
    with explained(file, writing=writing):
        database = in_memory(file) if file.inside else _connected(file, writing, leaving_log, is_known)
        with closing(database), database:
            if is_known and version_of(database) > FORMAT_VERSION:  # A newer smglive has edited it meanwhile.
                _check(file, APPLICATION_ID, version_of(database))
            _configure(database, writing=writing)
            if writing:
                database.execute("BEGIN IMMEDIATE")
            yield database


@contextmanager
def explained(file: File, *, writing: bool = False) -> Iterator[None]:
    """Whatever goes wrong with its tables becomes an `InputError`."""
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _not_a_session(file) from error
        raise InputError(f"{file} can't be {'written' if writing else 'read'}: {error}.") from error
    except (ValueError, TypeError, KeyError, IndexError, OverflowError, msgspec.DecodeError) as error:
        raise InputError(f"{file} is damaged: {error}.") from error


def in_memory(file: File) -> sqlite3.Connection:
    """A zipped session, to read. Threads may share it, as they share no statement."""
    contents = bytearray()
    with file.open(limits.MAX_ZIPPED_SESSION_BYTES) as stream:
        while block := stream.read(_UNZIPPED_AT_ONCE_BYTES):
            contents += block
    contents[18:20] = b"\1\1"  # The header's mark for "no write-ahead log", which memory can't have.
    database = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0, factory=_SelfClosing)
    database.deserialize(contents)
    _check(file, *_header(database))
    _configure(database, writing=False)
    return database


class _SelfClosing(sqlite3.Connection):
    """From Python 3.13, one that is dropped while open gives a warning."""

    def __del__(self) -> None:
        self.close()


def _configure(database: sqlite3.Connection, *, writing: bool) -> None:
    database.execute("PRAGMA trusted_schema = OFF")
    database.execute(f"PRAGMA query_only = {'OFF' if writing else 'ON'}")
    database.text_factory = lambda text: text.decode(errors="replace")


def _connected(file: File, writing: bool, leaving_log: bool, is_known: bool) -> sqlite3.Connection:
    path = file.path
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    if not is_known:  # Connecting may tidy a file's log away, which is not for us to do to a stranger's.
        _check(file, *_identity(path))
    # The last connection to close tidies the log away, if it may write. On read-only media nothing can change.
    is_writing = (writing or may_write(path)) and not (leaving_log and has_log(file))
    return _connect(path, "mode=rw" if is_writing else _read_only(path))


def _identity(path: Path) -> tuple[int, int]:
    # Through SQLite: on POSIX, closing the file by any other route would cancel the writer's locks.
    with closing(_connect(path, _read_only(path))) as database:
        return _header(database)


def _read_only(path: Path) -> str:
    return "mode=ro" if has_log(File(path)) else "immutable=1"


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    # The empty authority keeps a Windows share's server in the path, where SQLite wants it.
    uri = path.resolve().as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////")
    return sqlite3.connect(f"{uri}?{mode}", uri=True, check_same_thread=False)


def _header(database: sqlite3.Connection) -> tuple[int, int]:
    database.execute("PRAGMA writable_schema = ON")  # Or SQLite refuses a file shorter than its header says.
    (application_id,) = database.execute("PRAGMA application_id").fetchone()
    return application_id, version_of(database)


def _check(file: File, application_id: int, version: int) -> None:
    if application_id != APPLICATION_ID:
        raise _not_a_session(file)
    if version > FORMAT_VERSION:
        cure = "Upgrade smglive to open it."
        raise InputError(f"{file} was written by a newer smglive, in session format {version}. {cure}")


def _not_a_session(file: File) -> InputError:
    return InputError(f"{file} is not an smglive session, an SMG skeleton CSV or a PKU-MMD text file.")
