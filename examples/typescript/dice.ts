import { randomInt } from "node:crypto";
import {
  Agent,
  defineTool,
  loadAgentConfigFromEnv,
  ToolCallingAdapter,
  type ToolCallingModel,
  toolCall,
} from "@band-ai/sdk";
import * as z from "zod";

const roll = defineTool({
  name: "roll",
  description: "Roll a die.",
  schema: z.object({ sides: z.int().min(2) }),
  handler: ({ sides }) => randomInt(sides) + 1,
});

// A stub model that needs no API key. A real model sends the request to its provider.
const model: ToolCallingModel = {
  async complete({ toolRounds }) {
    const result = toolRounds?.[0]?.toolResults[0];
    if (result) return { text: `You rolled ${result.output}` };
    return { toolCalls: [toolCall("roll", { sides: 6 })] };
  },
};

const adapter = new ToolCallingAdapter({ model, customTools: [roll] });
await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
