import asyncio
import json
import re
import signal

import httpx
import parlant.sdk as parlant
import pytest

from band.adapters.parlant import ParlantAdapter, ParlantAdapterConfig
from band.errors import BandConfigError
from band.integrations.parlant import running_parlant_server
from band.testing import AdapterHarness, AdapterSuite
from band.testing.model import Call, Fail, Hang
from tests.integrations.parlant import prompts

SERVER_OPTIONS = {"log_level": parlant.LogLevel.CRITICAL}


class ParlantHarness(AdapterHarness):
    def make_adapter(self, model, config=None, guideline=None, **options):
        if "server" not in options:
            options |= {"nlp_service": parlant.NLPServices.openai, "server_options": SERVER_OPTIONS}
        adapter = ParlantAdapter(ParlantAdapterConfig(**config or {}), **options)
        default_guideline = {"action": "Help.", "matcher": parlant.MATCH_ALWAYS, "track": False}
        adapter.add_guideline(**guideline or default_guideline)
        return adapter

    def offers(self, request, name):
        [exchange] = [
            candidate_exchange
            for candidate_exchange in self._exchanges
            if request in candidate_exchange.requests
        ]
        return any(
            re.search(rf"built-in:{name}\b", self.seen(model_request))
            for model_request in exchange.requests
        )

    def _respond(self, request):
        """Select the scripted response by prompt type. Parlant evaluates tools concurrently."""
        exchange = next(
            (
                candidate_exchange
                for candidate_exchange in reversed(self._exchanges)
                if candidate_exchange.cue in self.seen(request)
            ),
            None,
        )
        tool = prompts.find_candidate_tool(request)
        if exchange is None or not (tool or prompts.is_message_request(request)):
            return prompts.GUIDELINE_APPLIES
        exchange.requests.append(request)
        response_parts = [
            response_part
            for response in exchange.answers
            for response_part in (response if isinstance(response, list) else [response])
        ]
        hang_steps = [
            response_part for response_part in response_parts if isinstance(response_part, Hang)
        ]
        if fail_steps := [
            response_part for response_part in response_parts if isinstance(response_part, Fail)
        ]:
            return fail_steps[0]
        if tool:
            tool_calls = [
                response_part
                for response_part in response_parts
                if isinstance(response_part, Call) and response_part.name == tool
            ]
            arguments = [json.loads(call.argument_text) for call in tool_calls]
            evaluation_count = [
                prompts.find_candidate_tool(model_request) for model_request in exchange.requests
            ].count(tool)
            return [
                *hang_steps,
                prompts.build_tool_response(*arguments, is_already_staged=evaluation_count > 1),
            ]
        return [
            *hang_steps,
            prompts.build_message_response(
                [
                    response_part
                    for response_part in response_parts
                    if isinstance(response_part, str)
                ][-1]
            ),
        ]


class TestSuite(ParlantHarness, AdapterSuite):
    pass


class TestParlant(ParlantHarness):
    async def test_managed_server_binds_loopback_rejects_browsers_and_cleans_up(self):
        signal_handlers = [
            signal.getsignal(signal_number) for signal_number in (signal.SIGINT, signal.SIGTERM)
        ]
        await self.start()
        assert [
            signal.getsignal(signal_number) for signal_number in (signal.SIGINT, signal.SIGTERM)
        ] == signal_handlers
        server = self.adapter.server
        assert server.host == "127.0.0.1"
        async with httpx.AsyncClient() as client:
            url = f"http://127.0.0.1:{server.port}/agents"
            assert [agent["name"] for agent in (await client.get(url)).json()] == ["Bot"]
            assert (
                await client.get(url, headers={"Origin": "http://page.test"})
            ).status_code == 403
        await self.lab.agents["Bot"].stop()
        for port in server.port, server.tool_service_port:
            with pytest.raises(ConnectionRefusedError):
                await asyncio.open_connection("127.0.0.1", port)

    async def test_conditional_guideline_exposes_only_its_tools(self):
        bookings = []

        def book_table(seats: int, window: bool, names: list[str], note: str = "none") -> str:
            """Book a table."""
            bookings.append((seats, window, names, note))
            return "é" * 40_000

        async def configure_agent(server, agent):
            tools = [
                tool_entry
                for tool_entry in self.adapter.tools
                if tool_entry.tool.name == "book_table"
            ]
            await agent.create_guideline("They want a table", "Book it.", tools=tools)
            with pytest.raises(RuntimeError, match="before the agent starts"):
                self.adapter.add_guideline("Too", "late")

        guideline_without_tools = {
            "action": "Be kind.",
            "matcher": parlant.MATCH_ALWAYS,
            "tools": [],
        }
        room = await self.open_room(
            additional_tools=[book_table],
            guideline=guideline_without_tools,
            configure=configure_agent,
            config={"name": "Host", "custom_section": "We close at ten."},
        )
        call = Call("book_table", seats=2, window=False, names=["Ana", "O'Neil"])
        exchange = await self.exchange(room, call, "Booked.")
        assert bookings == [(2, False, ["Ana", "O'Neil"], "none")]
        assert {prompts.find_candidate_tool(request) for request in exchange.requests} == {
            "book_table",
            None,
        }
        draft_prompt = self.seen(exchange.requests[-1])
        for expected in "Host", "close at ten", "Be kind.":
            assert expected in draft_prompt
        assert 1000 < draft_prompt.count("u00e9") + draft_prompt.count("é") < 10_000
        assert room.replies == ["Booked."]

    async def test_tool_without_arguments_runs_only_when_requested(self):
        tool_calls = []

        def delete_data() -> None:
            """Delete all data."""
            tool_calls.append(True)

        room = await self.open_room(additional_tools=[delete_data])
        await self.exchange(room, "Nothing to do.")
        assert (tool_calls, room.replies) == ([], ["Nothing to do."])

    async def test_timeout_is_reported_and_history_is_restored_after_restart(self):
        room = await self.open_room(config={"response_timeout": 0.5})
        await self.send(room, [Hang(), "Too late."], text="My bird is grey.")
        await self.settle(room)
        [error] = room.timeline.of_kind("error")
        assert error.metadata["failure"]["code"] == "timeout"
        assert "response_timeout" in error.text
        await self.start()
        exchange = await self.exchange(room, "Grey.")
        assert "My bird is grey." in self.seen(exchange.requests[-1])

    async def test_users_server_and_agent_are_used_and_left_running(self):
        agents = []

        async def create_agent(server):
            agents.append(await server.create_agent("Otto", "Sells bicycles."))

        options = {"nlp_service": parlant.NLPServices.openai, **SERVER_OPTIONS}
        async with running_parlant_server(setup=create_agent, **options) as server:
            room = await self.open_room(server=server, parlant_agent=agents[0])
            exchange = await self.exchange(room, "One.\n\nTwo.")
            assert "Sells bicycles." in self.seen(exchange.requests[-1])
            assert room.replies == ["One.\n\nTwo."]
            await self.lab.agents["Bot"].stop()
            async with httpx.AsyncClient() as client:
                customers_response = await client.get(f"http://127.0.0.1:{server.port}/customers")
            assert f"band-{room.id}" in customers_response.text

    async def test_startup_failure_raises_instead_of_exiting(self, monkeypatch):
        monkeypatch.delenv("OPENAI_API_KEY")
        with pytest.raises(BandConfigError, match="did not start"):
            await self.start()


async def test_server_rejects_non_loopback_address():
    with pytest.raises(BandConfigError, match="loopback"):
        async with running_parlant_server(host="0.0.0.0"):
            pass


@pytest.mark.parametrize(
    ("config", "options"),
    [
        ({}, {"parlant_agent": "agent"}),
        ({}, {"server": "server", "nlp_service": parlant.NLPServices.openai}),
        ({}, {"server": "server", "server_options": SERVER_OPTIONS}),
        ({"custom_section": "Hi."}, {"server": "server", "parlant_agent": "agent"}),
    ],
)
def test_rejects_conflicting_options(config, options):
    with pytest.raises(ValueError, match=r"server|parlant_agent"):
        ParlantAdapter(ParlantAdapterConfig(**config), **options)


@pytest.mark.parametrize("name", ["server", "parlant_agent"])
def test_server_and_agent_properties_raise_before_start(name):
    with pytest.raises(RuntimeError, match="until the agent starts"):
        getattr(ParlantAdapter(), name)
