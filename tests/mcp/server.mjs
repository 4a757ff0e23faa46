// The TypeScript MCP server, on stdio or HTTP, for an agent whose turns stay open.

import { Agent, GenericAdapter, loadAgentConfigFromEnv } from "@band-ai/sdk";
import { BandMcpServer, BandMcpStdioServer } from "@band-ai/sdk/mcp";

const turns = new Map();
const options = {
  tools: (roomId) => turns.get(roomId),
  enableContactTools: true,
  enableMemoryTools: true,
  enableTaskTools: true,
  enableFileTools: true,
};
const isStdio = process.argv[2] === "stdio";
const server = new (isStdio ? BandMcpStdioServer : BandMcpServer)(options);
if (!isStdio) await server.start();

const adapter = new GenericAdapter(async ({ roomId, tools }) => {
  turns.set(roomId, tools);
  if (isStdio) await server.start();
  else console.log(JSON.stringify(server.openRoom(roomId)));
  await new Promise(() => {});
});
const linkOptions = { capabilities: { files: true, tasks: true } };
await Agent.create({ adapter, linkOptions, config: loadAgentConfigFromEnv() }).start();
process.stdin.once("end", () => process.exit());
