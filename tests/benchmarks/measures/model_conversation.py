"""Measure the Anthropic adapter in a long conversation, with a simulated model and prompt cache."""

import json
from pathlib import Path

from band.generated.texts import PROMPT_RULES
from band.testing import Call, ScriptedModel
from tests.benchmarks.environment import open_environment
from tests.benchmarks.measure import PYTHON, VENDOR, Measure, Row

SCRIPT = Path(__file__).parents[1] / "model_agent"
CACHE_READ_PRICE, CACHE_WRITE_PRICE = 0.1, 1.25
QUESTION = "Question {}: what should we check before the release, and who should do it? " * 2
ANSWER = "Run the tests, read the changelog, and have one other person try the install. " * 5

COST_ROW = Row("Model input per turn over 50 turns, cache priced in", target=4, unit="tokens")
CPU_ROW = Row("Agent CPU per model turn", target=2)
TOOL_COST = Row("Model input per turn, if the model always uses the send tool", unit="tokens")
TOOL_CPU = Row("Agent CPU per model turn, if the model always uses the send tool")
FIRST_REQUEST = Row("Prompt and tool schemas in the first request", target=1.67, unit="bytes")
LARGEST_REQUEST = Row("Largest request in 500 turns", unit="kB")


def respond_with_tool(request):
    if request.new_results:
        return "Sent."
    return Call("band_send_message", content=ANSWER, mentions=["you"])


def respond_per_prompt(request):
    """Respond with text if the system prompt says that the final text is delivered."""
    return ANSWER if PROMPT_RULES in request.system else respond_with_tool(request)


async def run_conversation(implementation, respond, turn_count):
    """Return the model's requests, and the agent's mean CPU time per turn after the first."""
    async with ScriptedModel(respond=respond) as model, open_environment() as environment:
        [room] = await environment.start_agent(implementation, script=SCRIPT, **model.env)
        for index in range(turn_count):
            await environment.time_turn(room, QUESTION.format(index, index))
            if index == 0:
                warm_up_cpu_ms = environment.get_agent_cpu_ms()
        return model.requests, (environment.get_agent_cpu_ms() - warm_up_cpu_ms) / (turn_count - 1)


def compute_input_cost(requests):
    return sum(
        request.usage.input_tokens
        + request.usage.cache_read_tokens * CACHE_READ_PRICE
        + request.usage.cache_write_tokens * CACHE_WRITE_PRICE
        for request in requests
    )


async def run_trial(trial):
    turn_count = trial.select_size(50, quick=5)
    model_requests, cpu_ms = await run_conversation(
        trial.implementation, respond_per_prompt, turn_count
    )
    tool_requests, tool_cpu = await run_conversation(
        trial.implementation, respond_with_tool, turn_count
    )
    static_fields = {
        field_name: model_requests[0].body[field_name] for field_name in ("system", "tools")
    }
    samples_by_row = {
        COST_ROW: [compute_input_cost(model_requests) / turn_count],
        CPU_ROW: [cpu_ms],
        TOOL_COST: [compute_input_cost(tool_requests) / turn_count],
        TOOL_CPU: [tool_cpu],
        FIRST_REQUEST: [len(json.dumps(static_fields, separators=(",", ":")))],
    }
    if trial.implementation is PYTHON:
        long_run_requests, _ = await run_conversation(
            PYTHON, respond_per_prompt, trial.select_size(500, quick=5)
        )
        samples_by_row[LARGEST_REQUEST] = [
            max(request.size for request in long_run_requests) / 1000
        ]
    return samples_by_row


MEASURE = Measure(run_trial, rounds=2, implementations=(VENDOR, PYTHON))
