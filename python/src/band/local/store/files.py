"""File storage. Users can read any file in a room; agents only files they upload or receive."""

import re
from collections.abc import Sequence
from sqlite3 import Row

from band.local.store.accounts import Account
from band.local.store.rooms import Member
from band.local.store.state import Store
from band.local.wire import ApiError, Json, create_not_found_error, generate_id

METADATA_COLUMNS = "position, id, name, bytes, content_type, sha256"
SIGNATURE_BY_CONTENT_TYPE = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
    "application/pdf": rb"%PDF-",
    "application/zip": rb"PK\x03\x04",
}


def render_file(row: Row) -> Json:
    file_metadata = {name: row[name] for name in ("id", "name", "bytes", "content_type", "sha256")}
    return file_metadata | {"has_thumb": False, "expires_at": None}


def store_file(store: Store, member: Member, name: str, content: bytes, sha256: str) -> Json:
    """Store a file. Identical `content` in the same room returns the existing record."""
    query = "SELECT id FROM files WHERE room_id = ? AND sha256 = ?"
    existing_row = store.database.fetch_one(query, member.room_id, sha256)
    file_id = existing_row["id"] if existing_row else generate_id()
    if not existing_row:
        # Use incremental blob I/O, because SQLite makes two copies of a bound value.
        statement = """INSERT INTO files (id, room_id, name, bytes, content_type, sha256, content)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, zeroblob(?4))"""
        query_parameters = (
            file_id,
            member.room_id,
            name,
            len(content),
            _detect_content_type(content),
            sha256,
        )
        store.database.execute_statement(statement, *query_parameters)
        row_id = store.database.fetch_int("SELECT last_insert_rowid()")
        with store.database.blobopen("files", "content", row_id) as blob:
            blob.write(content)
    _grant_access(store, file_id, member.account)
    return render_file(find_file(store, member, file_id))


def find_file(store: Store, member: Member, file_id: str) -> Row:
    query = f"SELECT {METADATA_COLUMNS} FROM files WHERE id = ? AND room_id = ?"
    query_parameters = [file_id, member.room_id]
    if member.account.is_agent:
        query += " AND EXISTS (SELECT 1 FROM file_readers WHERE file_id = id AND account_id = ?)"
        query_parameters.append(member.account.id)
    row = store.database.fetch_one(query, *query_parameters)
    if row is None or not store.features["ff_file_transfer"]:
        raise create_not_found_error("File")
    return row


def read_content(store: Store, file: Row, start: int, stop: int) -> bytes:
    with store.database.blobopen("files", "content", file["position"], readonly=True) as blob:
        blob.seek(start)
        return blob.read(stop - start)


def attach_files(
    store: Store, sender: Member, file_ids: Sequence[str], recipients: Sequence[Account]
) -> list[Json]:
    """Return the attachments for `file_ids`, and grant `recipients` read access to them."""
    attachments = []
    for file_id in dict.fromkeys(file_ids):
        try:
            attachments.append(render_file(find_file(store, sender, file_id)))
        except ApiError:
            error_message = f"unknown_attachment: {file_id} was not uploaded to this room"
            error_details = {"/message/attachment_ids": [error_message]}
            raise ApiError(422, "unknown_attachment", error_message, error_details) from None
        for recipient in recipients:
            _grant_access(store, file_id, recipient)
    return attachments


def _grant_access(store: Store, file_id: str, account: Account) -> None:
    store.database.execute_statement(
        "INSERT OR IGNORE INTO file_readers VALUES (?, ?)", file_id, account.id
    )


def _detect_content_type(content: bytes) -> str:
    """Detect the media type from `content`. The uploader's `Content-Type` is ignored."""
    for content_type, signature in SIGNATURE_BY_CONTENT_TYPE.items():
        if re.match(signature, content):
            return content_type
    return "application/octet-stream" if b"\0" in content[:8192] else "text/plain"
