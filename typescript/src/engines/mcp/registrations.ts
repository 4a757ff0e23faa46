/** Converts Band tools and their results to MCP types, without loading the MCP SDK. */

import type { Room } from "../../core/room.js";
import type { Json } from "../../protocol/json.js";
import { type ToolResult, toolCall } from "../../tools/calls.js";
import type { Tool } from "../../tools/tool.js";

export type McpContent =
  { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

export type McpToolResult = { content: McpContent[]; isError?: boolean };

export interface McpToolRegistration {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  inputSchema: { type: "object"; properties?: Json; required?: string[] };
  annotations?: { readOnlyHint?: boolean };
  execute(args: Json): Promise<McpToolResult>;
}

export function errorResult(message: string): McpToolResult {
  return { content: [{ type: "text", text: message }], isError: true };
}

export function toMcpResult({ text, images, isError }: ToolResult): McpToolResult {
  if (isError) return errorResult(text);
  const imageContent = images.map(
    ({ base64, mediaType }): McpContent => ({ type: "image", data: base64, mimeType: mediaType }),
  );
  return { content: imageContent.length ? imageContent : [{ type: "text", text }] };
}

export function createRegistration(
  tool: Tool,
  execute: McpToolRegistration["execute"],
): McpToolRegistration {
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: { ...structuredClone(tool.parameters), type: "object" },
    annotations: { readOnlyHint: tool.isReadOnly },
    execute,
  };
}

/** Returns a room's tools. Calls run in its active turn, and are rejected between turns. */
export function turnRegistrations(room: Room): McpToolRegistration[] {
  return Array.from(room.toolset, (tool) =>
    createRegistration(tool, async (args) =>
      toMcpResult(await room.turn.call(toolCall(tool.name, args))),
    ),
  );
}
