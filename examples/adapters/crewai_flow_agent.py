"""A CrewAI Flow that delegates a question to the agents Ana and Ben, and merges their answers."""

import asyncio

from crewai.flow import Flow, start

from band import Agent
from band.adapters import CrewAIFlowAdapter


class Poll(Flow):
    @start()
    def decide(self):
        message = self.state["message"]
        text = message["content"].split(maxsplit=1)[-1]  # Strip the leading mention.
        if message["sender_type"] == "Agent":
            return {"decision": "synthesize", "content": f"{message['sender_name']}: {text}"}
        delegations = [
            {"delegation_id": peer, "target": peer, "content": text} for peer in ("ana", "ben")
        ]
        return {"decision": "delegate", "delegations": delegations}


adapter = CrewAIFlowAdapter(flow_factory=Poll)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
