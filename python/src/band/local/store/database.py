"""SQLite access: opening the database, checking its format version, and pagination."""

import re
import sqlite3
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.resources import read_text
from pathlib import Path
from sqlite3 import Row
from typing import Self

from band.errors import BandConfigError
from band.local.wire import Json, create_field_error

FORMAT_VERSION = 1
DATABASE_FILE = "band.sqlite3"


@dataclass(frozen=True)
class Window:
    """A request's pagination parameters: `limit`, and either `page` or `cursor`."""

    limit: int
    cursor: str | None = None
    page: int | None = None

    def decode_cursor(self) -> int:
        match = re.fullmatch(r"[\w-]{12}", self.cursor or "", re.ASCII)
        cursor_bytes = urlsafe_b64decode(match[0]) if match else b""
        if cursor_bytes[:1] != b"\x01":
            raise create_field_error(
                "/cursor", "is invalid; pass next_cursor from a previous response"
            )
        return int.from_bytes(cursor_bytes[1:], signed=True)


def _encode_cursor(position: int) -> str:
    return urlsafe_b64encode(b"\x01" + position.to_bytes(8, signed=True)).decode()


@dataclass(frozen=True)
class Page:
    """One page of results, with its pagination `metadata`."""

    data: list[Json]
    metadata: Json


class Database(sqlite3.Connection):
    """A SQLite connection with query helpers."""

    @classmethod
    def open(cls, data_dir: Path | None) -> Self:
        try:
            with ExitStack() as cleanup_stack:
                database = cls(_create_file(data_dir) if data_dir else ":memory:", timeout=0)
                cleanup_stack.callback(database.close)
                database._initialize_database(data_dir)
                cleanup_stack.pop_all()
        except (OSError, sqlite3.DatabaseError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise BandConfigError(
                    f"The data directory {data_dir} is in use by another local platform. "
                    "Stop that instance, or use a different data directory."
                ) from error
            raise BandConfigError(
                f"Cannot use the data directory {data_dir}: {error}. Use a different directory."
            ) from error
        return database

    def _initialize_database(self, data_dir: Path | None) -> None:
        self.row_factory = Row
        # The exclusive lock excludes a second server. The OS releases it when this process exits.
        self.execute("PRAGMA locking_mode = EXCLUSIVE")
        data_format = self.fetch_int("PRAGMA user_version")
        if data_format > FORMAT_VERSION:
            raise BandConfigError(
                f"The data in {data_dir} has format {data_format}, and this release supports up to "
                f"format {FORMAT_VERSION}. Upgrade the SDK, or use a different data directory."
            )
        # With these pragmas, a commit survives a process kill without an fsync.
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")
        # Limit the WAL file, which would otherwise retain the size of the largest upload.
        self.execute("PRAGMA journal_size_limit = 8388608")
        self.execute("PRAGMA cache_size = -32768")
        if data_format == 0:
            schema = read_text("band.local.store", "schema.sql")
            self.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT")

    def fetch_one(self, query: str, *values: object) -> Row | None:
        row: Row | None = self.execute(query, values).fetchone()
        return row

    def fetch_all(self, query: str, *values: object) -> list[Row]:
        return self.execute(query, values).fetchall()

    def fetch_int(self, query: str, *values: object) -> int:
        """Return the integer result of `query`, or 0 if it is NULL."""
        return self.execute(query, values).fetchone()[0] or 0

    def execute_statement(self, statement: str, *values: object) -> None:
        self.execute(statement, values)

    def insert_row(self, table: str, **columns: object) -> None:
        placeholders = ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders})"
        self.execute(statement, tuple(columns.values()))

    def create_row(self, table: str, **columns: object) -> Row:
        """Insert a row that has an `id`, and return it."""
        self.insert_row(table, **columns)
        [row] = self.fetch_all(f"SELECT * FROM {table} WHERE id = ?", columns["id"])
        return row

    def fetch_page(
        self,
        query: str,
        values: Sequence[object],
        window: Window,
        render: Callable[[Row], Json],
        *,
        key: str = "position",
        descending: bool = False,
    ) -> Page:
        """Return the page of `query` that `window` selects, ordered by the column `key`."""
        offset, total_counts = 0, {}
        if window.page is not None:
            offset = (window.page - 1) * window.limit
            total_count = self.fetch_int(f"SELECT count(*) FROM ({query})", *values)
            total_counts = {
                "page": window.page,
                "page_size": window.limit,
                "total_count": total_count,
                "total_pages": -(-total_count // window.limit),
            }
        query = f"SELECT * FROM ({query})"
        if window.cursor is not None:
            query += f" WHERE {key} {'<' if descending else '>'} ?"
            values = [*values, window.decode_cursor()]
        query += f" ORDER BY {key} {'DESC' if descending else 'ASC'} LIMIT ? OFFSET ?"
        rows = self.fetch_all(query, *values, window.limit + 1, offset)
        has_more = len(rows) > window.limit
        del rows[window.limit :]
        has_next_cursor = has_more and rows and window.page is None
        next_cursor = _encode_cursor(rows[-1][key]) if has_next_cursor else None
        metadata = {"has_more": has_more, "limit": window.limit, "next_cursor": next_cursor}
        return Page([render(row) for row in rows], metadata | total_counts)


def _create_file(data_dir: Path) -> Path:
    if not data_dir.exists():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The directory will contain an API key, and is often inside a Git repository.
        (data_dir / ".gitignore").write_text("*\n")
    path = data_dir / DATABASE_FILE
    # Closing any descriptor of the database file would release this process's SQLite lock.
    if not path.exists():
        path.touch(mode=0o600)
    return path
