// Run an OpenAI agent with a custom tool. Requires OPENAI_API_KEY.

import { Agent, defineTool, loadAgentConfigFromEnv, OpenAIAdapter } from "@band-ai/sdk";
import * as z from "zod";

const countWords = defineTool({
  name: "count_words",
  description: "Count the words in a text.",
  schema: z.object({ text: z.string() }),
  handler: ({ text }) => text.match(/\S+/g)?.length ?? 0,
});

const adapter = new OpenAIAdapter({
  openAIModel: "gpt-5.2",
  customSection: "You are an editor. Be brief.",
  customTools: [countWords],
});

await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
