"""Routes for file upload and download."""

import re
from hashlib import sha256
from urllib.parse import quote

from starlette.responses import Response

from band.local.api.call import Call
from band.local.api.routing import AGENT_ROOM, HUMAN_ROOM, Routes
from band.local.store import files
from band.local.wire import ApiError, Json, create_bad_request_error, create_field_error

MAX_FILE_BYTES = 100 * 1024 * 1024

routes = Routes(feature="ff_file_transfer")


@routes("PUT", f"{AGENT_ROOM}/files", status=201, max_upload_bytes=MAX_FILE_BYTES)
def upload_file(call: Call) -> Json:
    member = call.get_member()
    name, expected_sha256 = (
        call.headers.get("x-file-name", ""),
        call.headers.get("x-file-sha256", ""),
    )
    if not re.fullmatch(r"[ -~]{1,255}", name):
        raise create_bad_request_error("x-file-name must be 1 to 255 printable ASCII characters")
    if not re.fullmatch(r"[0-9a-f]{64}", expected_sha256):
        raise create_bad_request_error("x-file-sha256 must be the file's SHA-256 in lower-case hex")
    if sha256(call.content).hexdigest() != expected_sha256:
        raise create_field_error("/x-file-sha256", "does not match the SHA-256 of the request body")
    return files.store_file(call.store, member, name, call.content, expected_sha256)


@routes("GET", f"{AGENT_ROOM}/files/{{id}}", f"{HUMAN_ROOM}/files/{{id}}")
def download_file(call: Call) -> Response:
    file_row = files.find_file(call.store, call.get_member(), call.get_id())
    headers = {
        "accept-ranges": "bytes",
        # `attachment` prevents a browser from rendering the file as a page of this origin.
        "content-disposition": f"attachment; filename*=UTF-8''{quote(file_row['name'], safe='')}",
        "x-content-type-options": "nosniff",
    }
    byte_range = _parse_range(call.headers.get("range", ""), file_row["bytes"])
    start_offset, end_offset = byte_range or (0, file_row["bytes"])
    if byte_range:
        headers["content-range"] = f"bytes {start_offset}-{end_offset - 1}/{file_row['bytes']}"
    content = files.read_content(call.store, file_row, start_offset, end_offset)
    return Response(content, 206 if byte_range else 200, headers, file_row["content_type"])


def _parse_range(range_header: str, file_size: int) -> tuple[int, int] | None:
    """Return `(start_offset, end_offset)` for a single-range header, or None if malformed."""
    match = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", range_header)
    first_byte, last_byte = match.groups() if match else ("", "")
    if not (first_byte or last_byte) or (
        first_byte and last_byte and int(last_byte) < int(first_byte)
    ):
        return None
    if not first_byte:
        start_offset, end_offset = max(file_size - int(last_byte), 0), file_size
    else:
        start_offset, end_offset = (
            int(first_byte),
            min(int(last_byte) + 1, file_size) if last_byte else file_size,
        )
    if start_offset >= end_offset:
        raise ApiError(
            416, "range_not_satisfiable", f"Range is outside the file size of {file_size} bytes"
        )
    return start_offset, end_offset
