"""Factories like those in `framework_pairs`, for frameworks that use threads or a server."""

import os

from framework_pairs import ANSWER, PROMPT, QUESTION, TOOLS, generate_chat_messages

from band import adapters


def _create_crew_agent(tools=None):
    from crewai import Agent
    from crewai.tools import BaseTool
    from crewai.utilities.pydantic_schema_utils import create_model_from_schema

    class StubTool(BaseTool):
        def _run(self, **arguments):
            return "Sent."

    tools = tools or [
        StubTool(
            name=tool["name"],
            description=tool["description"],
            args_schema=create_model_from_schema(tool["input_schema"], model_name=tool["name"]),
        )
        for tool in TOOLS
    ]
    return Agent(role="Bench", goal="Help", backstory=PROMPT, llm="gpt-6-luna", tools=tools)


def create_crewai_pair():
    agent = _create_crew_agent()

    async def prepare_turn(turn_count):
        messages = list(generate_chat_messages(turn_count))
        return lambda: agent.kickoff_async(messages)

    return adapters.CrewAIAdapter(), prepare_turn


def create_crewai_flow_pair():
    """A flow receives no history, so previous turns affect only the runs stored in its state."""
    from crewai.flow import Flow, start

    from band.adapters.crewai_flow import get_current_flow_runtime

    agent = _create_crew_agent()

    class ReplyFlow(Flow):
        @start()
        def run_agent(self):
            flow_runtime = get_current_flow_runtime()
            tools = flow_runtime.create_crewai_tools() if flow_runtime else agent.tools
            agent.model_copy(update={"tools": tools}).kickoff(QUESTION)
            return {"decision": "waiting", "reason": "The tool has answered."}

    async def prepare_turn(turn_count):
        return lambda: ReplyFlow().kickoff_async({})

    return adapters.CrewAIFlowAdapter(flow_factory=ReplyFlow), prepare_turn


def create_letta_pair():
    """In a new room, both measurements include creating the Letta agent."""
    from letta_client import AsyncLetta

    client, agent_id_by_turn_count = AsyncLetta(), {}
    tools = [
        {
            "name": tool["name"],
            "description": tool["description"],
            "parameters": tool["input_schema"],
        }
        for tool in TOOLS
    ]

    async def send_message(agent_id, message):
        stream = await client.agents.messages.create(
            agent_id, messages=[message], client_tools=tools, streaming=True
        )
        return [chunk async for chunk in stream if chunk.message_type == "approval_request_message"]

    async def run_turn(turn_count):
        text = QUESTION
        if not turn_count or turn_count not in agent_id_by_turn_count:
            memory_blocks = [{"label": "persona", "value": PROMPT}]
            agent = await client.agents.create(
                model=os.environ["LETTA_MODEL"], memory_blocks=memory_blocks
            )
            agent_id_by_turn_count[turn_count] = agent.id
            text = f"[You]: {QUESTION}\n[Bench]: {ANSWER}\n" * turn_count + QUESTION
        [request] = await send_message(
            agent_id_by_turn_count[turn_count], {"role": "user", "content": text}
        )
        tool_result = {"type": "tool", "status": "success", "tool_return": "Sent."}
        tool_result["tool_call_id"] = request.tool_call.tool_call_id
        await send_message(
            agent_id_by_turn_count[turn_count], {"type": "approval", "approvals": [tool_result]}
        )

    async def prepare_turn(turn_count):
        return lambda: run_turn(turn_count)

    return adapters.LettaAdapter(adapters.LettaAdapterConfig(org_scoped=False)), prepare_turn


def create_parlant_pair():
    """Use one guideline with one tool. The bare engine also stops before it drafts a message."""
    import parlant.sdk as p
    from parlant.core.emission.event_buffer import EventBuffer
    from parlant.core.engines.types import Context, Engine
    from parlant.core.sessions import EventKind, EventSource, SessionStore

    guideline_options = {"action": "Help.", "matcher": p.MATCH_ALWAYS, "track": False}
    bare_agents = []

    @p.tool
    async def bare_send_message(
        context: p.ToolContext, content: str, mentions: str
    ) -> p.ToolResult:
        return p.ToolResult("Sent.")

    async def skip_draft(context, payload, error):
        is_bare = context.agent.id == bare_agents[0].id
        return p.EngineHookResult.BAIL if is_bare else p.EngineHookResult.CALL_NEXT

    async def configure_server(server, _):
        performance_policy = p.NullPerceivedPerformancePolicy()
        bare_agents.append(
            await server.create_agent(
                "Bare", PROMPT, perceived_performance_policy=performance_policy
            )
        )
        await bare_agents[0].create_guideline(**guideline_options, tools=[bare_send_message])
        server.container[p.EngineHooks].on_generating_messages.append(skip_draft)

    adapter = adapters.ParlantAdapter(
        nlp_service=p.NLPServices.openai,
        server_options={"log_level": p.LogLevel.CRITICAL},
        configure=configure_server,
        include_tools=["band_send_message"],
    )
    adapter.add_guideline(**guideline_options)

    async def prepare_turn(turn_count):
        container, [agent] = adapter.server.container, bare_agents
        session = await container[SessionStore].create_session("guest", agent.id)
        turn_events = [(EventSource.CUSTOMER, QUESTION), (EventSource.AI_AGENT, ANSWER)]
        for event_source, text in [*turn_events * turn_count, turn_events[0]]:
            event_data = {"message": text, "participant": {"id": "guest", "display_name": "You"}}
            await container[SessionStore].create_event(
                session.id, event_source, EventKind.MESSAGE, "bench", event_data
            )
        return lambda: container[Engine].process(Context(session.id, agent.id), EventBuffer(agent))

    return adapter, prepare_turn
