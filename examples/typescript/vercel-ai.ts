// Run an agent with an AI SDK model and a custom tool. Requires ANTHROPIC_API_KEY.

import { anthropic } from "@ai-sdk/anthropic";
import { Agent, defineTool, loadAgentConfigFromEnv, VercelAISDKAdapter } from "@band-ai/sdk";
import * as z from "zod";

const countWords = defineTool({
  name: "count_words",
  description: "Count the words in a text.",
  schema: z.object({ text: z.string() }),
  handler: ({ text }) => text.match(/\S+/g)?.length ?? 0,
});

const adapter = new VercelAISDKAdapter({
  model: anthropic("claude-sonnet-4-6"),
  customSection: "You are an editor. Be brief.",
  customTools: [countWords],
});

await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
