"""Run OMP as a room agent. Requires `omp` and `bun` on the PATH, and a model configured in OMP."""

import asyncio

from band import Agent
from band.adapters import OmpACPAdapter, OmpACPAdapterConfig

adapter = OmpACPAdapter(OmpACPAdapterConfig(custom_section="Keep your changes small."))

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
