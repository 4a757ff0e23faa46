"""Runs the coding-agent adapter named by `ADAPTER` with the JSON in `CONFIG`, on either SDK."""

import asyncio
import json
import os

from agent_runner import run_agent

from band import adapters


def build_provider_config(variables):
    return {"type": "openai", "base_url": variables["OPENAI_BASE_URL"], "api_key": "dummy"}


async def main():
    name = os.environ["ADAPTER"]
    config = getattr(adapters, f"{name}Config")(**json.loads(os.environ["CONFIG"]))
    options = {"provider": build_provider_config(os.environ)} if name == "CopilotSDKAdapter" else {}
    await run_agent(getattr(adapters, name)(config, **options))


asyncio.run(main())
