from typing import ClassVar

from crewai import Agent
from crewai.flow import Flow, start

from band.adapters.crewai_flow import CrewAIFlowAdapter, get_current_flow_runtime
from band.testing import AdapterSuite

NO_HISTORY_REASON = "Flow inputs contain the message and run state, but no history."


class CrewFlow(Flow):
    """Passes the message to a CrewAI agent that has the room's tools."""

    @start()
    def decide(self):
        runtime = get_current_flow_runtime()
        agent = Agent(
            role="Helper",
            goal="Help",
            backstory="Helpful",
            llm="gpt-6-luna",
            tools=runtime.create_crewai_tools(),
        )
        response = agent.kickoff(self.state["message"]["attributed"]).raw
        if not runtime.dispatcher.turn.tools.turn.should_send_final_text:
            return {"decision": "waiting", "reason": "The agent handled the message."}
        return {"decision": "direct_response", "content": response}


class TestSuite(AdapterSuite):
    exceptions: ClassVar = {"test_earlier_turns_are_remembered": NO_HISTORY_REASON}

    def make_adapter(self, model, **options):
        return CrewAIFlowAdapter(flow_factory=CrewFlow, **options)
