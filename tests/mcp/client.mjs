// The TypeScript MCP client. The first stdin line is the endpoint; each later line is a tool call.

import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const client = new Client({ name: "test", version: "1" });

async function connect({ url, headers }) {
  const options = { requestInit: { headers } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
  return client.listTools();
}

for await (const line of createInterface(process.stdin)) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(await (request.url ? connect(request) : client.callTool(request))));
}
