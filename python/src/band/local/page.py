"""Serve the static files in `web/` and the browser sign-in endpoint."""

import secrets
from functools import cache
from importlib.resources import as_file, files

from starlette.requests import Request
from starlette.responses import Response

from band.local.api.routing import build_json_response
from band.local.wire import ApiError, create_not_found_error

MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
CSP_DIRECTIVES = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types markdown",
)
RESPONSE_HEADERS = {
    "content-security-policy": "; ".join(CSP_DIRECTIVES),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Page:
    """Handles non-API requests. Static files are public; sign-in requires a ticket."""

    def __init__(self) -> None:
        self._keys_by_ticket: dict[str, str] = {}

    def issue_ticket(self, api_key: str) -> str:
        """Return a single-use ticket for `api_key`, so that URLs never contain the key."""
        ticket = secrets.token_urlsafe(16)
        self._keys_by_ticket[ticket] = api_key
        return ticket

    def build_response(self, request: Request) -> Response:
        path = request.scope["path"]
        if (request.method, path) == ("POST", "/sign-in"):
            response = self._redeem_ticket(request.headers.get("x-ticket", ""))
        elif request.method == "GET" and path in _load_files():
            content, media_type = _load_files()[path]
            response = Response(content, media_type=media_type)
        else:
            raise create_not_found_error("Route")
        response.headers.update(RESPONSE_HEADERS)
        return response

    def _redeem_ticket(self, ticket: str) -> Response:
        if api_key := self._keys_by_ticket.pop(ticket, None):
            return build_json_response({"data": {"api_key": api_key}})
        raise ApiError(
            401, "unauthorized", "The sign-in link is already used, or a previous run issued it."
        )


@cache
def _load_files() -> dict[str, tuple[bytes, str]]:
    """Return `(content, media_type)` by URL path. Lookup by key prevents path traversal."""
    with as_file(files("band.local") / "web") as directory:
        asset_by_path = {
            f"/{file_path.relative_to(directory).as_posix()}": (file_path.read_bytes(), media_type)
            for file_path in directory.rglob("*")
            if (media_type := MEDIA_TYPES.get(file_path.suffix))
        }
    return asset_by_path | {"/": asset_by_path["/index.html"]}
