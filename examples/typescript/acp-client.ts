// Run OpenCode as a room agent with the generic ACP client. Requires `opencode` on the PATH.
import { ACPClientAdapter, Agent, loadAgentConfigFromEnv } from "@band-ai/sdk";

const adapter = new ACPClientAdapter({ command: ["opencode", "acp"] });
await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
