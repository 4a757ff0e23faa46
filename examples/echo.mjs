import { Agent, GenericAdapter, loadAgentConfig } from "@band-ai/sdk";

const adapter = new GenericAdapter(async ({ message, tools }) => {
  await tools.sendMessage(`You said: ${message.text}`, [message.senderId]);
});

await Agent.create({ adapter, config: loadAgentConfig("echo") }).run();
