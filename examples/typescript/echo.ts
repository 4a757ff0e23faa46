import { Agent, GenericAdapter, loadAgentConfigFromEnv } from "@band-ai/sdk";

const adapter = new GenericAdapter(async ({ message, tools }) => {
  await tools.sendMessage(`You said: ${message.text}`, [{ id: message.senderId }]);
});

await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
