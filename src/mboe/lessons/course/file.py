"""The course file's format. A later format must still open this one."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from mboe.core.errors import FileError
from mboe.core.files import atomic_path

SUFFIX = ".mboe"
FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"mboe")
_SIGNATURE = b"SQLite format 3\0"
_WAIT_SECONDS = 30
_HOLDS_CODE = "SELECT 1 FROM sqlite_master WHERE type NOT IN ('table', 'index')"

ModelFile = tuple[str, str, bytes]  # the role, the name and the contents

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
BEGIN;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    change TEXT NOT NULL,
    status TEXT NOT NULL,
    answers TEXT NOT NULL,         -- JSON list
    topic TEXT NOT NULL,
    revision INTEGER NOT NULL,     -- one counter for the whole course
    search TEXT NOT NULL,          -- the bare letters of the source and the answers
    first_source TEXT NOT NULL,    -- as last imported, so that a table still finds an edited sentence
    origin TEXT NOT NULL,          -- the table's name and the row's ID
    suggestion TEXT                -- JSON object
);
CREATE INDEX entries_by_status ON entries (status, revision);
CREATE INDEX entries_by_revision ON entries (revision);
CREATE INDEX entries_by_change ON entries (change, topic, status);
-- What an entry was before each decision.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    source TEXT NOT NULL,
    status TEXT NOT NULL,
    answers TEXT NOT NULL
);
CREATE INDEX history_by_entry ON history (entry);
-- Model folders: the 'base' that the course began with, the 'trained' one, and an 'extra' one for new tags.
CREATE TABLE model_files (role TEXT, name TEXT, data BLOB NOT NULL, PRIMARY KEY (role, name));
COMMIT;
"""


def is_course(path: Path) -> bool:
    """Whether the file is a database at all; opening it tells whose."""
    if not path.is_file():  # reading from a pipe would use up its first bytes
        return False
    try:
        with path.open("rb") as file:
            return file.read(len(_SIGNATURE)) == _SIGNATURE
    except OSError:
        return False


def create(path: Path, settings: Mapping[str, str | None], model_files: Iterable[ModelFile]) -> None:
    if path.exists() and path.stat().st_size:
        raise FileError(path, "already exists. Choose another name for the new course.")
    with closing(sqlite3.connect(":memory:")) as database, atomic_path(path) as scratch:
        database.executescript(_SCHEMA)
        with database:
            database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
            database.executemany("INSERT INTO model_files VALUES (?, ?, ?)", model_files)
        scratch.write_bytes(database.serialize())


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All or nothing, and on the disk when the block ends. The default journal keeps the course one file."""
    address = f"{path.resolve().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as database:
            database.row_factory = sqlite3.Row
            # Courses come from other people. EXTRA keeps a decision through a power cut just after it.
            for pragma in ("trusted_schema = OFF", "cell_size_check = ON", "synchronous = EXTRA"):
                database.execute(f"PRAGMA {pragma}")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise FileError(path, "is not a course. Give a file that `mboe serve` made.")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise FileError(path, "was made by a newer mboe. Upgrade mboe to open it.")
            if path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
                raise sqlite3.DatabaseError("SQLite would fill the page that was cut short with zeros")
            if database.execute(_HOLDS_CODE).fetchone():
                raise sqlite3.DatabaseError("a trigger or a view would run somebody's SQL")
            yield database
            database.execute("COMMIT")
    except (sqlite3.DatabaseError, ValueError, LookupError, TypeError, AttributeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(
            ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_BUSY", "SQLITE_IOERR")
        ):
            raise FileError(
                path, f"cannot be used ({error}). Check that it is there, writable, and on a disk with room."
            ) from error
        raise FileError(path, "is damaged or is not a course. Open a copy of it, if you have one.") from error
