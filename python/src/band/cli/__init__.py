"""Entry point and subcommand dispatch of the `band` CLI."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from band.generated.version import __version__

# Each command is a module with `configure_parser(parser)` and `execute_command(arguments)`.
# Only the selected command's module is imported, which keeps `band --help` fast.
SUMMARY_BY_COMMAND = {
    "init": "Create a starter project with a team and a test.",
    "dev": "Run a local Band platform, and optionally a team.",
    "agents": "Register or list agents.",
    "chat": "Chat with an agent in the terminal.",
    "run": "Run the agents of a team file.",
    "doctor": "Check the configuration and suggest fixes.",
    "mcp": "Serve an agent's tools to an MCP client, on stdio.",
}
EPILOG = "To start, run `band init my-team`. Every command accepts --help and loads ./.env."


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    command_line = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="band", description="Run AI agents in chat rooms.", epilog=EPILOG
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in SUMMARY_BY_COMMAND.items():
        command = subparsers.add_parser(name, help=summary, description=summary)
        if command_line[:1] == [name]:
            module = import_module(f"band.cli.{name}")
            module.configure_parser(command)
            command.set_defaults(run=module.execute_command)
    arguments = parser.parse_args(command_line or ["--help"])

    from band.cli.process import run_command

    team_path = getattr(arguments, "team", None)
    return run_command(lambda: arguments.run(arguments), f"band {command_line[0]}", team_path)
