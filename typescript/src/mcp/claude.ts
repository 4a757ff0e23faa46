/** An in-process MCP server for the Claude Agent SDK. This module loads the MCP SDK. */

import * as z from "zod";
import { formatRoster } from "../core/prompt.js";
import type { McpToolRegistration, McpToolResult } from "../engines/mcp/registrations.js";
import { buildServer } from "../engines/mcp/server.js";
import { BandToolError } from "../errors.js";
import * as texts from "../generated/texts.js";
import { MCP_SERVER_NAME } from "../generated/tools.js";
import type { Json } from "../protocol/json.js";
import { mcpToolNames } from "../tools/names.js";
import { type BackendOptions, toServerOptions } from "./backend.js";
import { buildRegistrations } from "./servers.js";

export type BandSdkMcpServerOptions = BackendOptions;

/** A tool in the format of the Claude Agent SDK's `createSdkMcpServer`. */
export interface SdkToolDefinition {
  name: string;
  description: string;
  inputSchema: z.ZodRawShape;
  handler(args: Json): Promise<McpToolResult>;
}

export interface BandSdkMcpServer {
  /** The value for a query's `mcpServers.band` option. Concurrent queries are unsupported. */
  serverConfig: {
    type: "sdk";
    name: string;
    /** An `McpServer` of `@modelcontextprotocol/server`. */
    // biome-ignore lint/suspicious/noExplicitAny: The Claude Agent SDK declares the 1.x class, whose private members make it nominal.
    instance: any;
  };
  allowedTools: string[];
  toolDefinitions: SdkToolDefinition[];
  /** Returns text for the system prompt: the room's id and its participants. */
  getSystemPromptContext(roomId: string): Promise<string>;
}

export function createBandSdkMcpServer(options: BandSdkMcpServerOptions): BandSdkMcpServer {
  const registrations = buildRegistrations(toServerOptions(options));
  return {
    serverConfig: { type: "sdk", name: MCP_SERVER_NAME, instance: buildServer(registrations) },
    allowedTools: mcpToolNames(registrations.map(({ name }) => name)),
    get toolDefinitions() {
      return registrations.map(toSdkToolDefinition);
    },
    async getSystemPromptContext(roomId) {
      const tools = await options.getToolsForRoom(roomId);
      if (!tools) throw new BandToolError(texts.MCP_ROOM_UNKNOWN);
      const rosterText = formatRoster(await tools.getParticipants(), tools.agentId);
      return `${texts.mcpRoomContext({ id: roomId })}\n${rosterText}`;
    },
  };
}

function toSdkToolDefinition(tool: McpToolRegistration): SdkToolDefinition {
  const { shape } = z.fromJSONSchema(tool.inputSchema as z.core.JSONSchema.Schema) as z.ZodObject;
  const { name, description } = tool;
  return { name, description, inputSchema: shape, handler: (args) => tool.execute(args) };
}
