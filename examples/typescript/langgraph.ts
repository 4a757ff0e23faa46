// A LangGraph agent, with a LangChain tool and a checkpointer. Requires ANTHROPIC_API_KEY.

import { Agent, LangGraphAdapter, loadAgentConfigFromEnv } from "@band-ai/sdk";
import { ChatAnthropic } from "@langchain/anthropic";
import { tool } from "@langchain/core/tools";
import { MemorySaver } from "@langchain/langgraph";
import * as z from "zod";

const countWords = tool(({ text }) => text.match(/\S+/g)?.length ?? 0, {
  name: "count_words",
  description: "Count the words in a text.",
  schema: z.object({ text: z.string() }),
});

const adapter = new LangGraphAdapter({
  llm: new ChatAnthropic({ model: "claude-sonnet-4-6" }),
  checkpointer: new MemorySaver(),
  additionalTools: [countWords],
});

await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
