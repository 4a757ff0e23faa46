"""Writes the support table in docs/adapters/README.md from the adapter classes.

No virtualenv can import every adapter, so each virtualenv writes and checks its own rows:
`.venv-crewai/bin/python -m tests.support_table crewai`
"""

import os
import re
import sys
from pathlib import Path

import band.adapters
from band import Capability, Emit
from tests.integrations.frameworks.offline import TELEMETRY_OFF

PAGE = Path(__file__).parents[1] / "docs/adapters/README.md"

CALLS, THOUGHTS, TASKS, USAGE = Emit.TOOL_CALLS, Emit.THOUGHTS, Emit.TASK_EVENTS, Emit.USAGE
BRIDGES = ["A2AAdapter", "A2AGatewayAdapter", "BandACPServerAdapter"]
ACP_CLIENTS = ["ACPClientAdapter", "CopilotACPAdapter", "CursorACPAdapter", "OmpACPAdapter"]

# Maps each environment to its adapters' emit kinds, as listed in Band's documentation.
DOCUMENTED_EMIT_KINDS = {
    "main": {
        **dict.fromkeys(["AnthropicAdapter", "GeminiAdapter", "OpenAIAdapter"], (CALLS, USAGE)),
        **dict.fromkeys(BRIDGES, ()),
        **dict.fromkeys(ACP_CLIENTS, (CALLS, THOUGHTS, TASKS)),
        "CodexAdapter": (CALLS, THOUGHTS, TASKS, USAGE),
        "OpencodeAdapter": (CALLS, TASKS, USAGE),
    },
    "frameworks": {
        **dict.fromkeys(["LangGraphAdapter", "PydanticAIAdapter"], (CALLS, USAGE)),
        **dict.fromkeys(["GoogleADKAdapter", "StrandsAdapter"], (CALLS, USAGE)),
        **dict.fromkeys(["AgnoAdapter", "NooaAdapter"], (CALLS, THOUGHTS, USAGE)),
        "LettaAdapter": (CALLS, TASKS, USAGE),
    },
    "parlant": {"ParlantAdapter": ()},
    "crewai": dict.fromkeys(["CrewAIAdapter", "CrewAIFlowAdapter"], (CALLS,)),
    "coding": dict.fromkeys(["ClaudeSDKAdapter", "CopilotSDKAdapter"], (CALLS, THOUGHTS, USAGE)),
}


def render_page(environment):
    """Return the page with the last two cells of `environment`'s rows set from the classes."""
    page_text = PAGE.read_text()
    for name in DOCUMENTED_EMIT_KINDS[environment]:
        adapter = getattr(band.adapters, name)
        supported_sets = adapter.SUPPORTED_EMIT, adapter.SUPPORTED_CAPABILITIES
        row_cells = " | ".join(
            ", ".join(sorted(supported_values)) or "none" for supported_values in supported_sets
        )
        row = rf"^(\| \[`{name}`\][^|]*\|[^|]*\|).*$"
        page_text, replacement_count = re.subn(
            row, rf"\1 {row_cells} |", page_text, flags=re.MULTILINE
        )
        assert replacement_count == 1, f"{PAGE.name} needs one row for {name}."
    return page_text


def assert_page_is_current(environment):
    for name, emit_kinds in DOCUMENTED_EMIT_KINDS[environment].items():
        adapter = getattr(band.adapters, name)
        assert set(emit_kinds) == adapter.SUPPORTED_EMIT, name
        assert set(() if name in BRIDGES else Capability) == adapter.SUPPORTED_CAPABILITIES, name
    assert render_page(environment) == PAGE.read_text(), f"Run tests.support_table {environment}."


if __name__ == "__main__":
    os.environ.update(TELEMETRY_OFF)  # Importing some frameworks would send telemetry.
    PAGE.write_text(render_page(sys.argv[1]))
