// The benchmarked agent: the TypeScript equivalent of agent.py.

import { setTimeout as sleep } from "node:timers/promises";
import { Agent, GenericAdapter, loadAgentConfigFromEnv } from "@band-ai/sdk";

const handlerSeconds = Number(process.env.HANDLER_SECONDS ?? 0);

const adapter = new GenericAdapter(async ({ message, tools }) => {
  if (handlerSeconds) await sleep(handlerSeconds * 1000);
  await tools.sendMessage(`Answer to ${message.id}`, [message.senderId]);
});

const agent = Agent.create({ adapter, config: loadAgentConfigFromEnv() });
console.log("starting");
await agent.run();
