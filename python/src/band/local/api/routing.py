"""Route registration, authorization, and conversion of handler results to responses."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from starlette.responses import Response

from band.local.api.call import Call
from band.local.store import Account, Store
from band.local.store.database import Page
from band.local.wire import (
    ApiError,
    Json,
    create_forbidden_error,
    create_not_found_error,
    encode_json,
)

AGENT = "/api/v1/agent"
HUMAN = "/api/v1/me"
AGENT_ROOM = f"{AGENT}/chats/{{chat_id}}"
HUMAN_ROOM = f"{HUMAN}/chats/{{chat_id}}"

# This limit fits the longest message, even if JSON escapes every byte as six characters.
MAX_JSON_BYTES = 4 * 1024 * 1024
DEPRECATION_HEADERS = {"Deprecation": "true", "Sunset": "Thu, 01 Oct 2026 00:00:00 GMT"}

Result = Json | list[Json] | Page | Response | None


@dataclass(frozen=True)
class Route:
    """An API operation: its method, path pattern, handler and limits."""

    method: str
    path: str
    pattern: re.Pattern[str]
    handler: Callable[[Call], Result]
    status: int
    feature: str | None
    max_upload_bytes: int | None

    @property
    def is_binary_upload(self) -> bool:
        return self.max_upload_bytes is not None

    @property
    def max_bytes(self) -> int:
        return self.max_upload_bytes or MAX_JSON_BYTES

    def authorize_caller(self, caller: Account | None, store: Store) -> Account:
        if caller is None:
            raise ApiError(401, "unauthorized", "The API key is missing or invalid")
        if caller.is_agent != self.path.startswith(AGENT):
            required_key_type = "a user" if caller.is_agent else "an agent"
            raise create_forbidden_error(f"This endpoint requires {required_key_type} key")
        if self.feature and not store.features[self.feature]:
            raise create_not_found_error("Route")
        return caller

    def build_response(self, call: Call) -> Response:
        result = self.handler(call)
        if result is None:
            return Response(status_code=204)
        if isinstance(result, Response):
            return result
        if not isinstance(result, Page):
            return build_json_response({"data": result}, self.status)
        response = build_json_response({"data": result.data, "metadata": result.metadata})
        if call.used_deprecated_paging:
            response.headers.update(DEPRECATION_HEADERS)
        return response


class Routes:
    """A module's route table. If `feature` is set, its routes return 404 while that flag is off."""

    def __init__(self, feature: str | None = None) -> None:
        self.all: list[Route] = []
        self._feature_flag = feature

    def __call__[Handler: Callable[[Call], Result]](
        self, method: str, *paths: str, status: int = 200, max_upload_bytes: int | None = None
    ) -> Callable[[Handler], Handler]:
        def register_handler(handler: Handler) -> Handler:
            for path in paths:
                pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path))
                self.all.append(
                    Route(
                        method, path, pattern, handler, status, self._feature_flag, max_upload_bytes
                    )
                )
            return handler

        return register_handler


def build_json_response(body: Json, status: int = 200) -> Response:
    return Response(encode_json(body), status, media_type="application/json")


def build_error_response(error: ApiError) -> Response:
    return build_json_response(error.to_body(), error.status)
