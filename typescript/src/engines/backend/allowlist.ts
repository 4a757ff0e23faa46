/** The allowlist of a coding agent's built-in tools, and its minimum version check. */

import { TurnError, ValidationError } from "../../errors.js";
import type { CodingAgent, ToolAccess } from "../../generated/coding-agents.js";
import * as texts from "../../generated/texts.js";

// Tool names exclude commas and spaces, which delimit them in a command-line argument.
const TOOL_NAME = /^[\w*][\w*.:/-]*$/;
const VERSION_PATTERN = /(?<!\d)\d{1,9}\.\d{1,9}\.\d{1,9}/;

export interface AllowlistOptions {
  /** Names of built-in tools to add to the agent's allowlist. Their calls require approval. */
  builtinTools?: readonly string[];
}

export function checkBuiltinTools(builtinTools: readonly string[] = []): void {
  const isToolName = (name: unknown) => typeof name === "string" && TOOL_NAME.test(name);
  if (!Array.isArray(builtinTools) || !builtinTools.every(isToolName)) {
    throw new ValidationError(`builtinTools must be an array of names that match ${TOOL_NAME}.`);
  }
}

/** Returns the allowlist plus `builtinTools`. A tool not on the list requires approval. */
export function getAllowedTools(
  agent: CodingAgent,
  builtinTools: readonly string[] = [],
): Map<string, ToolAccess> {
  checkBuiltinTools(builtinTools);
  const tools = new Map(Object.entries(agent.tools));
  for (const name of builtinTools) if (!tools.has(name)) tools.set(name, "approval");
  return tools;
}

/**
 * Throws `TurnError` if the first `x.y.z` in `versionText` is below `agent.minimumVersion`.
 * Returns false if `versionText` has no version: the executable is then an unknown agent.
 */
export function checkVersion(
  agent: CodingAgent,
  versionText: string | null | undefined,
  provider: string,
): boolean {
  const version = versionText?.match(VERSION_PATTERN)?.[0];
  if (!version) return false;
  const { title: name, minimumVersion: minimum, upgradeCommand: command } = agent;
  if (version.localeCompare(minimum, "en", { numeric: true }) < 0) {
    const message = texts.backendOutdated({ name, version, minimum, command });
    throw new TurnError(message, { provider, code: "backend_start" });
  }
  return true;
}
