"""Measure adapter overhead over the bare framework, in a turn whose one tool call replies.

Each turn runs twice in the agent's process: through the bare framework, whose tools are stubs,
and then through the adapter, which posts the reply and the events. Both SDKs use the same bare
script, each in its own virtualenv. `FRAMEWORKS=agno,nooa` measures only those frameworks.

CrewAI, CrewAI Flow, Letta and Parlant are not measured on the vendor's SDK. Letta runs in a
separate server, so only its wall time is meaningful.
"""

import json
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from band.core.prompt import render_system_prompt
from band.generated.tools import CAPABILITY_DEFAULTS
from band.testing.model import Call, ScriptedModel
from band.tools.toolset import ToolFilter, Toolset
from tests.benchmarks.environment import open_environment
from tests.benchmarks.measure import PYTHON, ROOT, VENDOR, Measure, Row
from tests.integrations.frameworks.offline import TELEMETRY_OFF
from tests.integrations.letta.server import MODEL, find_free_port, run_letta_server
from tests.integrations.parlant import prompts

FRAMEWORKS = ("langgraph", "pydantic_ai", "google_adk", "agno", "strands", "nooa")
ORCHESTRATORS = ("crewai", "crewai_flow", "letta", "parlant")
SCRIPT = ROOT / "tests/benchmarks/framework_agent"
VENV_BY_IMPLEMENTATION = {PYTHON: ".venv-frameworks", VENDOR: ".venv-vendor-frameworks"}
VENV_BY_FRAMEWORK = {
    "crewai": ".venv-crewai",
    "crewai_flow": ".venv-crewai",
    "parlant": ".venv-parlant",
}
WARM_UP_TURNS = 1


def create_response(request, handle):
    arguments = {"content": "All is well.", "mentions": [handle]}
    if prompts.find_candidate_tool(request):
        return prompts.build_tool_response(arguments)
    if request.find_tool("execute_python"):
        python_code = f"await self.room.band_send_message(**{arguments!r})\nreturn_result(None)"
        return Call("execute_python", code=python_code)
    last_message = request.messages[-1]
    return (
        "Done."
        if last_message.results and not last_message.text
        else Call("band_send_message", **arguments)
    )


def prepare_variables(framework, directory, model_port, stack):
    """Return the environment variables for `framework`, and start any server that they refer to."""
    if framework == "letta":
        with ScriptedModel(port=model_port):
            server = stack.enter_context(run_letta_server(model_port))
        return {"LETTA_BASE_URL": server.url, "LETTA_MODEL": MODEL}
    if framework == "parlant":
        [tokenizer_directory] = ROOT.glob(
            ".venv-parlant/lib/*/*/litellm/litellm_core_utils/tokenizers"
        )
        return {"TIKTOKEN_CACHE_DIR": tokenizer_directory, "PARLANT_HOME": directory}
    return {}


async def time_turns(trial, framework, stack):
    """Return the agent's timings in new rooms and in a room with a long history."""
    is_orchestrator = framework in ORCHESTRATORS
    sample_count = (
        trial.select_size(9, quick=1) if is_orchestrator else trial.select_size(15, quick=3)
    )
    turn_count = WARM_UP_TURNS + sample_count
    venv_name = VENV_BY_FRAMEWORK.get(framework) or VENV_BY_IMPLEMENTATION[trial.implementation]
    interpreter_path = str(ROOT / venv_name / "bin/python")
    directory, port = Path(stack.enter_context(TemporaryDirectory())), find_free_port()
    log_path, environment_variables = (
        directory / "timings",
        prepare_variables(framework, directory, port, stack),
    )
    tools = Toolset(ToolFilter().select_tools(CAPABILITY_DEFAULTS["adapter"])).get_schemas(
        "anthropic"
    )
    model = ScriptedModel(
        respond=lambda request: create_response(request, environment.platform.user.handle),
        port=port,
    )
    async with model, open_environment() as environment:
        long_room, *new_rooms = await environment.start_agent(
            replace(trial.implementation, interpreter=interpreter_path),
            turn_count + 1,
            script=SCRIPT,
            FRAMEWORK=framework,
            TOOLS=json.dumps(tools),
            PROMPT=render_system_prompt(),
            TIMINGS=log_path,
            **TELEMETRY_OFF | model.env | environment_variables,
        )
        for room in new_rooms:
            await environment.time_turn(room, "Earlier turns: 0")
        for _ in range(turn_count):
            await environment.time_turn(long_room, "Earlier turns: 200")
        if any(
            row["content"].endswith("Done.") for row in environment.platform.messages(long_room)
        ):
            raise RuntimeError(f"A {framework} turn ended without calling band_send_message.")
    sends_history = trial.implementation is PYTHON and not is_orchestrator
    if sends_history and str(model.requests[-1].body).count("Two of us.") < 200:
        raise RuntimeError(f"The {framework} adapter sent fewer than 200 turns of history.")
    turn_timings = [json.loads(line) for line in log_path.read_text().splitlines()]
    return {
        "new room": turn_timings[WARM_UP_TURNS:turn_count],
        "200 turns": turn_timings[turn_count + WARM_UP_TURNS :],
    }


async def run_trial(trial):
    samples_by_row = {}
    for framework_name in os.environ.get("FRAMEWORKS", ",".join(FRAMEWORKS + ORCHESTRATORS)).split(
        ","
    ):
        if framework_name in ORCHESTRATORS and trial.implementation is VENDOR:
            continue
        with ExitStack() as stack:
            try:
                timings_by_history = await time_turns(trial, framework_name, stack)
            except RuntimeError as error:
                if trial.implementation is not VENDOR:
                    raise
                print(
                    f"  The vendor's {framework_name} adapter did not run: {error}", file=sys.stderr
                )
                continue
        for history_label, turn_timings in timings_by_history.items():
            for clock_name in "wall", "processor":
                row_title = f"{framework_name}, {history_label}, {clock_name} time"
                duration_pairs = [
                    (turn["bare"][clock_name], turn["adapter"][clock_name]) for turn in turn_timings
                ]
                samples_by_row[Row(f"{row_title}: bare")] = [
                    bare_ms for bare_ms, _ in duration_pairs
                ]
                samples_by_row[Row(f"{row_title}: added")] = [
                    total_ms - bare_ms for bare_ms, total_ms in duration_pairs
                ]
    return samples_by_row


MEASURE = Measure(run_trial, rounds=1, implementations=(VENDOR, PYTHON))
