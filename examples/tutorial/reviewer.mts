import { Agent, GenericAdapter, loadAgentConfigFromEnv } from "@band-ai/sdk";

function review(draft: string): string {
  return /\$\d/.test(draft) ? "Print it." : "It needs a price.";
}

const adapter = new GenericAdapter(async ({ message, tools }) => {
  await tools.sendMessage(review(message.text), [message.senderId]);
});

await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
