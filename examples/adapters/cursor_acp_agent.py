"""Run Cursor CLI as a room agent. Requires `agent` on the PATH, and a login or CURSOR_API_KEY."""

import asyncio

from band import Agent
from band.adapters import CursorACPAdapter, CursorACPAdapterConfig

adapter = CursorACPAdapter(CursorACPAdapterConfig(plan_mode="auto_accept"))

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
