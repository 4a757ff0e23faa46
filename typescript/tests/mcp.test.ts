import { once } from "node:events";
import { get } from "node:http";
import { PassThrough } from "node:stream";
import { inspect } from "node:util";
import {
  Client,
  InMemoryTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as HttpTransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { type Respond, type Room, RoomAdapter } from "../src/index.js";
import { createBandSdkMcpServer } from "../src/mcp/claude.js";
import {
  BandMcpServer,
  BandMcpStdioServer,
  buildSingleContextRegistrations,
  createBandMcpBackend,
  type McpEndpoint,
  type McpToolRegistration,
  RoomEndpoints,
  turnRegistrations,
} from "../src/mcp/index.js";
import { FakeAgentTools } from "../src/testing/index.js";
import { lab, useLab } from "./lab.js";

useLab();

const GET_PARTICIPANTS_CALL = { name: "band_get_participants" };

async function connectClient({ url, headers }: Pick<McpEndpoint, "url" | "headers">) {
  const client = new Client({ name: "test", version: "1" });
  const options = { requestInit: { headers } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
  onTestFinished(() => client.close());
  return client;
}

const CLIENT_INFO = { name: "test", version: "1" };

describe.each([
  ["1.x", () => new ClientV1(CLIENT_INFO), HttpTransportV1],
  ["2.x", () => new Client(CLIENT_INFO), StreamableHTTPClientTransport],
  [
    "2026-07-28",
    () => new Client(CLIENT_INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    StreamableHTTPClientTransport,
  ],
])("a %s client", (_version, createClient, HttpTransport) => {
  test.each(["HTTP", "stdio"])("lists and calls tools over %s", async (transportType) => {
    const tools = new FakeAgentTools();
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    const server =
      transportType === "HTTP"
        ? new BandMcpServer({ tools, authToken: "test-token" })
        : new BandMcpStdioServer({ tools, stdin, stdout });
    await server.start();
    onTestFinished(() => server.stop());
    const client = createClient() as Client;
    const requestInit = { headers: { Authorization: "Bearer test-token" } };
    await client.connect(
      server instanceof BandMcpServer
        ? new HttpTransport(new URL(server.url ?? ""), { requestInit })
        : // `StdioClientTransport` would spawn a process, and both transports use the same framing.
          new StdioServerTransport(stdout, stdin),
    );
    onTestFinished(() => client.close());

    expect((await client.listTools()).tools.map(({ name }) => name)).toContain(
      GET_PARTICIPANTS_CALL.name,
    );
    expect((await client.callTool(GET_PARTICIPANTS_CALL)).isError).toBeUndefined();
    expect(tools.toolCalls).toEqual([{ toolName: GET_PARTICIPANTS_CALL.name, arguments: {} }]);
  });
});

test("a request body may be up to 8 MiB, and its response is JSON", async () => {
  const endpoints = await RoomEndpoints.start();
  onTestFinished(() => endpoints.stop());
  const { url, headers } = endpoints.open([]);
  const acceptHeader = "application/json, text/event-stream";
  const postPing = (bodySize: number) =>
    fetch(url, {
      method: "POST",
      headers: { ...headers, accept: acceptHeader, "content-type": "application/json" },
      body: '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'.padEnd(bodySize),
    });

  expect(await (await postPing(8 * 1024 * 1024)).json()).toMatchObject({ id: 1, result: {} });
  expect((await postPing(8 * 1024 * 1024 + 1)).status).toBe(413);
});

test("a room token is scoped to its room and revoked on close", async () => {
  const toolsByRoom = { mine: new FakeAgentTools(), other: new FakeAgentTools() };
  const server = new BandMcpServer({ tools: (id) => toolsByRoom[id as keyof typeof toolsByRoom] });
  await server.start();
  onTestFinished(() => server.stop());
  const endpoint = server.openRoom("mine");

  await (await connectClient(endpoint)).callTool({
    ...GET_PARTICIPANTS_CALL,
    arguments: { room_id: "other" },
  });
  expect([toolsByRoom.mine.toolCalls.length, toolsByRoom.other.toolCalls.length]).toEqual([1, 0]);
  expect(inspect(endpoint)).not.toContain(endpoint.token);

  endpoint.close();
  for (const headers of [{}, { Authorization: "Bearer wrong" }, endpoint.headers]) {
    expect((await fetch(endpoint.url, { method: "POST", headers })).status).toBe(401);
  }
  expect((await fetch(new URL("/healthz", endpoint.url))).status).toBe(200);
});

test("rejects a foreign Host or Origin, even with a valid token", async () => {
  const endpoints = await RoomEndpoints.start();
  onTestFinished(() => endpoints.stop());
  const { url, headers } = endpoints.open([]);

  const statusCodes = [];
  for (const browserHeaders of [{ host: "page.example" }, { origin: "http://page.example" }, {}]) {
    const [response] = await once(
      get(url, { headers: { ...headers, ...browserHeaders } }),
      "response",
    );
    statusCodes.push(response.resume().statusCode);
  }
  expect(statusCodes).toEqual([403, 403, 405]);
});

test("an adapter's endpoint calls through the turn, and rejects calls between turns", async () => {
  const endpoints = await RoomEndpoints.start();
  onTestFinished(() => endpoints.stop());
  const clients: Client[] = [];
  class McpClientAdapter extends RoomAdapter {
    async join(room: Room): Promise<Respond> {
      const client = await connectClient(endpoints.open(turnRegistrations(room)));
      clients.push(client);
      return async () => {
        const message = { content: "Here.", mentions: ["you"] };
        await client.callTool({ name: "band_send_message", arguments: message });
        return "A second copy.";
      };
    }
  }

  expect(await (await lab.room(await lab.agent(new McpClientAdapter()))).ask("Hello")).toBe(
    "Here.",
  );
  expect(await clients[0]?.callTool(GET_PARTICIPANTS_CALL)).toMatchObject({ isError: true });
});

test("the HTTP backend strips room_id from the arguments, and rejects an unknown one", async () => {
  const tools = new FakeAgentTools();
  const getToolsForRoom = (id: string) => (id === "room-1" ? tools : undefined);
  const backend = await createBandMcpBackend({ kind: "http", getToolsForRoom });
  onTestFinished(() => backend.stop());
  const url = (backend.server as BandMcpServer).url ?? "";
  const client = await connectClient({
    url,
    headers: { Authorization: `Bearer ${backend.authToken}` },
  });

  const errorFlags = [];
  for (const room_id of ["room-1", "room-2", undefined]) {
    errorFlags.push(
      (await client.callTool({ ...GET_PARTICIPANTS_CALL, arguments: { room_id } })).isError,
    );
  }
  expect(errorFlags).toEqual([undefined, true, true]);
  expect(tools.toolCalls).toEqual([{ toolName: GET_PARTICIPANTS_CALL.name, arguments: {} }]);
  expect(backend.allowedTools).toContain("mcp__band__band_list_contacts");
  expect(backend.allowedTools).not.toContain("mcp__band__band_store_memory");
});

const failingTool: McpToolRegistration = {
  name: "broken",
  description: "Fails.",
  inputSchema: { type: "object" },
  execute: () => Promise.reject(new RangeError("opensesame")),
};

test("the in-process server serves additional tools, and omits their error messages", async () => {
  const getToolsForRoom = () => new FakeAgentTools();
  const sdkServer = createBandSdkMcpServer({ getToolsForRoom, additionalTools: [failingTool] });
  const client = new Client({ name: "test", version: "1" });
  const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
  // The type that the Claude Agent SDK declares for an entry of `mcpServers`.
  const config: { type: "sdk"; name: string; instance: McpServerV1 } = sdkServer.serverConfig;
  await Promise.all([config.instance.connect(serverTransport), client.connect(clientTransport)]);

  const toolNames = (await client.listTools()).tools.map(({ name }) => `mcp__band__${name}`);
  expect(toolNames.sort()).toEqual(sdkServer.allowedTools);
  const result = JSON.stringify(await client.callTool({ name: "broken" }));
  expect(result).toContain("RangeError");
  expect(result).not.toContain("opensesame");
  const sendTool = sdkServer.toolDefinitions.find(({ name }) => name === "band_send_message");
  expect(Object.keys(sendTool?.inputSchema ?? {})).toEqual(["room_id", "content", "mentions"]);
  expect(await sdkServer.getSystemPromptContext("room-1")).toContain("room-1");
});

test("rejects duplicate tool names", () => {
  const options = { additionalTools: [failingTool, failingTool] };
  expect(() => buildSingleContextRegistrations(new FakeAgentTools(), options)).toThrow(
    /Duplicate tool name/,
  );
});
