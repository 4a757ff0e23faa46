/** The platform tools as MCP tools, for one room's `tools` or for any room's. */

import type { Awaitable } from "../core/protocols.js";
import {
  createRegistration,
  errorResult,
  type McpToolRegistration,
  type McpToolResult,
  toMcpResult,
} from "../engines/mcp/registrations.js";
import { ValidationError } from "../errors.js";
import * as texts from "../generated/texts.js";
import type { Capability } from "../generated/tools.js";
import { isObject, type Json } from "../protocol/json.js";
import type { AgentTools } from "../tools/agent-tools.js";
import { createResult, toolCall } from "../tools/calls.js";
import { selectTools } from "../tools/toolset.js";

export type ToolsResolver = (roomId: string) => Awaitable<AgentTools | null | undefined>;

/** The chat tools are always served. Every other group is disabled by default. */
export interface RegistrationOptions {
  enableContactTools?: boolean;
  enableMemoryTools?: boolean;
  enableTaskTools?: boolean;
  enableFileTools?: boolean;
  additionalTools?: readonly McpToolRegistration[];
}

export function successResult(value: unknown): McpToolResult {
  return toMcpResult(createResult(toolCall(""), value));
}

/** Builds tools for the room of `tools`, except those that its link or filter disables. */
export function buildSingleContextRegistrations(
  tools: AgentTools,
  options: RegistrationOptions = {},
): McpToolRegistration[] {
  const platformTools = Array.from(tools.buildToolset(getCapabilities(options)), (tool) =>
    createRegistration(tool, (args) => executeTool(tools, tool.name, args)),
  );
  return appendAdditionalTools(platformTools, options);
}

/** Builds tools that each take a `room_id`, which `resolve` maps to that room's tools. */
export function buildRoomScopedRegistrations(
  resolve: ToolsResolver,
  options: RegistrationOptions = {},
): McpToolRegistration[] {
  const room_id = { type: "string", description: texts.MCP_ROOM_ARGUMENT };
  const platformTools = selectTools(getCapabilities(options), {}).map((tool) => {
    const registration = createRegistration(
      tool,
      async ({ room_id: roomArgument, chat_id, ...args }) => {
        const id = roomArgument || chat_id;
        const tools = id && typeof id === "string" ? await resolve(id) : undefined;
        return tools ? executeTool(tools, tool.name, args) : errorResult(texts.MCP_ROOM_UNKNOWN);
      },
    );
    const { inputSchema } = registration;
    inputSchema.properties = { room_id, ...inputSchema.properties };
    inputSchema.required = ["room_id", ...(inputSchema.required ?? [])];
    return registration;
  });
  return appendAdditionalTools(platformTools, options);
}

/** Builds tools for one room. Each call resolves the room's tools with `getCurrentTools`. */
export function buildSingleRoomRegistrations(
  getCurrentTools: () => ReturnType<ToolsResolver>,
  options: RegistrationOptions,
): McpToolRegistration[] {
  const platformTools = selectTools(getCapabilities(options), {}).map((tool) =>
    createRegistration(tool, async (args) => {
      const tools = await getCurrentTools();
      return tools ? executeTool(tools, tool.name, args) : errorResult(texts.NO_TURN);
    }),
  );
  return appendAdditionalTools(platformTools, options);
}

function getCapabilities(options: RegistrationOptions): Capability[] {
  const isEnabled: Record<Capability, boolean | undefined> = {
    peers: true,
    contacts: options.enableContactTools,
    memory: options.enableMemoryTools,
    tasks: options.enableTaskTools,
    files: options.enableFileTools,
  };
  return (Object.keys(isEnabled) as Capability[]).filter((name) => isEnabled[name]);
}

async function executeTool(tools: AgentTools, name: string, args: Json): Promise<McpToolResult> {
  const value = await tools.executeToolCall(name, args);
  const hasFailed = isObject(value) && value.ok === false;
  return hasFailed ? errorResult(String(value.message)) : successResult(value);
}

function appendAdditionalTools(platformTools: McpToolRegistration[], options: RegistrationOptions) {
  const registrations = [...platformTools, ...(options.additionalTools ?? [])];
  const toolNames = registrations.map(({ name }) => name);
  const duplicateName = toolNames.find((name, index) => toolNames.indexOf(name) !== index);
  if (duplicateName)
    throw new ValidationError(
      `Duplicate tool name "${duplicateName}". Rename it in additionalTools.`,
    );
  return registrations;
}
