"""Measure adapter overhead on a warm coding-agent turn. `CODING_AGENTS=codex` selects one agent.

The bare coding agent is timed from its prompt to the end of its turn; an adapter, from the
platform pushing a mention to its acknowledgement. The two alternate. The bare agent has no Band
tools, so their cost counts as overhead. The vendor's SDK is measured on Codex, where the model
must call the send tool to reply.
"""

import json
import os
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from band.testing import Call, ScriptedModel
from tests.benchmarks import coding_drivers
from tests.benchmarks.environment import Timestamp, open_environment
from tests.benchmarks.measure import PYTHON, ROOT, VENDOR, Measure, Row
from tests.integrations.coding import (
    test_acp_agents,
    test_claude_sdk,
    test_codex,
    test_copilot_sdk,
    test_opencode,
)
from tests.integrations.coding.harness import BIN_DIRECTORY

SCRIPT = ROOT / "tests/benchmarks/coding_agent"
WARM_UP_TURNS = 3
AGENTS = {
    "codex": ("CodexAdapter", {"model": "scripted"}, test_codex.TestCodex),
    "opencode": (
        "OpencodeAdapter",
        {"server_command": test_opencode.COMMAND},
        test_opencode.TestOpencode,
    ),
    "copilot_sdk": (
        "CopilotSDKAdapter",
        {"model": "scripted", "builtin_tools": ["bash"]},
        test_copilot_sdk.TestCopilotSDK,
    ),
    "claude_sdk": ("ClaudeSDKAdapter", {}, test_claude_sdk.TestClaudeSDK),
    "copilot_acp": ("CopilotACPAdapter", {}, test_acp_agents.TestCopilotACP),
}


def create_home_directory(test_class, model, stack):
    """Create an empty home directory and the test variables that keep the agent on loopback."""
    harness = test_class()
    harness.home = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
    harness.model = model
    base_variables = {
        "HOME": str(harness.home),
        "PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}",
    }
    return SimpleNamespace(
        directory=harness.home, variables=base_variables | model.env | harness.prepare_environment()
    )


async def time_turns(trial, name, stack):
    def create_response(request):
        if name != "codex" or request.new_results:
            return "All is well."
        user_handle = environment.platform.user.handle
        return Call("band_send_message", content="All is well.", mentions=[user_handle])

    adapter, config, test_class = AGENTS[name]
    model = await stack.enter_async_context(ScriptedModel(respond=create_response))
    adapter_home, bare_home = (
        create_home_directory(test_class, model, stack),
        create_home_directory(test_class, model, stack),
    )
    environment = await stack.enter_async_context(open_environment())
    [room] = await environment.start_agent(
        trial.implementation,
        script=SCRIPT,
        ADAPTER=adapter,
        CONFIG=json.dumps(config),
        **adapter_home.variables,
    )
    driver = getattr(coding_drivers, f"start_{name}")(bare_home.directory, bare_home.variables)
    run_bare_turn = await stack.enter_async_context(driver)

    async def measure_duration(turn):
        start_time = Timestamp.now()
        await turn
        return (Timestamp.now() - start_time).wall

    duration_pairs = [
        (
            await measure_duration(run_bare_turn(f"Question {turn_index}")),
            await measure_duration(environment.time_turn(room, f"Question {turn_index}")),
        )
        for turn_index in range(WARM_UP_TURNS + trial.select_size(21, quick=2))
    ]
    return duration_pairs[WARM_UP_TURNS:]


async def run_trial(trial):
    samples_by_row = {}
    for name in os.environ.get("CODING_AGENTS", ",".join(AGENTS)).split(","):
        if trial.implementation is PYTHON or name == "codex":
            async with AsyncExitStack() as stack:
                timing_pairs = await time_turns(trial, name, stack)
            samples_by_row[Row(f"{name}, warm turn: bare")] = [
                bare_ms for bare_ms, _ in timing_pairs
            ]
            samples_by_row[Row(f"{name}, warm turn: added")] = [
                total_ms - bare_ms for bare_ms, total_ms in timing_pairs
            ]
    return samples_by_row


MEASURE = Measure(run_trial, rounds=2, implementations=(VENDOR, PYTHON))
