"""The ACP server's protocol methods and error mapping."""

import asyncio
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, cast

from band.errors import MentionError, require_extra
from band.generated.version import __version__
from band.integrations.acp.events import (
    FAILURE_KEY,
    Update,
    create_agent_chunk,
    remove_secrets_from_update,
)
from band.integrations.acp.prompts import McpServers, format_prompt
from band.integrations.acp.server_adapter import (
    BandACPServerAdapter,
    EmptyPromptError,
    UnknownSessionError,
)
from band.integrations.acp.session import DEFAULT_MODE, Session
from band.integrations.conversation import BusyError
from band.platform.rest import Json

with require_extra("acp"):
    import acp
    from acp import RequestError, schema

SESSIONS_PER_PAGE = 50
INVALID_PARAMS, INTERNAL_ERROR = -32602, -32603


class ACPServer:
    """An ACP agent. Pass it to `run_acp_server` or `acp.run_agent` after the agent starts."""

    def __init__(self, adapter: BandACPServerAdapter) -> None:
        self.adapter = adapter

    def on_connect(self, conn: acp.Client) -> None:
        async def send_update(session_id: str, update: Update) -> None:
            await conn.session_update(session_id, remove_secrets_from_update(update))

        self.adapter.send_update = send_update

    async def initialize(self, protocol_version: int, **_: Any) -> schema.InitializeResponse:
        capabilities = schema.AgentCapabilities(
            load_session=True,
            prompt_capabilities=schema.PromptCapabilities(
                image=False, audio=False, embedded_context=True
            ),
            session_capabilities=schema.SessionCapabilities(
                list=schema.SessionListCapabilities(),
                resume=schema.SessionResumeCapabilities(),
                fork=schema.SessionForkCapabilities(),
                close=schema.SessionCloseCapabilities(),
            ),
        )
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION,
            agent_capabilities=capabilities,
            agent_info=schema.Implementation(
                name="band-agent", title=self.adapter.agent_name or None, version=__version__
            ),
            auth_methods=[schema.AuthMethodAgent(id="api_key", name="Band API key")],
        )

    async def authenticate(self, method_id: str, **_: Any) -> schema.AuthenticateResponse:
        if method_id not in ("api_key", "cursor_login"):
            raise RequestError(INVALID_PARAMS, f"`methodId` must be 'api_key', got {method_id!r}.")
        with self._translate_errors():
            if await self.adapter.verify_credentials():
                return schema.AuthenticateResponse()
        raise RequestError.auth_required({"details": "The platform rejected the API key."})

    async def new_session(
        self, cwd: str, mcp_servers: McpServers = None, **_: Any
    ) -> schema.NewSessionResponse:
        with self._translate_errors():
            session = self.adapter.get_session(await self.adapter.create_session(cwd, mcp_servers))
        return schema.NewSessionResponse(
            session_id=session.id, modes=self._advertise_routes(session)
        )

    async def load_session(
        self, cwd: str, session_id: str, mcp_servers: McpServers = None, **_: Any
    ) -> schema.LoadSessionResponse:
        with self._translate_errors():
            session = await self.adapter.open_session(session_id, cwd, mcp_servers)
            await self.adapter.replay_history(session)
        return schema.LoadSessionResponse(modes=self._advertise_routes(session))

    async def resume_session(
        self, session_id: str, cwd: str, mcp_servers: McpServers = None, **_: Any
    ) -> schema.ResumeSessionResponse:
        with self._translate_errors():
            session = await self.adapter.open_session(session_id, cwd, mcp_servers)
        return schema.ResumeSessionResponse(modes=self._advertise_routes(session))

    async def fork_session(
        self, session_id: str, cwd: str, mcp_servers: McpServers = None, **_: Any
    ) -> schema.ForkSessionResponse:
        with self._translate_errors():
            forked_session = await self.adapter.fork_session(session_id, cwd, mcp_servers)
        return schema.ForkSessionResponse(
            session_id=forked_session.id, modes=self._advertise_routes(forked_session)
        )

    async def list_sessions(
        self, cwd: str | None = None, cursor: str | None = None, **_: Any
    ) -> schema.ListSessionsResponse:
        """List sessions newest first, across restarts. `cursor` is the next room id to read."""
        with self._translate_errors():
            room_ids = self.adapter.bindings.room_ids[::-1]
            if cursor and cursor not in room_ids:
                raise RequestError(
                    INVALID_PARAMS, "Invalid `cursor`. Omit it to get the first page."
                )
            start_index, sessions = (
                room_ids.index(cursor) if cursor else 0,
                list[schema.SessionInfo](),
            )
            while start_index < len(room_ids) and not sessions:
                page_room_ids = room_ids[start_index : start_index + SESSIONS_PER_PAGE]
                session_infos = await asyncio.gather(*map(self._get_session_info, page_room_ids))
                sessions = [
                    session_info
                    for session_info in session_infos
                    if session_info and cwd in (None, session_info.cwd)
                ]
                start_index += len(page_room_ids)
        next_cursor = room_ids[start_index] if start_index < len(room_ids) else None
        return schema.ListSessionsResponse(sessions=sessions, next_cursor=next_cursor)

    async def close_session(self, session_id: str, **_: Any) -> schema.CloseSessionResponse:
        with self._translate_errors():
            await self.adapter.close_session(session_id)
        return schema.CloseSessionResponse()

    async def set_session_mode(
        self, session_id: str, mode_id: str, **_: Any
    ) -> schema.SetSessionModeResponse:
        with self._translate_errors():
            self.adapter.get_session(session_id).mode = mode_id
        return schema.SetSessionModeResponse()

    async def set_config_option(
        self, config_id: str, session_id: str, value: str | bool, **_: Any
    ) -> schema.SetSessionConfigOptionResponse:
        """Ignore the request, because the server has no config options."""
        return schema.SetSessionConfigOptionResponse(config_options=[])

    async def prompt(
        self, session_id: str, prompt: Sequence[object], **_: Any
    ) -> schema.PromptResponse:
        with self._translate_errors():
            has_ended = await self.adapter.handle_prompt(session_id, format_prompt(prompt))
        return schema.PromptResponse(stop_reason="end_turn" if has_ended else "cancelled")

    async def cancel(self, session_id: str, **_: Any) -> None:
        await self.adapter.cancel_prompt(session_id)

    async def ext_method(self, method: str, params: Json) -> Json:
        """Cancel Cursor's question and plan requests, because they require user input."""
        if method in ("cursor/ask_question", "cursor/create_plan"):
            return {"outcome": {"outcome": "cancelled"}}
        raise RequestError.method_not_found(f"_{method}")

    async def ext_notification(self, method: str, params: Json) -> None:
        """Forward Cursor's to-do and task notifications to their session. Ignore other methods."""
        match method, params:
            case "cursor/update_todos", {"todos": list(todos)}:
                text = "\n".join(f"- {todo.get('content')}" for todo in todos if type(todo) is dict)
            case "cursor/task", {"description": str(text)}:
                pass
            case _:
                return
        session_id = str(params.get("sessionId"))
        if self.adapter.send_update and self.adapter.has_session(session_id):
            await self.adapter.send_update(session_id, create_agent_chunk(text))

    async def _get_session_info(self, room_id: str) -> schema.SessionInfo | None:
        binding = await self.adapter.bindings.get_for_room(room_id)
        if binding is None:
            return None
        id, cwd = binding.state["acp_session_id"], binding.state["acp_cwd"]
        if self.adapter.has_session(id):
            cwd = self.adapter.get_session(id).cwd
        return schema.SessionInfo(session_id=id, cwd=cwd)

    def _advertise_routes(self, session: Session) -> schema.SessionModeState:
        """Return the router's modes, and schedule an update that lists its slash commands."""
        router = self.adapter.router
        if router.slash_commands and (request := asyncio.current_task()):
            self.adapter.background_tasks.spawn(self._advertise_commands(session.id, request))
        peer_by_mode = {DEFAULT_MODE: router.default_peer, **router.mode_to_peer}
        return schema.SessionModeState(
            current_mode_id=session.mode,
            available_modes=[
                schema.SessionMode(id=id, name=id, description=f"Ask {peer or 'the room'}")
                for id, peer in peer_by_mode.items()
            ],
        )

    async def _advertise_commands(self, session_id: str, request: asyncio.Task[Any]) -> None:
        # An editor drops updates for an unknown session, so the response must precede the
        # update. `acp` writes the response as soon as the `request` task completes.
        await asyncio.wait([request])
        await asyncio.sleep(0)
        command_input = schema.AvailableCommandInput(
            schema.UnstructuredCommandInput(hint="message")
        )
        commands = [
            schema.AvailableCommand(name=name, description=f"Ask {peer}", input=command_input)
            for name, peer in self.adapter.router.slash_commands.items()
        ]
        if self.adapter.send_update:
            update = schema.AvailableCommandsUpdate(
                session_update="available_commands_update", available_commands=commands
            )
            await self.adapter.send_update(session_id, update)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            self.adapter.require_host()
            yield
        except RequestError:
            raise
        except UnknownSessionError as error:
            raise RequestError.session_not_found(error.session_id) from None
        except (BusyError, EmptyPromptError, MentionError) as error:
            raise RequestError(INVALID_PARAMS, str(error)) from None
        except Exception as error:
            failure = self.adapter.serialize_error(error)
            raise RequestError(INTERNAL_ERROR, failure["message"], {FAILURE_KEY: failure}) from None


async def run_acp_server(
    server: ACPServer, input_stream: Any = None, output_stream: Any = None, **connection_kwargs: Any
) -> None:
    """Run `acp.run_agent` with unstable methods enabled, until the editor disconnects.

    When serving on stdio, all other process output is redirected to standard error.
    """
    with ExitStack() as stack:

        def connect(connection: object) -> ACPServer:
            # `acp` has already duplicated the stdout descriptor, except on Windows.
            if input_stream is None and output_stream is None and sys.platform != "win32":
                stack.enter_context(_redirect_stdout_to_stderr())
            return server

        await acp.run_agent(
            cast(acp.Agent, connect),
            input_stream,
            output_stream,
            use_unstable_protocol=True,
            **connection_kwargs,
        )


@contextmanager
def _redirect_stdout_to_stderr() -> Iterator[None]:
    """Redirect stdout at the descriptor level, to include native code and child processes."""
    descriptor = sys.stdout.fileno()
    original_descriptor = os.dup(descriptor)
    os.dup2(sys.stderr.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(original_descriptor, descriptor)
        os.close(original_descriptor)
