"""A minimal ACP agent with Cursor's extensions, which calls the scripted model.

It uses only the standard library, so that it starts quickly and shares no code with the client.
The environment variable `QUIRKS` lists the faults to simulate, separated by spaces.
"""

import asyncio
import itertools
import json
import os
import signal
import sys
from pathlib import Path
from threading import Thread
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

QUIRKS = os.environ.get("QUIRKS", "").split()
SESSIONS_DIRECTORY = Path.home() / "sessions"
PERMISSION_OPTIONS = [
    {"optionId": option_kind.replace("_", "-"), "name": option_kind, "kind": option_kind}
    for option_kind in ("allow_always", "allow_once", "reject_once")
]
BUILTIN_TOOLS = ("shell", "request", "notify", "flood")


class JsonRpcError(Exception):
    """A JSON-RPC error. `args` is `(code, message)`."""


def write_message(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def post_json(url, body, headers=()):
    default_headers = {
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
    }
    request = Request(url, json.dumps(body).encode(), default_headers | dict(headers))
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


class Agent:
    def __init__(self):
        self.request_ids = itertools.count()
        self.pending_responses = {}
        self.tasks = set()
        self.is_logged_in = "login" not in QUIRKS
        self.model = "scripted"

    def receive_message(self, message):
        if "method" not in message:
            self.pending_responses.pop(message["id"]).set_result(
                message.get("result", message.get("error"))
            )
        elif message["method"] == "session/cancel":
            if "ignore-cancel" not in QUIRKS:
                self.turn_task.cancel()
        else:
            self.tasks.add(asyncio.create_task(self.handle_request(message)))

    async def handle_request(self, message):
        handler = getattr(self, "handle_" + message["method"].replace("/", "_"))
        try:
            write_message(id=message["id"], result=await handler(**message["params"]))
        except JsonRpcError as error:
            write_message(id=message["id"], error={"code": error.args[0], "message": error.args[1]})
        except Exception as error:
            write_message(id=message["id"], error={"code": -32603, "message": repr(error)})

    async def send_request(self, method, params):
        id = f"r{next(self.request_ids)}"
        self.pending_responses[id] = asyncio.Future()
        write_message(id=id, method=method, params={"sessionId": self.session_id, **params})
        return await asyncio.shield(self.pending_responses[id])

    def send_update(self, update_type, /, **update_fields):
        session_update = {"sessionUpdate": update_type, **update_fields}
        write_message(
            method="session/update", params={"sessionId": self.session_id, "update": session_update}
        )

    def send_chunk(self, kind, text):
        self.send_update(f"agent_{kind}_chunk", content={"type": "text", "text": text})

    async def handle_initialize(self, **client_params):
        if "hang-on-init" in QUIRKS:
            await asyncio.Future()
        if "crash-on-start" in QUIRKS and not (Path.home() / "tried").exists():
            (Path.home() / "tried").touch()
            os._exit(1)
        if "first-run" in QUIRKS and not (Path.home() / "set-up").exists():
            with (Path.home() / "first-runs").open("a") as run_log_file:
                run_log_file.write("run\n")
            # Delay so that a concurrent process also observes that the `set-up` file is missing.
            await asyncio.sleep(0.3)
            (Path.home() / "set-up").touch()
        auth_method_ids = ["cursor_login", *(["other"] if "two-logins" in QUIRKS else [])]
        return {
            "protocolVersion": 1,
            "agentInfo": json.loads(os.environ.get("AGENT_INFO", "null")),
            "agentCapabilities": {"loadSession": True, "mcpCapabilities": {"http": True}},
            "authMethods": [{"id": id, "name": id} for id in auth_method_ids],
        }

    async def handle_authenticate(self, methodId):
        self.is_logged_in = methodId == "cursor_login"
        return {}

    async def handle_session_new(self, cwd, mcpServers):
        if not self.is_logged_in:
            raise JsonRpcError(-32000, "Authentication required")
        self.session_id, self.messages, self.servers = str(uuid4()), [], mcpServers
        return {"sessionId": self.session_id, **self.get_config_options()}

    async def handle_session_load(self, sessionId, cwd, mcpServers):
        if not (SESSIONS_DIRECTORY / sessionId).exists():
            raise JsonRpcError(-32002, "Resource not found")
        self.session_id, self.servers = sessionId, mcpServers
        self.messages = json.loads((SESSIONS_DIRECTORY / sessionId).read_text())
        self.send_chunk("message", "An old answer, replayed.")
        return self.get_config_options()

    async def handle_session_set_config_option(self, sessionId, configId, value):
        self.model = value
        return self.get_config_options()

    def get_config_options(self):
        model_choices = [{"value": name, "name": name} for name in ("scripted", "large")]
        model_option = {"id": "brain", "name": "Model", "category": "model", "type": "select"}
        return {
            "configOptions": [
                {**model_option, "currentValue": self.model, "options": model_choices}
            ]
        }

    async def handle_session_prompt(self, sessionId, prompt):
        self.messages.append({"role": "user", "content": prompt[0]["text"]})
        self.turn_task = asyncio.current_task()
        try:
            while await self.run_step():
                pass
        except asyncio.CancelledError:
            return {"stopReason": "cancelled"}
        SESSIONS_DIRECTORY.mkdir(exist_ok=True)
        (SESSIONS_DIRECTORY / sessionId).write_text(json.dumps(self.messages))
        return {"stopReason": "end_turn"}

    async def run_step(self):
        mcp_tools = (await self.send_mcp_request("tools/list"))["tools"] if self.servers else []
        tool_names = self.tool_names = [
            *BUILTIN_TOOLS,
            *(f"band-{tool['name']}" for tool in mcp_tools),
        ]
        tools = [{"type": "function", "function": {"name": name}} for name in tool_names]
        body = {"model": self.model, "messages": self.messages, "tools": tools}
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        try:
            response = await asyncio.to_thread(
                post_json, url, body, {"authorization": "Bearer none"}
            )
        except HTTPError as error:
            raise JsonRpcError(-32603, f"The model request failed: HTTP {error.code}.") from None
        message = response["choices"][0]["message"]
        self.send_chunk("thought", message.get("reasoning_content") or "")
        for character in message.get("content") or "":
            self.send_chunk("message", character)
        tool_calls = message.get("tool_calls") or []
        tool_results = await asyncio.gather(*map(self.call_tool, tool_calls))
        self.messages += [message, *tool_results]
        return bool(tool_calls)

    async def call_tool(self, call):
        id, name = call["id"], call["function"]["name"]
        arguments = json.loads(call["function"]["arguments"])
        if name in BUILTIN_TOOLS:
            output = await getattr(self, f"run_{name}_tool")(id, **arguments)
        elif name not in self.tool_names:
            output = "No such tool."
        elif await self.request_permission(id, name, "other", arguments):
            result = await self.send_mcp_request(
                "tools/call", name=name.removeprefix("band-"), arguments=arguments
            )
            output = self.finish_tool_call(id, "completed", result["content"][0]["text"])
        else:
            output = self.finish_tool_call(id, "failed", "Refused.")
        return {"role": "tool", "tool_call_id": id, "content": output or "Done."}

    async def send_mcp_request(self, method, **params):
        server = self.servers[-1]
        headers = [(header["name"], header["value"]) for header in server["headers"]]
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return (await asyncio.to_thread(post_json, server["url"], body, headers))["result"]

    async def request_permission(self, id, title, kind, arguments):
        self.send_update("tool_call", toolCallId=id, title=title, kind=kind, rawInput=arguments)
        request = {"toolCall": {"toolCallId": id}, "options": PERMISSION_OPTIONS}
        permission_outcome = (await self.send_request("session/request_permission", request))[
            "outcome"
        ]
        return (
            permission_outcome.get("optionId")
            if permission_outcome.get("optionId", "").startswith("allow")
            else None
        )

    def finish_tool_call(self, id, status, text):
        content = [{"type": "content", "content": {"type": "text", "text": text}}]
        self.send_update("tool_call_update", toolCallId=id, status=status, content=content)
        return text

    async def run_shell_tool(self, id, command, title="shell"):
        if not (
            selected_option_id := await self.request_permission(
                id, title, "execute", {"command": command}
            )
        ):
            return self.finish_tool_call(id, "failed", "Refused.")
        process = await asyncio.create_subprocess_shell(
            command,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
        output, _ = await process.communicate()
        return self.finish_tool_call(id, "completed", f"{selected_option_id}: {output.decode()}")

    async def run_request_tool(self, id, method, params):
        return json.dumps(await self.send_request(method, params))

    async def run_notify_tool(self, id, method, params):
        write_message(method=method, params=params)

    async def run_flood_tool(self, id, count, size=1):
        for index in range(count):
            self.send_chunk("thought", "x" * size)
            entry = {"content": f"step {index}", "status": "pending", "priority": "low"}
            self.send_update("plan", entries=[entry])


async def main():
    loop, agent = asyncio.get_running_loop(), Agent()

    def read_stdin():
        for line in sys.stdin:
            loop.call_soon_threadsafe(agent.receive_message, json.loads(line))
        if "ignore-cancel" not in QUIRKS:
            os._exit(0)

    if "ignore-cancel" in QUIRKS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print("Welcome to your shell!\n[1, 2]", flush=True)
    Thread(target=read_stdin, daemon=True).start()
    await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(main())
