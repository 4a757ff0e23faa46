"""The Python SDK's driver. Reads JSON Lines requests from stdin and writes responses to stdout."""

import json
import sys

from band.errors import ToolArgumentsError
from band.generated import limits, texts, tools
from band.generated.version import __version__
from band.tools.arguments import parse_arguments


def get_constants(module):
    return {name: constant_value for name, constant_value in vars(module).items() if name.isupper()}


def describe_exports():
    return {
        "version": __version__,
        "server": tools.MCP_SERVER_NAME,
        "prefix": tools.MCP_TOOL_PREFIX,
        "flags": tools.CAPABILITY_FLAGS,
        "defaults": tools.CAPABILITY_DEFAULTS,
        "sets": {
            name: tool_names for name, tool_names in vars(tools).items() if name.endswith("_NAMES")
        },
        "limits": get_constants(limits),
        "texts": get_constants(texts),
        "tools": [
            {
                "name": tool_spec.name,
                "description": tool_spec.description,
                "input_schema": tool_spec.parameters,
                "traits": [
                    tool_spec.category,
                    tool_spec.capability,
                    tool_spec.effect,
                    tool_spec.writes,
                    tool_spec.room_scoped,
                ],
            }
            for tool_spec in tools.TOOLS.values()
        ],
    }


def parse_request(tool, arguments):
    try:
        parsed_arguments = parse_arguments(tools.TOOLS[tool], arguments)
    except ToolArgumentsError as error:
        return {"error": str(error)}
    return {
        "value": {
            name: argument_value
            for name, argument_value in parsed_arguments
            if argument_value is not None
        }
    }


for line in sys.stdin:
    request = json.loads(line)
    print(
        json.dumps(parse_request(**request) if request else describe_exports(), default=sorted),
        flush=True,
    )
