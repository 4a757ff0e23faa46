/** The platform tools' names and descriptions, for code that wraps them for a framework. */

import * as texts from "../generated/texts.js";
import { MCP_TOOL_PREFIX, TOOLS } from "../generated/tools.js";
import { PLATFORM_TOOLS } from "./tool.js";

export const NO_REPLY_TOOL_NAME = TOOLS.band_no_reply.name;

/** Returns `names` sorted, with the server prefix that a namespacing MCP client adds. */
export function mcpToolNames(names: Iterable<string>): string[] {
  return [...names].sort().map((name) => MCP_TOOL_PREFIX + name);
}

export function getToolDescription(name: string): string {
  const entry = PLATFORM_TOOLS.find(({ spec }) => spec.name === name);
  return entry?.tool.description ?? texts.unknownTool({ name });
}
