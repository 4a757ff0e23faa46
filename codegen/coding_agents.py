"""Reads schema/coding_agents, and emits the allowlists for both languages and the manual."""

import json
import re
from collections import defaultdict
from pathlib import Path

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from codegen.docs import render_table
from codegen.model import NOTICE, CodegenError, Json

MANUAL_PATH = "docs/approvals.md"
MANUAL_SECTION = re.compile(r"(?<=`make codegen` -->\n).*?(?=<!-- END allowlists -->)", re.DOTALL)
ACCESS_HEADINGS = {
    "workspace": "Stays in the workspace",
    "turn": "Stays in the turn",
    "approval": "Always requests approval",
}

PYTHON_HEADER = f'''\
# {NOTICE}
"""The tool allowlist and the oldest tested version of each coding agent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

ToolAccess = Literal["workspace", "turn", "approval"]


@dataclass(frozen=True)
class CodingAgent:
    title: str
    minimum_version: str
    upgrade_command: str
    tools: Mapping[str, ToolAccess]
    withheld: tuple[str, ...]
    settings: Mapping[str, Any]
    """The native settings that the adapter passes to the agent."""


@dataclass(frozen=True)
class Launch:
    """The detection rules and launch options of an agent, for the ACP client."""

    executables: tuple[str, ...]
    agent_name: str
    arguments: tuple[str, ...]
    variables: Mapping[str, str]
    settings: Mapping[str, Any]
'''

TYPESCRIPT_HEADER = f"""\
// {NOTICE}

export type ToolAccess = "workspace" | "turn" | "approval";

/** The tool allowlist and the oldest tested version of a coding agent. */
export interface CodingAgent {{
  title: string;
  minimumVersion: string;
  upgradeCommand: string;
  tools: Readonly<Record<string, ToolAccess>>;
  withheld: readonly string[];
  /** The native settings that the adapter passes to the agent. */
  settings?: Readonly<Record<string, unknown>>;
}}
"""


def emit_files(root: Path) -> dict[str, str]:
    """Return the text of each generated file by path, for the project at `root`."""
    meta_schema = json.loads((root / "schema/meta.schema.json").read_bytes())
    validator = Draft202012Validator({**meta_schema, "$ref": "#/$defs/codingAgent"})
    schema_paths = sorted((root / "schema/coding_agents").glob("*.yaml"))
    agents_by_id = {path.stem: _read_agent(path, validator) for path in schema_paths}
    text_by_path = {
        "python/src/band/generated/coding_agents.py": _render_python(agents_by_id),
        "typescript/src/generated/coding-agents.ts": _render_typescript(agents_by_id),
    }
    if (root / MANUAL_PATH).exists():  # `--root` may name a directory with only the schema.
        text_by_path[MANUAL_PATH] = _update_manual(
            (root / MANUAL_PATH).read_text("utf-8"), agents_by_id
        )
    return text_by_path


def _read_agent(path: Path, validator: Draft202012Validator) -> Json:
    location = f"coding_agents/{path.name}"
    try:
        agent: Json = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise CodegenError(f"{location}: {error}") from error
    if validation_error := best_match(validator.iter_errors(agent)):
        raise CodegenError(f"{location}: {validation_error.json_path}: {validation_error.message}")
    if duplicate_tool_names := sorted(agent["tools"].keys() & agent["withheld"].keys()):
        raise CodegenError(
            f"{location}: listed in both `tools` and `withheld`: {', '.join(duplicate_tool_names)}"
        )
    return agent


def _get_access_by_tool(agent: Json) -> dict[str, str]:
    return {name: tool["access"] for name, tool in agent["tools"].items()}


def _get_launch_specs(agents_by_id: dict[str, Json]) -> dict[str, Json]:
    launch_defaults: Json = {"arguments": [], "variables": {}, "settings": {}}
    return {
        agent_id: launch_defaults | agent["launch"]
        for agent_id, agent in agents_by_id.items()
        if "launch" in agent
    }


def _render_python(agents_by_id: dict[str, Json]) -> str:
    entries = "".join(
        f"{agent_id!r}: CodingAgent(title={agent['title']!r},"
        f" minimum_version={agent['minimumVersion']!r},"
        f" upgrade_command={agent['upgradeCommand']!r},"
        f" tools={_get_access_by_tool(agent)!r}, withheld={tuple(agent['withheld'])!r},"
        f" settings={agent.get('settings', {})!r}),"
        for agent_id, agent in agents_by_id.items()
    )
    launch_spec_source = "".join(
        f"{agent_id!r}: Launch(executables={tuple(launch_spec['executables'])!r},"
        f" agent_name={launch_spec['agentName']!r}, arguments={tuple(launch_spec['arguments'])!r},"
        f" variables={launch_spec['variables']!r}, settings={launch_spec['settings']!r}),"
        for agent_id, launch_spec in _get_launch_specs(agents_by_id).items()
    )
    return (
        f"{PYTHON_HEADER}\n\nCODING_AGENTS: Mapping[str, CodingAgent] = {{{entries}}}\n"
        f"\nLAUNCHES: Mapping[str, Launch] = {{{launch_spec_source}}}\n"
    )


def _render_typescript(agents_by_id: dict[str, Json]) -> str:
    entries = {
        agent_id: {
            field_name: value for field_name, value in agent.items() if field_name != "launch"
        }
        | {"tools": _get_access_by_tool(agent), "withheld": [*agent["withheld"]]}
        for agent_id, agent in agents_by_id.items()
    }
    value = f"{json.dumps(entries, indent=2)} satisfies Record<string, CodingAgent>"
    return (
        f"{TYPESCRIPT_HEADER}\nexport const CODING_AGENTS = {value};\n"
        "\n/** The detection rules and launch options of an agent, for the ACP client. */\n"
        f"export const LAUNCHES = {json.dumps(_get_launch_specs(agents_by_id), indent=2)};\n"
    )


def _update_manual(manual_text: str, agents_by_id: dict[str, Json]) -> str:
    section_text = (
        "".join(f"\n{_render_section(agent)}\n" for agent in agents_by_id.values()) + "\n"
    )
    updated_manual, match_count = MANUAL_SECTION.subn(lambda match: section_text, manual_text)
    if match_count != 1:
        raise CodegenError(f"{MANUAL_PATH}: expected one pair of BEGIN and END allowlists comments")
    return updated_manual


def _render_section(agent: Json) -> str:
    """Render the table of `agent`. Tools with the same access and note share a row."""
    names_by_row: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for name, tool in agent["tools"].items():
        names_by_row[ACCESS_HEADINGS[tool["access"]], tool["note"]].append(f"`{name}`")
    for name, reason in agent["withheld"].items():
        names_by_row["Not offered", reason].append(f"`{name}`")
    rows = [[", ".join(tool_names), *row] for row, tool_names in names_by_row.items()]
    heading = f"### {agent['title']} {agent['minimumVersion']} or later"
    return f"{heading}\n\n{render_table(['Tool', 'Access', 'Note'], rows)}"
