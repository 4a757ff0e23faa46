// Run Claude Code as a room agent. Requires ANTHROPIC_API_KEY or a Claude Code login.
import { Agent, ClaudeSDKAdapter, loadAgentConfigFromEnv } from "@band-ai/sdk";

const adapter = new ClaudeSDKAdapter({ customSection: "Run the tests before you answer." });
await Agent.create({ adapter, config: loadAgentConfigFromEnv() }).run();
