"""Shared JSON helpers, id generation and API errors."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from pydantic_core import from_json, to_json

Json = dict[str, Any]

SOCKET_PATH = "/api/v1/socket/websocket"


def encode_json(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def decode_json(text: str | bytes) -> Any:
    return from_json(text, allow_inf_nan=False)


def generate_id() -> str:
    return str(uuid4())


@dataclass(slots=True)
class RequestRecord:
    """A logged REST call. `status` is None until a response is sent."""

    method: str
    path: str
    query: dict[str, str]
    body: Any = None
    status: int | None = None
    caller_id: str | None = None


class ApiError(Exception):
    """Ends a request with an HTTP error response, and rolls back its transaction."""

    def __init__(self, status: int, code: str, message: str, details: Json | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.details = details

    def to_body(self) -> Json:
        error: Json = {"code": self.code, "message": str(self), "request_id": generate_id()}
        if self.details is not None:
            error["details"] = self.details
        return {"error": error}


def create_bad_request_error(message: str) -> ApiError:
    return ApiError(400, "bad_request", message)


def create_forbidden_error(message: str) -> ApiError:
    return ApiError(403, "forbidden", message)


def create_not_found_error(resource_name: str) -> ApiError:
    return ApiError(404, "not_found", f"{resource_name} not found")


def create_conflict_error(message: str) -> ApiError:
    return ApiError(409, "conflict", message)


def create_field_error(pointer: str, message: str) -> ApiError:
    return create_validation_error({pointer: [message]})


def create_validation_error(errors_by_pointer: dict[str, list[str]]) -> ApiError:
    error_summary = "; ".join(
        f"{pointer} {', '.join(messages)}" for pointer, messages in errors_by_pointer.items()
    )
    return ApiError(
        422, "validation_error", f"Validation failed: {error_summary}", errors_by_pointer
    )
