"""The ASGI app, which routes each request through its wire format and the script."""

import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from band.concurrency import wait_for_first
from band.local.network import HOST, Link
from band.testing.model.request import Json, ModelRequest, Refusal, Usage
from band.testing.model.response import ModelResponse, build_response, estimate_tokens
from band.testing.model.script import Script
from band.testing.model.steps import Fail, Part
from band.testing.model.wires.anthropic import AnthropicMessages
from band.testing.model.wires.base import RequestRejectedError, Wire, require_condition
from band.testing.model.wires.gemini import Gemini
from band.testing.model.wires.openai_chat import OpenAIChat
from band.testing.model.wires.openai_responses import OpenAIResponses

MODEL_NAME = "scripted"

_EVENT_STREAM = "text/event-stream"
_Handler = Callable[[Request], Awaitable[Response]]


class ModelApp:
    """Serves one script in every wire format."""

    def __init__(self, script: Script, cache_minimum_tokens: int) -> None:
        self._script = script
        self._anthropic_wire = AnthropicMessages(cache_minimum_tokens)
        gemini_wire = Gemini()
        wire_by_path = {
            "/v1/messages": self._anthropic_wire,
            "/v1/chat/completions": OpenAIChat(),
            "/v1/responses": OpenAIResponses(),
            "/{version}/models/{model}:generateContent": gemini_wire,
            "/{version}/models/{model}:streamGenerateContent": gemini_wire,
        }
        routes = [
            self._create_route(path, wire, partial(self._handle_completion, wire))
            for path, wire in wire_by_path.items()
        ]
        routes.append(
            self._create_route(
                "/v1/messages/count_tokens", self._anthropic_wire, self._count_tokens
            )
        )
        routes.append(Route("/v1/models", _list_models))
        self.asgi = Starlette(routes=routes)

    def _create_route(self, path: str, wire: Wire, handler: _Handler) -> Route:
        async def handle_request(http_request: Request) -> Response:
            _require_local_client(http_request)
            try:
                return await handler(http_request)
            except ClientDisconnect:
                return Response()
            except RequestRejectedError as error:
                self._script.refusals.append(
                    Refusal(wire.provider, str(error), await http_request.body())
                )
                response = _build_error_response(wire, error.failure)
                response.headers["x-should-retry"] = "false"
                return response

        return Route(path, handle_request, methods=["POST"])

    async def _count_tokens(self, http_request: Request) -> Response:
        with _reject_malformed_body():
            return JSONResponse(
                self._anthropic_wire.count_tokens(
                    await _parse_request(self._anthropic_wire, http_request)
                )
            )

    async def _handle_completion(self, wire: Wire, http_request: Request) -> Response:
        body_size, max_body_size = len(await http_request.body()), self._script.context_limit
        if body_size > max_body_size:
            raise RequestRejectedError(
                wire.format_context_overflow(
                    estimate_tokens(body_size), estimate_tokens(max_body_size)
                ),
                "context_too_long",
            )
        with _reject_malformed_body():
            request = await _parse_request(wire, http_request)
            wire.parse_request(request)
        tool_name_by_call_id = {call.id: call.name for call in request.tool_calls}
        for result in request.tool_results:
            result.name = result.name or tool_name_by_call_id[result.call_id]

        response_parts = await _run_until_disconnect(
            http_request, self._script.handle_request(request)
        )
        model_response = build_response(response_parts, request)
        if model_response.failure and not (request.streamed and model_response.content):
            return _build_failure_response(wire, request, model_response.failure)
        request.usage = model_response.usage = _compute_usage(
            wire, request, model_response, response_parts
        )
        if not request.streamed:
            return JSONResponse(wire.render_response(request, model_response))
        if model_response.failure and model_response.failure.kind == "connection_reset":
            *sse_events, _ = wire.stream_response(
                request, replace(model_response, failure=Fail("server_error"))
            )
            return _AbortedResponse("".join(sse_events))
        return Response(
            "".join(wire.stream_response(request, model_response)), media_type=_EVENT_STREAM
        )


class _AbortedResponse(Response):
    """Sends `body` as a partial stream, if it is not empty, and then drops the connection."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        link: Link = scope["state"]["link"]
        if self.body:
            headers = [(b"content-type", _EVENT_STREAM.encode())]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await send({"type": "http.response.body", "body": self.body, "more_body": True})
            # A TCP reset would discard the data that the client has not read yet.
            link.close()
        else:
            link.reset()
        await _wait_for_disconnect(receive)


def _require_local_client(http_request: Request) -> None:
    # Reject browser requests: `Origin` marks a cross-origin request, and `Host` DNS rebinding.
    if "origin" in http_request.headers or http_request.url.hostname not in (HOST, "localhost"):
        raise HTTPException(403, "The scripted model accepts only local, non-browser clients.")


async def _parse_request(wire: Wire, http_request: Request) -> ModelRequest:
    content = await http_request.body()
    body = json.loads(content)
    model = http_request.path_params.get("model") or body["model"]
    require_condition(model and isinstance(model, str), "model must be a name.")
    is_streamed = bool(body.get("stream")) or http_request.url.path.endswith(
        ":streamGenerateContent"
    )
    return ModelRequest(
        wire.provider, model, is_streamed, len(content), body, dict(http_request.headers)
    )


@contextmanager
def _reject_malformed_body() -> Iterator[None]:
    """Convert parsing exceptions to `RequestRejectedError`, so parsers need no type checks."""
    try:
        yield
    except KeyError as error:
        raise RequestRejectedError(f"Missing required field {error}.") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise RequestRejectedError(f"The request body is malformed: {error}") from error


async def _run_until_disconnect(
    http_request: Request, operation: Awaitable[list[Part]]
) -> list[Part]:
    response_parts: list[Part] = await wait_for_first(
        operation, _raise_on_disconnect(http_request.receive)
    )
    return response_parts


async def _raise_on_disconnect(receive: Receive) -> None:
    await _wait_for_disconnect(receive)
    raise ClientDisconnect


async def _wait_for_disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _compute_usage(
    wire: Wire, request: ModelRequest, model_response: ModelResponse, response_parts: list[Part]
) -> Usage:
    estimated_usage = replace(
        wire.compute_input_usage(request), output_tokens=model_response.output_tokens
    )
    return next((part for part in response_parts if isinstance(part, Usage)), estimated_usage)


def _build_failure_response(wire: Wire, request: ModelRequest, failure: Fail) -> Response:
    if failure.kind == "connection_reset":
        return _AbortedResponse()
    if failure.kind == "context_too_long" and failure.message is None:
        token_count = estimate_tokens(request.size)
        failure = replace(
            failure, message=wire.format_context_overflow(token_count, token_count // 2)
        )
    return _build_error_response(wire, failure)


def _build_error_response(wire: Wire, failure: Fail) -> Response:
    status, body = wire.build_error(failure)
    response = JSONResponse(body, status)
    # Gemini sends the retry delay only in the response body.
    if failure.retry_after is not None and wire.provider != "gemini":
        response.headers["retry-after"] = f"{failure.retry_after:g}"
    return response


async def _list_models(http_request: Request) -> Response:
    _require_local_client(http_request)
    # OpenAI and Anthropic share this path, so the response has the fields of both.
    model: Json = {"id": MODEL_NAME, "object": "model", "created": 0, "owned_by": "band"}
    model |= {"type": "model", "display_name": MODEL_NAME, "lifecycle": "active"}
    model |= {"created_at": "1970-01-01T00:00:00Z"}
    pagination_fields = {"has_more": False, "first_id": MODEL_NAME, "last_id": MODEL_NAME}
    return JSONResponse({"object": "list", "data": [model], **pagination_fields})
