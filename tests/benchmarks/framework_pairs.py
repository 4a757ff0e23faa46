"""One factory per framework. Each returns the adapter and `prepare_turn` for the bare agent.

`prepare_turn(turn_count)` builds the history, untimed, and returns a function that runs one turn.
"""

import json
import os

from band import adapters

TOOLS = json.loads(os.environ["TOOLS"])
PROMPT = os.environ["PROMPT"]
QUESTION, ANSWER = "How are things?", "All is well."
HISTORY_TOOL, RESULT = "band_get_participants", "Two of us."


def create_call_ids(turn_count):
    return [f"call_{index}" for index in range(turn_count)]


async def run_stub_tool(**arguments):
    return "Sent."


def generate_chat_messages(turn_count):
    function_call = {"name": HISTORY_TOOL, "arguments": "{}"}
    for call_id in create_call_ids(turn_count):
        call = {"id": call_id, "type": "function", "function": function_call}
        yield {"role": "user", "content": QUESTION}
        yield {"role": "assistant", "content": "", "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": call_id, "content": RESULT}
        yield {"role": "assistant", "content": ANSWER}
    yield {"role": "user", "content": QUESTION}


def create_langgraph_pair():
    from langchain.agents import create_agent
    from langchain_core.messages import convert_to_messages
    from langchain_core.tools import StructuredTool
    from langchain_openai import ChatOpenAI

    tools = [
        StructuredTool(
            name=tool["name"],
            description=tool["description"],
            args_schema=tool["input_schema"],
            coroutine=run_stub_tool,
        )
        for tool in TOOLS
    ]
    graph = create_agent(ChatOpenAI(model="scripted"), tools, system_prompt=PROMPT)

    async def prepare_turn(turn_count):
        messages = convert_to_messages(generate_chat_messages(turn_count))
        return lambda: graph.ainvoke({"messages": messages})

    return adapters.LangGraphAdapter(llm=ChatOpenAI(model="scripted")), prepare_turn


def create_pydantic_ai_pair():
    import pydantic_ai as ai

    model = "openai-chat:scripted"
    tools = [
        ai.Tool.from_schema(run_stub_tool, tool["name"], tool["description"], tool["input_schema"])
        for tool in TOOLS
    ]
    agent = ai.Agent(model, name="bare", instructions=PROMPT, tools=tools)

    async def prepare_turn(turn_count):
        messages = []
        for call_id in create_call_ids(turn_count):
            messages += [
                ai.ModelRequest([ai.UserPromptPart(QUESTION)]),
                ai.ModelResponse([ai.ToolCallPart(HISTORY_TOOL, {}, call_id)]),
                ai.ModelRequest([ai.ToolReturnPart(HISTORY_TOOL, RESULT, call_id)]),
                ai.ModelResponse([ai.TextPart(ANSWER)]),
            ]
        return lambda: agent.run(QUESTION, message_history=messages)

    return adapters.PydanticAIAdapter(adapters.PydanticAIAdapterConfig(model=model)), prepare_turn


def create_google_adk_pair():
    from google.adk.agents import LlmAgent
    from google.adk.events import Event
    from google.adk.models import Gemini
    from google.adk.runners import InMemoryRunner
    from google.adk.tools import BaseTool
    from google.genai.types import Content, FunctionDeclaration

    class StubTool(BaseTool):
        def _get_declaration(self):
            return FunctionDeclaration(
                name=self.name,
                description=self.description,
                parameters_json_schema=self.custom_metadata,
            )

        async def run_async(self, **call):
            return "Sent."

    tools = [
        StubTool(
            name=tool["name"], description=tool["description"], custom_metadata=tool["input_schema"]
        )
        for tool in TOOLS
    ]
    config = adapters.GoogleADKAdapterConfig(
        max_history_messages=2000, max_transcript_chars=200_000
    )
    agent = LlmAgent(name="bare", model=Gemini(model=config.model), instruction=PROMPT, tools=tools)
    runner = InMemoryRunner(agent, app_name="bare")

    async def prepare_turn(turn_count):
        session = await runner.session_service.create_session(app_name="bare", user_id="you")
        for call_id in create_call_ids(turn_count):
            call = {"id": call_id, "name": HISTORY_TOOL}
            for author, role, content_part in [
                ("user", "user", {"text": QUESTION}),
                ("bare", "model", {"function_call": call | {"args": {}}}),
                ("bare", "user", {"function_response": call | {"response": {"output": RESULT}}}),
                ("bare", "model", {"text": ANSWER}),
            ]:
                event = Event(author=author, content=Content(role=role, parts=[content_part]))
                await runner.session_service.append_event(session, event)

        async def run_turn():
            user_message = Content(role="user", parts=[{"text": QUESTION}])
            async for _ in runner.run_async(
                user_id="you", session_id=session.id, new_message=user_message
            ):
                pass

        return run_turn

    return adapters.GoogleADKAdapter(config), prepare_turn


def create_agno_pair():
    from agno.agent import Agent
    from agno.models.message import Message
    from agno.models.openai import OpenAIChat
    from agno.tools.function import Function

    tools = [
        Function(
            name=tool["name"],
            description=tool["description"],
            parameters=tool["input_schema"],
            entrypoint=run_stub_tool,
            skip_entrypoint_processing=True,
        )
        for tool in TOOLS
    ]
    agent = Agent(model=OpenAIChat(id="scripted"), description=PROMPT, tools=tools, telemetry=False)

    async def prepare_turn(turn_count):
        messages = [Message(**message) for message in generate_chat_messages(turn_count)]
        return lambda: agent.arun(messages)

    adapter_agent = Agent(model=OpenAIChat(id="scripted"), telemetry=False)
    return adapters.AgnoAdapter(agent=adapter_agent), prepare_turn


def create_strands_pair():
    from openai import AsyncOpenAI
    from strands import Agent
    from strands.models.openai import OpenAIModel
    from strands.tools.tools import PythonAgentTool

    async def run_tool(tool_use, **state):
        return {
            "toolUseId": tool_use["toolUseId"],
            "status": "success",
            "content": [{"text": "Sent."}],
        }

    def build_tool_spec(tool):
        return {"name": tool["name"], "description": tool["description"]} | {
            "inputSchema": {"json": tool["input_schema"]}
        }

    model = OpenAIModel(client=AsyncOpenAI(), model_id="scripted")
    tools = [PythonAgentTool(tool["name"], build_tool_spec(tool), run_tool) for tool in TOOLS]

    async def prepare_turn(turn_count):
        messages = []
        for call_id in create_call_ids(turn_count):
            tool_result = {"toolUseId": call_id, "status": "success", "content": [{"text": RESULT}]}
            for role, content_block in [
                ("user", {"text": QUESTION}),
                (
                    "assistant",
                    {"toolUse": {"toolUseId": call_id, "name": HISTORY_TOOL, "input": {}}},
                ),
                ("user", {"toolResult": tool_result}),
                ("assistant", {"text": ANSWER}),
            ]:
                messages.append({"role": role, "content": [content_block]})
        agent = Agent(model, messages, tools, PROMPT, callback_handler=None, context_manager=False)
        return lambda: agent.invoke_async(QUESTION)

    return adapters.StrandsAdapter(llm=model), prepare_turn


def create_nooa_pair():
    from nooa import Agent
    from nooa.unifiedllm import get_llm_client

    llm_client = get_llm_client(
        "openai/scripted", api_base=os.environ["OPENAI_BASE_URL"], api_key="none"
    )

    class StubTool:
        async def band_send_message(self, content, mentions):
            return "Sent."

    class Bare(Agent, llm=llm_client):
        room = StubTool()

        async def respond(self, message: str) -> str | None:
            """Answer the message."""
            ...  # noqa: PIE790

    class InRoom(adapters.NooaRoomAgent, llm=llm_client):
        pass

    async def prepare_turn(turn_count):
        history_text = f"{QUESTION}\n{HISTORY_TOOL}: {RESULT}\n{ANSWER}\n" * turn_count
        agent = Bare(context={"band": PROMPT, "tools": json.dumps(TOOLS), "earlier": history_text})
        return lambda: agent.respond(QUESTION)

    return adapters.NooaAdapter(agent=InRoom), prepare_turn
