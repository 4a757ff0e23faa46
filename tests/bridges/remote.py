"""A remote agent on the A2A SDK's own server."""

import asyncio
from contextlib import AsyncExitStack

from a2a import types as a2a
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from starlette.applications import Starlette
from starlette.responses import Response

from band.engines.listener import serve_app


class Remote(AgentExecutor):
    """An A2A agent that selects its response by message text.

    `received_messages` lists each message's text, context id and task id.
    """

    def __init__(self):
        self.received_messages, self.cancelled_task_ids, self.queued_errors = [], [], []
        self.release_event, self.finished_event = asyncio.Event(), asyncio.Event()
        self.should_abort_streams = False
        self.exit_stack = AsyncExitStack()

    async def __call__(self, scope, receive, send):
        async def send_one_event(message):
            await send(message)
            if message.get("more_body"):
                raise ConnectionResetError

        app = Response(status_code=self.queued_errors.pop()) if self.queued_errors else self.app
        await app(scope, receive, send_one_event if self.should_abort_streams else send)

    async def serve(
        self, card_path="/.well-known/agent-card.json", version="1.0", binding="JSONRPC", token=None
    ):
        self.url = (await self.exit_stack.enter_async_context(serve_app(self, token=token))).url
        agent_interface = a2a.AgentInterface(
            url=f"{self.url}/rpc", protocol_binding=binding, protocol_version=version
        )
        self.card = a2a.AgentCard(
            name="Remote",
            description="Selects its behaviour by message text",
            version="1",
            default_input_modes=["text/plain"],
            default_output_modes=["text/plain"],
            skills=[a2a.AgentSkill(id="all", name="All", description="Anything", tags=["test"])],
            supported_interfaces=[agent_interface],
            capabilities=a2a.AgentCapabilities(streaming=True),
        )
        self.card_path = card_path
        self.reset_task_store()
        return self

    def reset_task_store(self):
        request_handler = DefaultRequestHandler(self, InMemoryTaskStore(), self.card)
        self.exit_stack.push_async_callback(request_handler.aclose)
        self.app = Starlette(
            routes=[
                *create_agent_card_routes(self.card, card_url=self.card_path),
                *create_jsonrpc_routes(request_handler, "/rpc", enable_v0_3_compat=True),
                *create_rest_routes(request_handler, path_prefix="/rpc"),
            ]
        )

    async def execute(self, context, event_queue):
        text = context.get_user_input()
        self.received_messages.append((text, context.context_id, context.task_id))
        if text == "chat":
            await event_queue.enqueue_event(new_text_message("hi", context_id=context.context_id))
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)

        def create_message(content):
            return task.new_agent_message([a2a.Part(text=content)])

        await task.start_work(create_message("Working on it"))
        if text == "book":
            await task.requires_input(create_message("Which day?"))
            return
        if text.startswith("TASK_STATE_"):
            await task.update_status(
                a2a.TaskState.Value(text), create_message("No: token=abcd1234")
            )
            return
        if text == "wait":
            await self.release_event.wait()
        if text == "chunks":
            await task.add_artifact([a2a.Part(text="Hel")], "a")
            await task.add_artifact([a2a.Part(text="draft")], "b")
            await task.add_artifact([a2a.Part(text="lo")], "a", append=True)
            await task.add_artifact([new_data_part({"ok": True})], "b")
        await task.complete(create_message(f"done: {text}"))
        self.finished_event.set()

    async def cancel(self, context, event_queue):
        self.cancelled_task_ids.append(context.task_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()
