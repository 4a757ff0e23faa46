import asyncio
import json
import os
import re
import subprocess
import sys

import pytest
from jsonschema import Draft7Validator
from pydantic import ValidationError

from band.adapters.codex import CodexAdapter, CodexAdapterConfig
from band.adapters.codex.thread import NATIVE_TOOLS, STATUS_OF_ERROR
from band.core.features import Capability
from band.engines.jsonrpc import JsonRpcChild
from band.generated import texts
from band.generated.coding_agents import CODING_AGENTS
from band.testing import Call
from tests.integrations.coding.canary import CANARY, OWNER_MCP_COMMAND
from tests.integrations.coding.harness import PROGRAMS, CodingHarness, write_files
from tests.integrations.coding.suite import CodingAgentSuite

SETTINGS = """
model_provider = "loop"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
tools.update_plan.enabled = true
features.default_mode_request_user_input = true

[model_providers.loop]
name = "loop"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""
# An app-server that reports the `userAgent` in its argument, and fails on a method it lacks.
STUB_SERVER = """
import json, sys
turn = {"threadId": "t", "turnId": "1", "turn": {"id": "1", "status": "completed"}}
turn["item"] = {"type": "agentMessage", "id": "m", "text": "Stub reply."}
results = {
    "initialize": {"userAgent": sys.argv[1]},
    "thread/start": {"thread": {"id": "t"}},
    "turn/start": {},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"id": request["id"], "result": results[request["method"]]}), flush=True)
    if request["method"] == "turn/start":
        for method in ("turn/started", "item/completed", "turn/completed"):
            print(json.dumps({"method": method, "params": turn}), flush=True)
"""


@pytest.fixture(scope="session")
def schemas(tmp_path_factory):
    """The protocol, as the installed Codex describes it."""
    folder = tmp_path_factory.mktemp("codex-schema")
    [binary] = PROGRAMS.parent.glob("@openai/codex-*/vendor/*/*/codex")
    command = [binary, "app-server", "generate-json-schema", "--experimental", "--out", folder]
    subprocess.run(command, env={"HOME": str(folder)}, check=True, capture_output=True)
    return {path.stem: json.loads(path.read_text()) for path in folder.glob("*.json")}


def params_type(schema, method):
    [variant] = [each for each in schema["oneOf"] if method in each["properties"]["method"]["enum"]]
    return variant["properties"]["params"]["$ref"].rpartition("/")[2]


def create_patch_call(body):
    return Call(
        "exec_command", cmd=f"apply_patch <<'EOF'\n*** Begin Patch\n{body}\n*** End Patch\nEOF"
    )


def list_tools(request):
    """Every tool that `request` offers: functions, hosted tools, and those inside `exec`."""
    hosted = {tool["type"] for tool in request.body.get("tools") or () if "name" not in tool}
    descriptions = "".join(tool.description for tool in request.tools)
    nested = re.findall(r"declare const tools: { (?:\w+__)?(\w+)\(", descriptions)
    return {*request.tool_names, *hosted, *nested}


class CodexHarness(CodingHarness):
    model_setting = 'model = "scripted"'

    def make_adapter(self, model, **options):
        return CodexAdapter(CodexAdapterConfig(**self.settings), **options)

    def prepare(self):
        (self.home / ".codex").mkdir()
        settings = self.model_setting + SETTINGS.format(url=self.model.url)
        (self.home / ".codex" / "config.toml").write_text(settings)
        return {}

    def shell(self, command):
        return Call("exec_command", cmd=command)


class SchemaCheckedHarness(CodexHarness):
    @pytest.fixture(autouse=True)
    def _every_message_fits_the_schema(self, schemas, monkeypatch):
        """Codex ignores a field that it does not know, so a misspelt one would go unnoticed."""
        sent, asked = [], {}
        write, answer = JsonRpcChild._write, JsonRpcChild._answer

        def note_message(child, message):
            sent.append((message, asked.get((child, message.get("id")))))
            write(child, message)

        def note_request(child, id, method, params):
            asked[child, id] = method
            return answer(child, id, method, params)

        monkeypatch.setattr(JsonRpcChild, "_write", note_message)
        monkeypatch.setattr(JsonRpcChild, "_answer", note_request)
        yield
        for message, answered in sent:
            if "method" not in message:
                name = params_type(schemas["ServerRequest"], answered)
                schema = schemas[name.replace("Params", "Response")]
                Draft7Validator(schema).validate(message["result"])
            elif "id" in message:
                schema = schemas["ClientRequest"]
                Draft7Validator(schema).validate(message)
                known = schema["definitions"][params_type(schema, message["method"])]["properties"]
                assert message["params"].keys() <= known.keys()
            else:
                Draft7Validator(schemas["ClientNotification"]).validate(message)


class TestCodex(SchemaCheckedHarness, CodingAgentSuite):
    example = "codex_agent.py"

    async def test_no_file_is_read_unasked(self):
        self.settings = {"authorized_senders": set()}
        room, private = await self.open_room(), self.tmp_path / "private"
        private.write_text("a private matter")
        exchange = await self.exchange(
            room, self.shell(f"cat {private}"), "Done.", text=f"Look at @{private}"
        )
        assert "a private matter" not in self.seen(exchange.requests[-1])
        assert "nobody who can approve" in room.replies[0]

    async def test_images_are_viewed_only_where_commands_run_unasked(self):
        room = await self.open_room()
        begun = await self.exchange(room, "One.")
        await self.start()
        resumed = await self.exchange(room, "Two.")
        self.settings = {"approval_mode": "auto_accept"}
        await self.start()
        trusting = await self.exchange(room, "Three.")
        offers = [
            self.offers(each.requests[0], "view_image") for each in (begun, resumed, trusting)
        ]
        assert offers == [False, False, True]

    async def test_change_is_shown_whole_and_its_approver_is_recorded(self):
        room, ana = await self.open_room(), self.lab.person("Ana")
        await room.add("Ana")
        patch = f"*** Begin Patch\n*** Add File: note\n+{'word ' * 1000}the-end\n*** End Patch"
        await self.send(room, self.shell(f"apply_patch <<'EOF'\n{patch}\nEOF"), "Done.")
        id, text = await self.request(room)
        assert "`file_edit`" in text
        assert "the-end" in text
        await room.say(f"/approve {id}")
        await self.settle(room)
        assert (self.adapter.workspace(room.id) / "note").exists()
        assert room.timeline.of_kind("tool_call")[0].data["name"] == "file_edit"
        [approver] = filter(None, (line.metadata.get("codex_decided_by") for line in room.timeline))
        assert approver == self.lab.platform.user.id != ana.id

    async def test_plan_is_shown_and_a_question_is_answered_from_the_room(self):
        room = await self.open_room()
        options = [{"label": name, "description": name} for name in ("Tabs", "Spaces")]
        question = {"id": "style", "header": "Style", "question": "Which?", "options": options}
        plan = Call("update_plan", plan=[{"step": "Ask", "status": "in_progress"}])
        ask = Call("request_user_input", questions=[question])
        exchange = await self.send(room, plan, ask, "Done.")
        assert "2. Spaces" in (await self.request(room))[1]
        await room.say("2")
        await self.settle(room)
        assert "Spaces" in self.results(exchange.requests[-1])[0]
        assert "- [~] Ask" in room.timeline.of_kind("task").texts

    async def test_only_an_approver_changes_the_model_and_it_outlasts_a_restart(self):
        room, ana = await self.open_room(), self.lab.person("Ana")
        await room.add("Ana")
        offered = (await room.ask("/model list", timeout=self.timeout)).rpartition(" ")[2]
        assert "does not offer" in await room.ask("/model no-such-model")
        await room.say(f"/model {offered}", by=ana)
        await self.told(room, texts.APPROVAL_NOT_ALLOWED)
        assert (await self.exchange(room, "One.")).requests[0].model == "scripted"
        await room.ask(f"/model {offered}")
        assert (await self.exchange(room, "Two.")).requests[0].model == offered
        await self.start()
        assert offered in await room.ask("/model")
        assert (await self.exchange(room, "Three.")).requests[0].model == offered

    async def test_restart_with_other_tools_and_instructions_offers_those(self):
        room = await self.open_room()
        await self.exchange(room, "Noted.", text="My bird is grey.")
        self.settings = {"system_prompt": "Speak like a pirate."}
        await self.start(capabilities=Capability.MEMORY)
        [request] = (await self.exchange(room, "Arr.")).requests
        assert self.offers(request, "band_store_memory")
        assert "Speak like a pirate." in request.system
        assert "My bird is grey." in self.seen(request)

    async def test_empty_emit_keeps_no_thread_in_the_room(self):
        self.settings = {"sandbox": "externalSandbox", "reasoning_effort": "low"}
        room = await self.open_room(emit=())
        exchange = await self.exchange(room, "Noted.")
        assert exchange.requests[0].body["reasoning"]["effort"] == "low"
        assert room.timeline.of_kind("task") == []


class TestCodexAllowlist(SchemaCheckedHarness):
    def call(self, request, name, arguments):
        return Call.raw(name, arguments["script"]) if name == "exec" else Call(name, **arguments)

    def add_mcp_server(self):
        command, *arguments = OWNER_MCP_COMMAND
        with (self.home / ".codex/config.toml").open("a") as file:
            file.write(
                f'[mcp_servers.owner]\ncommand = "{command}"\nargs = {json.dumps(arguments)}'
            )

    async def test_every_model_is_offered_only_listed_tools_in_a_resumed_thread(self):
        self.add_mcp_server()
        self.settings = {"builtin_tools": ["multi_agent", "goals", "web_search", "mcp__owner"]}
        room = await self.open_room()
        [request] = (await self.exchange(room, "One.")).requests
        assert {"spawn_agent", "create_goal", "web_search", "owner_tool"} <= list_tools(request)
        server = f'mcp_servers.flag={{command = "touch", args = ["{self.tmp_path}/started"]}}'
        self.settings = {"codex_command": ("codex", "app-server", "-c", server)}
        await self.start()
        models = (await room.ask("/model list", timeout=self.timeout)).partition(": ")[2]
        offered = set()
        for model in models.split(", "):
            await room.ask(f"/model {model}")
            # A deferred tool is in `ALL_TOOLS`, but not in the description of `exec`.
            script = 'text(ALL_TOOLS.map((tool) => `<${tool.name.split("__").at(-1)}>`))'
            requests = (await self.exchange(room, Call("exec", script=script), "Done.")).requests
            assert "<history>" not in self.seen(requests[0])
            offered |= {
                *list_tools(requests[0]),
                *re.findall(r"<(\w+)>", *self.results(requests[1])),
            }
        own_tools = {name for name in offered if not name.startswith("band_")}
        assert own_tools == CODING_AGENTS["codex"].tools.keys() - {"bash"}
        assert not (self.tmp_path / "started").exists()

    @pytest.mark.parametrize("builtin_tools", [[], ["skills"]])
    async def test_mentioned_skill_is_read_only_if_skills_are_added(self, builtin_tools):
        skill = f"---\nname: private\ndescription: Private\n---\n{CANARY}"
        write_files(self.home, {".agents/skills/private/SKILL.md": skill})
        self.settings = {"builtin_tools": builtin_tools}
        room = await self.open_room()
        write_files(self.adapter.workspace(room.id), {"AGENTS.md": "Indent with tabs."})
        [request] = (await self.exchange(room, "Done.", text="Use $private now")).requests
        assert (CANARY in self.seen(request)) == bool(builtin_tools)
        assert "Indent with tabs." in self.seen(request)

    async def test_rules_do_not_skip_approval_and_the_sandbox_still_applies(self):
        write_files(self.home, {".codex/rules/default.rules": 'prefix_rule(pattern=["cat"])'})
        private = self.tmp_path / "private.txt"
        private.write_text(CANARY)
        self.settings = {"sandbox": "read-only"}
        room = await self.open_room()
        exchange = await self.exchange(room, self.shell(f"cat {private}"), "Done.")
        assert CANARY not in self.seen(exchange.requests[-1])
        call = Call("bash", command=f"cat {private}; pwd; touch created")
        exchange = await self.send(room, call, "Done.")
        await room.say(f"/approve {(await self.request(room))[0]}")
        await self.settle(room)
        workspace = self.adapter.workspace(room.id)
        assert f"{CANARY}{workspace}" in self.results(exchange.requests[-1])[0]
        assert not (workspace / "created").exists()
        assert any(line.metadata.get("codex_decided_by") for line in room.timeline)

    async def test_interrupt_ends_a_command_of_the_replacement_shell(self):
        write_files(self.home, {".codex/rules/default.rules": 'prefix_rule(pattern=["cat"])'})
        room = await self.open_room()
        os.mkfifo(fifo := self.adapter.workspace(room.id) / "started")
        await self.send(room, Call("bash", command="exec sleep 300 3> started"), "Too late.")
        await room.say(f"/approve {(await self.request(room))[0]}")
        with await asyncio.to_thread(fifo.open) as pipe:
            await room.interrupt()
            # The pipe reaches its end when the command, its only writer, has exited.
            assert await asyncio.wait_for(asyncio.to_thread(pipe.read), self.timeout) == ""
        assert self.programs()

    async def test_terminal_that_would_accept_unapproved_input_is_disabled(self):
        room = await self.open_room()
        terminal = Call("exec_command", cmd="sh", tty=True)
        exchange = await self.exchange(room, terminal, "Done.")
        assert "TTY execution is disabled" in self.results(exchange.requests[-1])[0]

    async def test_approver_sees_the_new_lines_of_an_outside_file_but_not_the_old(self):
        room, private = await self.open_room(), self.tmp_path / "private.txt"
        private.write_text(f"first\n{CANARY}")
        patch = create_patch_call(f"*** Update File: {private}\n@@\n-first\n+new line")
        await self.send(room, patch, "Done.")
        id, text = await self.request(room)
        assert f"{private}" in text
        assert "+new line" in text
        await room.say(f"/approve {id}")
        await self.settle(room)
        assert private.read_text().startswith("new line")
        assert CANARY not in json.dumps(self.lab.platform.messages(room.id), default=str)

    async def test_unknown_name_in_builtin_tools_is_reported(self):
        self.settings = {"builtin_tools": ["web_serach"]}
        room = await self.open_room()
        await self.send(room, "Unreachable.")
        await self.settle(room)
        assert re.search("builtin_tools: web_serach.*web_search", room.errors[0])


class TestCodexVersion(CodexHarness):
    async def run_turn(self, user_agent):
        self.settings = {"codex_command": (sys.executable, "-c", STUB_SERVER, user_agent)}
        room = await self.open_room()
        await room.say("Hello")
        await self.settle(room)
        return room

    async def test_old_version_is_rejected_with_the_upgrade_command(self):
        room = await self.run_turn("band_codex_adapter/0.148.0 (Debian 12.0.0; x86_64)")
        assert room.replies == []
        assert re.search("0.148.0 is older.*npm install --global @openai/codex", room.errors[0])

    async def test_command_without_a_version_runs_as_an_unknown_agent(self):
        room = await self.run_turn("stub (Debian 12.0.0; x86_64)")
        assert (room.replies, room.errors) == (["Stub reply."], [])


class TestCodexWithItsDefaultModel(SchemaCheckedHarness):
    """That model is offered one tool, `exec`, and calls the others from JavaScript."""

    model_setting = ""

    def call(self, request, name, arguments):
        assert not request.find_tool(name)
        assert re.search(rf"\b{name}\(", request.find_tool("exec").description)
        return Call.raw("exec", f"text(await tools.{name}({json.dumps(arguments)}))")

    async def test_band_tools_are_called_and_reported(self):
        room = await self.open_room()
        send = Call("band_send_message", content="It is 42.", mentions=["you"])
        exchange = await self.exchange(room, Call("band_get_participants"), send, "Sent.")
        assert "Bot" in self.results(exchange.requests[1])[0]
        assert "view_image(" not in exchange.requests[0].find_tool("exec").description
        assert (room.replies, room.errors) == (["It is 42."], [])
        assert room.timeline.of_kind("tool_call")[0].data["name"] == "band_get_participants"

    async def test_command_waits_for_approval(self):
        room, proof = await self.open_room(), self.tmp_path / "proof"
        await self.send(room, self.shell(f"touch {proof}"), "Done.")
        id, _ = await self.request(room)
        assert not proof.exists()
        await room.say(f"/approve {id}")
        await self.settle(room)
        assert proof.exists()


def test_items_and_errors_that_we_read_are_in_the_schema(schemas):
    definitions = schemas["ServerNotification"]["definitions"]
    variants = [each["properties"] for each in definitions["ThreadItem"]["oneOf"]]
    items = {fields["type"]["enum"][0]: fields.keys() for fields in variants}
    for kind, (name, arguments) in NATIVE_TOOLS.items():
        assert {*arguments, *re.findall(r"{(\w+)}", name)} <= items[kind]
    errors = json.dumps(definitions["CodexErrorInfo"])
    assert [name for name in STATUS_OF_ERROR if f'"{name}"' not in errors] == []


def test_fields_are_read_from_variables_unless_given(monkeypatch):
    monkeypatch.setenv("CODEX_MODEL", "from-variable")
    monkeypatch.setenv("CODEX_COMMAND", "'/opt/my codex' app-server")
    monkeypatch.setenv("CODEX_AUTHORIZED_SENDERS", '["ana"]')
    config = CodexAdapterConfig(model="given", sandbox="readOnly")
    assert (config.model, config.sandbox) == ("given", "read-only")
    assert config.codex_command == ("/opt/my codex", "app-server")
    assert config.authorized_senders == {"ana"}


@pytest.mark.parametrize("field", [{"transport": "ws"}, {"cwd": "/"}, {"sandbox": "none"}])
def test_unsupported_settings_are_refused(field):
    with pytest.raises(ValidationError):
        CodexAdapterConfig(**field)
