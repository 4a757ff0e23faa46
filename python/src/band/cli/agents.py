"""`band agents`: register agents, and list the user's agents."""

import argparse
import asyncio
import json
from pathlib import Path

from band.cli import options
from band.cli.agent_entries import add_entry, check_can_add, load_named_entries
from band.cli.deployment import Deployment, find_deployment
from band.cli.process import print_stderr, print_stdout
from band.config import AgentEntry
from band.errors import ConfigValueError
from band.platform.human import HumanClient
from band.protocol.mentions import get_mention_label


def configure_parser(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(
        title="actions", dest="action", metavar="ACTION", required=True
    )

    summary = "Register agents, and add their ids, keys and URLs to the configuration file."
    register_parser = subparsers.add_parser("register", help=summary, description=summary)
    register_parser.add_argument("names", nargs="+", metavar="NAME")
    register_parser.add_argument("--description", help="agent description, visible to its peers")
    options.add_config_option(register_parser)

    summary = "List the agents that you own."
    list_parser = subparsers.add_parser("list", help=summary, description=summary)

    for action_parser in (register_parser, list_parser):
        options.add_deployment_options(action_parser)
        options.add_json_option(action_parser, "a list of the agents, without their keys,")


def execute_command(arguments: argparse.Namespace) -> int:
    asyncio.run(_run_action(arguments, find_deployment(arguments.rest_url, arguments.data)))
    return 0


def build_default_description(name: str) -> str:
    return f"An agent called {name}."


async def _run_action(arguments: argparse.Namespace, deployment: Deployment) -> None:
    async with HumanClient(deployment.api_key, deployment.rest_url, retry_timeout=2) as client:
        if arguments.action == "list":
            await _list_agents(client, as_json=arguments.json)
        else:
            await _register_agents(client, deployment, arguments)


async def _list_agents(client: HumanClient, *, as_json: bool) -> None:
    agents = sorted(await client.list_agents(), key=get_mention_label)
    if as_json:
        included_fields = {"id", "name", "handle", "description"}
        print(json.dumps([agent.model_dump(include=included_fields) for agent in agents]))
    elif agents:
        label_width = max(len(get_mention_label(agent)) for agent in agents)
        print_stdout(
            "\n".join(
                f"@{get_mention_label(agent):{label_width}}  {agent.id}  {agent.name}"
                for agent in agents
            )
        )
    else:
        print_stderr("No agents are registered. Run: band agents register NAME")


async def _register_agents(
    client: HumanClient, deployment: Deployment, arguments: argparse.Namespace
) -> None:
    path: Path = arguments.config
    agent_names = list(dict.fromkeys(name.strip() for name in arguments.names))
    if not all(agent_names):
        raise ConfigValueError("NAME must not be blank.")
    owned_ids = {agent.id for agent in await client.list_agents()}
    entries = load_named_entries(path, agent_names)
    registered_entries = {
        name: entry for name, entry in entries.items() if entry.agent_id in owned_ids
    }
    if new_names := [name for name in agent_names if name not in registered_entries]:
        check_can_add(path, new_names)

    registration_results = []
    for name in agent_names:
        if entry := registered_entries.get(name):
            status_message = f"{name} is already registered, and is in {path}."
            if entry.rest_url != deployment.rest_url:
                status_message += f" Its rest_url there should be {deployment.rest_url}"
        else:
            description = arguments.description or build_default_description(name)
            agent = await client.register_agent(name, description)
            entry = AgentEntry(agent.id, agent.api_key, deployment.rest_url, deployment.ws_url)
            add_entry(path, name, entry)
            status_message = f"Registered {name}. Its key is in {path}; keep that file out of git."
        registration_results.append(
            {"id": entry.agent_id, "name": name, "is_new": name not in registered_entries}
        )
        (print_stderr if arguments.json else print_stdout)(status_message)
    if arguments.json:
        print(json.dumps(registration_results))
