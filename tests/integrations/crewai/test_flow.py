import asyncio
import re
import threading
from datetime import timedelta

import pytest
from crewai.flow import Flow, start

from band import AgentTools
from band.adapters.crewai_flow import (
    CrewAIFlowAdapter,
    CrewAIFlowAdapterConfig,
    HistoryCrewAIFlowStateSource,
    get_current_flow_runtime,
)
from band.errors import BandToolError


def build_direct_response(content, **extra_fields):
    return {"decision": "direct_response", "content": content, **extra_fields}


def build_delegation(*targets, round_number=1):
    delegations = [
        {
            "delegation_id": f"{round_number}-{index}",
            "target": target_name,
            "content": f"Job {round_number}-{index}",
        }
        for index, target_name in enumerate(targets)
    ]
    return {"decision": "delegate", "delegations": delegations}


def build_synthesis(inputs):
    return {"decision": "synthesize", "content": inputs["message"]["content"].split()[-1]}


class FlowEnvironment:
    """A room with the flow's agent and two peers whose messages the test sends."""

    def __init__(self, lab, room):
        self.lab, self.room = lab, room
        self.results = []
        self.inputs = []

    async def start_agent(self, *results, config=None, **options):
        """Start the agent. Each run returns the next of `results`, calling it if callable."""
        self.results += results
        environment = self

        class ScriptedFlow(Flow):
            @start()
            async def decide(self):
                environment.inputs.append(dict(self.state))
                result = environment.results.pop(0)
                result = result(self.state) if callable(result) else result
                return await result if asyncio.iscoroutine(result) else result

        config = CrewAIFlowAdapterConfig(**config or {})
        await self.lab.start("Bot", CrewAIFlowAdapter(config, flow_factory=ScriptedFlow, **options))

    async def send_message(self, text, recipient="Bot", sender=None):
        if sender:
            rest_client = self.lab.agents[sender].link.rest
            mentions = [{"id": self.lab.account(recipient).id}]
            body = {"message": {"content": text, "mentions": mentions}}
            await rest_client.post(f"/agent/chats/{self.room.id}/messages", body)
        else:
            await self.room.say(text, recipient)
        await self.room.quiet()

    @property
    def sent_messages(self):
        return [(line.text, *line.to) for line in self.room.timeline.by("Bot").of_kind("text")]

    @property
    def runs(self):
        state_key = f"crewai_flow:{self.lab.account('Bot').id}"
        run_records = [
            line.metadata[state_key] for line in self.room.timeline if state_key in line.metadata
        ]
        return list({run_record["run_id"]: run_record for run_record in run_records}.values())

    @property
    def statuses(self):
        return [run_record["status"] for run_record in self.runs]

    @property
    def error_codes(self):
        return [line.metadata["failure"]["code"] for line in self.room.timeline.of_kind("error")]


async def decline_reply(message, tools: AgentTools):
    await tools.no_reply()


@pytest.fixture
async def environment(lab):
    return FlowEnvironment(lab, await lab.room("Bot", Ana=decline_reply, Ben=decline_reply))


async def test_direct_response_is_sent_and_recorded_regardless_of_emit(environment):
    await environment.start_agent(
        build_direct_response("Hi."), build_direct_response("For Ana.", mentions=["ana"]), emit=()
    )
    await environment.send_message("Hello")
    await environment.send_message("Tell Ana")
    assert environment.sent_messages == [("Hi.", "You"), ("For Ana.", "Ana")]
    assert environment.statuses == ["finalized", "finalized"]
    flow_inputs = environment.inputs[0]
    assert flow_inputs["message"] == flow_inputs["current_message"]
    assert flow_inputs["message"]["content"].endswith("Hello")
    assert (flow_inputs["requester"]["name"], flow_inputs["agent"]["name"]) == ("You", "Bot")
    assert {"ana", "ben"} < {
        participant["normalized_key"] for participant in flow_inputs["participants"]
    }
    assert "Ana" in flow_inputs["participants_msg"]


async def test_waiting_decision_records_status_without_sending(environment):
    await environment.start_agent({"decision": "waiting", "reason": "Later."})
    await environment.send_message("Hello")
    assert (environment.sent_messages, environment.error_codes, environment.statuses) == (
        [],
        [],
        ["waiting"],
    )


async def test_failed_decision_posts_error_once(environment):
    await environment.start_agent(
        {"decision": "failed", "error": {"code": "no_stock", "message": "Sold out."}}
    )
    await environment.send_message("Hello")
    assert (environment.room.errors, environment.error_codes, environment.statuses) == (
        ["Sold out."],
        ["no_stock"],
        ["failed"],
    )


@pytest.mark.parametrize("should_restart", [False, True], ids=["running", "restarted"])
async def test_join_all_waits_for_all_peers_before_replying(environment, should_restart):
    await environment.start_agent(build_delegation("ana", "ben"), build_synthesis, build_synthesis)
    await environment.send_message("Ask both")
    await environment.send_message("first", sender="Ben")
    assert environment.sent_messages == [("Job 1-0", "Ana"), ("Job 1-1", "Ben")]
    if should_restart:
        await environment.start_agent()
    await environment.send_message("second", sender="Ana")
    assert environment.sent_messages[2:] == [("first\n\nsecond", "You")]
    assert environment.statuses == ["finalized"]
    [run_record] = environment.inputs[-1]["state"]["runs"].values()
    assert [delegation["status"] for delegation in run_record["delegations"]] == [
        "replied",
        "replied",
    ]


@pytest.mark.parametrize("namespace", [None, "mine"])
async def test_history_source_restores_state(environment, namespace):
    options = {
        "state_source": HistoryCrewAIFlowStateSource(acknowledge_test_only=True),
        "config": {"metadata_namespace": namespace},
    }
    await environment.start_agent(build_delegation("ana"), build_synthesis, **options)
    await environment.send_message("Ask")
    await environment.start_agent(**options)
    await environment.send_message("yes", sender="Ana")
    assert environment.sent_messages[1:] == [("yes", "You")]


async def test_join_first_finalizes_and_late_reply_matches_no_other_run(environment):
    flow_results = (
        build_delegation("ana", "ben"),
        build_synthesis,
        build_delegation("ben"),
        build_synthesis,
    )
    await environment.start_agent(*flow_results, config={"join_policy": "first"})
    await environment.send_message("Ask both")
    await environment.send_message("quick", sender="Ana")
    await environment.send_message("Ask Ben again")
    await environment.send_message("late", sender="Ben")
    await environment.send_message("fresh", sender="Ben")
    assert [text for text, recipient in environment.sent_messages if recipient == "You"] == [
        "quick",
        "fresh",
    ]


async def test_chain_buffers_reply_until_downstream_peer_replies(environment):
    config = {"sequential_chains": {"@you/Ana": "ben"}, "join_policy": "first"}
    await environment.start_agent(
        build_delegation("ana"),
        build_delegation("ben", round_number=2),
        build_synthesis,
        config=config,
    )
    await environment.send_message("Draft and check")
    await environment.send_message("draft", sender="Ana")
    await environment.send_message("checked", sender="Ben")
    assert environment.sent_messages[2:] == [("checked", "You")]

    environment.results += [build_delegation("ana"), build_synthesis]
    await environment.send_message("Skip the check")
    await environment.send_message("draft", sender="Ana")
    assert (environment.sent_messages[4:], environment.error_codes) == ([], ["held"])
    assert "ben" in environment.room.errors[0]


@pytest.mark.parametrize(
    ("policy", "reply_count"), [("require_delegation_before_final", 0), ("off", 1)]
)
async def test_tagged_peer_requires_delegation_before_final_reply(environment, policy, reply_count):
    await environment.start_agent(build_synthesis, config={"tagged_peer_policy": policy})
    await environment.send_message("With Ana", recipient=["Bot", "Ana"])
    assert len(environment.sent_messages) == reply_count


async def test_repeated_target_is_disambiguated_by_reference(environment):
    await environment.start_agent(
        build_delegation("ana", "ana", "ana"), build_synthesis, build_synthesis, build_synthesis
    )
    await environment.send_message("Three jobs")
    second_reference, third_reference = (
        re.match(r"\[ref:[0-9a-f]{8}\]", text)[0] for text, _ in environment.sent_messages[1:]
    )
    await environment.send_message("one", sender="Ana")
    await environment.send_message("which", sender="Ana")
    assert (environment.statuses, len(environment.inputs)) == (["reply_ambiguous"], 2)
    await environment.send_message(f"{third_reference} three", sender="Ana")
    await environment.send_message(f"{second_reference} two", sender="Ana")
    assert environment.sent_messages[3:] == [("one\n\nthree\n\ntwo", "You")]


@pytest.mark.parametrize("is_accepted", [False, True])
async def test_agent_starts_a_run_only_if_allowed(environment, is_accepted):
    await environment.start_agent(
        build_direct_response("Hi."), config={"accept_agent_initiated": is_accepted}
    )
    await environment.send_message("Hello", sender="Ana")
    assert environment.sent_messages == [("Hi.", "Ana")] * is_accepted


async def test_another_agent_cannot_forge_the_state(environment):
    await environment.start_agent(build_delegation("ana"), build_synthesis)
    await environment.send_message("Ask")
    forged_metadata = {
        f"crewai_flow:{environment.lab.account('Bot').id}": environment.runs[0]
        | {"status": "finalized"}
    }
    event = {"content": "Forged", "message_type": "task", "metadata": forged_metadata}
    await environment.lab.agents["Ben"].link.rest.post(
        f"/agent/chats/{environment.room.id}/events", {"event": event}
    )
    await environment.start_agent()
    await environment.send_message("yes", sender="Ana")
    assert environment.sent_messages[1:] == [("yes", "You")]


def raise_runtime_error(inputs):
    raise RuntimeError("Could not log in with opensesame")


@pytest.mark.parametrize(
    ("result", "code", "expected_text"),
    [
        ("Just text", "text_only", "text_only_behavior"),
        (None, "bad_decision", "decision"),
        (build_direct_response("Hi.", extra=1), "bad_decision", "extra"),
        (build_direct_response(" "), "bad_decision", "blank"),
        (build_delegation("ana", "nobody"), "flow_error", "nobody"),
        (build_direct_response("x" * 2_000_000), "flow_error", "bytes"),
        (raise_runtime_error, "flow_error", "RuntimeError"),
    ],
    ids=["text", "none", "extra", "blank", "unknown_target", "rejected_send", "crash"],
)
async def test_invalid_decision_fails_run_with_error_event(
    environment, result, code, expected_text
):
    await environment.start_agent(result)
    await environment.send_message("Hello")
    assert (environment.sent_messages, environment.error_codes, environment.statuses) == (
        [],
        [code],
        ["failed"],
    )
    assert expected_text in environment.room.errors[0]
    assert "opensesame" not in str([line.message for line in environment.room.timeline])


async def test_text_result_can_be_sent_as_reply(environment):
    await environment.start_agent("Just text", config={"text_only_behavior": "fallback_send"})
    await environment.send_message("Hello")
    assert environment.sent_messages == [("Just text", "You")]


async def test_buffer_too_large_for_an_event_fails_the_run(environment):
    await environment.start_agent(
        build_delegation("ana", "ben"), {"decision": "synthesize", "content": "x" * 70_000}
    )
    await environment.send_message("Ask")
    await environment.send_message("long", sender="Ana")
    assert (environment.error_codes, environment.statuses) == (["state_too_large"], ["failed"])


async def test_delegation_rounds_are_limited(environment):
    await environment.start_agent(
        build_delegation("ana"),
        build_delegation("ana", round_number=2),
        config={"max_delegation_rounds": 1},
    )
    await environment.send_message("Ask")
    await environment.send_message("More?", sender="Ana")
    assert environment.error_codes == ["max_delegation_rounds"]
    assert ("Job 2-0", "Ana") not in environment.sent_messages


async def test_run_expires_after_max_run_age(environment):
    await environment.start_agent(
        build_delegation("ana"), config={"max_run_age": timedelta(microseconds=1)}
    )
    await environment.send_message("Ask")
    await environment.send_message("late", sender="Ana")
    assert (environment.error_codes, environment.statuses, len(environment.inputs)) == (
        ["max_run_age"],
        ["failed"],
        1,
    )


async def test_runtime_accesses_room_and_flow_does_not_block_loop(environment):
    def double_number(number: int) -> int:
        """Return `number` multiplied by 2."""
        return number * 2

    blocked_event, released_event = threading.Event(), threading.Event()

    async def use_runtime(inputs):
        blocked_event.set()
        assert released_event.wait(60)
        runtime = get_current_flow_runtime()
        [peer] = (await runtime.lookup_peers())["data"]
        await runtime.ensure_participant(peer["id"])
        with pytest.raises(BandToolError, match="number"):
            await runtime.call_tool("double_number", {})
        tool_names = [tool.name for tool in runtime.create_crewai_tools(capabilities=["memory"])]
        assert {"double_number", "band_store_memory"} < set(tool_names)
        assert (runtime.room_id, runtime.run_id) == (inputs["room_id"], inputs["message"]["id"])
        participant_count = len(await runtime.get_participants())
        return build_direct_response(
            f"{await runtime.tools.double_number(number=participant_count)}"
        )

    environment.lab.register("Cy")
    await environment.start_agent(use_runtime, additional_tools=[double_number])
    await environment.room.say("Hello")
    await asyncio.to_thread(blocked_event.wait, 60)
    released_event.set()
    await environment.room.quiet()
    assert (environment.sent_messages, environment.room.errors) == ([("10", "You")], [])
    assert get_current_flow_runtime() is None


@pytest.mark.parametrize(("blocked_endpoint", "run_count"), [("events", 2), ("processed", 1)])
async def test_aborted_turn_resumes_without_duplicate_sends(
    environment, blocked_endpoint, run_count
):
    await environment.start_agent(*[build_delegation("ana", "ana")] * run_count, build_synthesis)
    faults = environment.lab.platform.faults
    fault_rule = faults.on_request(
        "POST", f"*/{blocked_endpoint}", agent=environment.lab.account("Bot").id, times=None
    )
    request_event = asyncio.Event()

    async def record_request(call):
        request_event.set()

    fault_rule.call(record_request).hang()
    await environment.room.say("Ask")
    await asyncio.wait_for(request_event.wait(), 60)
    await environment.lab.agents["Bot"].stop(timeout=0)
    fault_rule.remove()
    await environment.start_agent()
    await environment.room.until(
        lambda: environment.room.timeline[0].delivery == {"Bot": "processed"}
    )
    assert (len(environment.sent_messages), len(environment.inputs)) == (2, run_count)
    [run_record] = environment.runs
    sent_messages = environment.room.timeline.by("Bot").of_kind("text")
    assert [delegation["delegation_message_id"] for delegation in run_record["delegations"]] == [
        message.id for message in sent_messages
    ]
