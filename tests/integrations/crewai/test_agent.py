import asyncio
import threading

from pydantic import BaseModel

from band.adapters.crewai import CrewAIAdapter, CrewAIAdapterConfig
from band.errors import TurnError
from band.testing import AdapterHarness, AdapterSuite
from band.testing.model import Call, Fail, Hang, Stop


class CrewAIHarness(AdapterHarness):
    def make_adapter(self, model, config=None, **options):
        return CrewAIAdapter(CrewAIAdapterConfig(**config or {}), **options)


class TestSuite(CrewAIHarness, AdapterSuite):
    pass


class TestCrewAI(CrewAIHarness):
    async def test_role_goal_and_backstory_precede_sdk_prompt(self):
        config = {"role": "Pilot", "goal": "Land safely", "backstory": "Flew gliders."}
        room = await self.open_room(config=config | {"custom_section": "Use knots."})
        system_prompt = (await self.exchange(room, "Roger.")).requests[0].system
        section_offsets = [
            system_prompt.index(text) for text in ("Pilot", "gliders", "band_no_reply", "knots")
        ]
        assert section_offsets == sorted(section_offsets)
        assert "Land safely" in system_prompt

    async def test_role_and_goal_default_to_the_band_agent(self):
        self.lab.register("Bot", "Checks invoices")
        system_prompt = (await self.exchange(await self.open_room(), "Yes.")).requests[0].system
        assert "You are Bot." in system_prompt
        assert "goal is: Checks invoices" in system_prompt

    async def test_async_tool_runs_on_the_agents_loop_and_is_never_cached(self):
        event_loops = []

        async def count_calls() -> int:
            """Record the running loop and return the call count."""
            event_loops.append(asyncio.get_running_loop())
            return len(event_loops)

        room = await self.open_room(additional_tools=[count_calls])
        await self.exchange(room, Call("count_calls"), Call("count_calls"), "Twice.")
        assert event_loops == [asyncio.get_running_loop()] * 2

    async def test_free_form_object_is_decoded_in_strict_mode(self):
        class TagInput(BaseModel):
            """Attach `labels` to an item."""

            labels: dict[str, int]
            note: str = "none"

        received_inputs = []
        room = await self.open_room(
            additional_tools=[(TagInput, lambda tag: received_inputs.append(tag))]
        )
        exchange = await self.exchange(room, Call("tag", labels='{"a": 1}', note=None), "Tagged.")
        properties = exchange.requests[0].find_tool("tag").schema["properties"]
        assert properties["labels"]["type"] == "string"
        assert received_inputs == [TagInput(labels={"a": 1})]

    async def test_empty_response_is_retried_once(self):
        room = await self.open_room()
        exchange = await self.exchange(room, Stop("empty"))
        assert (len(exchange.requests), self.delivery(room, exchange)) == (2, "failed")

    async def test_empty_response_after_send_ends_turn(self):
        room = await self.open_room()
        send_call = Call("band_send_message", content="Here.", mentions=["you"])
        await self.exchange(room, send_call, Stop("empty"))
        assert (room.replies, room.errors) == (["Here."], [])

    async def test_interrupted_kickoff_cannot_act_in_the_next_turn(self):
        room = await self.open_room()
        stale_hang, current_hang = Hang(), Hang()
        await self.send(
            room, [stale_hang, Call("band_send_message", content="Late.", mentions=["you"])]
        )
        await asyncio.wait_for(stale_hang.reached(), self.timeout)
        [kickoff_thread] = [
            thread for thread in threading.enumerate() if thread.name.startswith("asyncio_")
        ][-1:]
        await room.interrupt()
        await self.settle(room)
        await self.send(room, [current_hang, "On time."])
        await asyncio.wait_for(current_hang.reached(), self.timeout)
        stale_hang.release()
        await asyncio.to_thread(kickoff_thread.join, self.timeout)
        assert not kickoff_thread.is_alive()
        current_hang.release()
        await self.settle(room)
        assert room.replies == ["On time."]

    async def test_rooms_call_model_concurrently(self):
        rooms = [await self.lab.room("Bot") for _ in range(10)]
        await self.start()
        hang_steps = [Hang() for _ in rooms]
        for room, hang_step in zip(rooms, hang_steps, strict=True):
            await self.send(room, [hang_step, "Here."])
        await asyncio.wait_for(
            asyncio.gather(*(hang_step.reached() for hang_step in hang_steps)), self.timeout
        )
        for room, hang_step in zip(rooms, hang_steps, strict=True):
            hang_step.release()
            assert await room.reply() == "Here."

    async def test_tool_can_fail_the_turn(self):
        def charge_card() -> str:
            """Charge the card."""
            raise TurnError("The card was declined.")

        room = await self.open_room(additional_tools=[charge_card])
        await self.exchange(room, Call("charge_card"), "Paid.")
        assert (room.replies, room.errors) == ([], ["The card was declined."])

    async def test_unknown_model_is_an_outage(self):
        room = await self.open_room()
        exchange = await self.send(room, Fail("unknown_model"))
        await room.until(lambda: room.errors, self.timeout)
        assert room.timeline.of_kind("error")[0].metadata["failure"]["code"] == "unknown_model"
        assert self.delivery(room, exchange) == "processing"
        await room.interrupt()

    async def test_reply_is_restored_once_and_same_name_sender_is_distinct(self):
        room = await self.open_room()
        send_call = Call("band_send_message", content="I said this.", mentions=["you"])
        await self.exchange(room, send_call, "Done.")
        self.lab.accounts["Namesake"] = same_name_user = self.lab.platform.create_user("Bot")
        await room.add("Namesake")
        await room.say("They said this.", by=same_name_user)
        await self.settle(room)
        await self.start()
        messages = (await self.exchange(room, "Yes.")).requests[0].messages
        assert [message.role for message in messages if "I said this." in message.text] == [
            "assistant"
        ]
        assert [message.role for message in messages if "They said this." in message.text] == [
            "user"
        ]
