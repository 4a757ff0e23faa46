/** Confines OpenCode to its workspace. */

import { existsSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { basename, dirname, join } from "node:path";
import { isInWorkspace } from "../engines/backend/outside-content.js";
import type { Environment } from "../engines/backend/processes.js";
import { TurnError } from "../errors.js";
import { LAUNCHES, type ToolAccess } from "../generated/coding-agents.js";
import * as texts from "../generated/texts.js";
import { isObject, type Json } from "../protocol/json.js";

type Tools = ReadonlyMap<string, ToolAccess>;

/** Permissions that are not tools. OpenCode requests them in addition to the tool permission. */
const GUARD_PERMISSIONS = ["external_directory", "doom_loop"];
/** Settings that make OpenCode run other executables without a permission request. */
const PROCESS_SETTINGS = ["lsp", "formatter"];
const SHARED_PERMISSION_BY_TOOL = new Map([
  ["write", "edit"],
  ["apply_patch", "edit"],
  ["list_mcp_resources", "read"],
  ["list_mcp_resource_templates", "read"],
  ["read_mcp_resource", "read"],
]);
const ENV_FILE = /\.env(?!\.example$)(?:\.|$)/;

/**
 * Returns the action for each permission of `tools`.
 * Reads also use the `ask` action, because OpenCode's path check does not resolve symlinks.
 */
export function getPermissionActions(tools: Tools): Record<string, string> {
  return Object.fromEntries([
    ...Array.from(tools, ([name, access]) => [
      SHARED_PERMISSION_BY_TOOL.get(name) ?? name,
      access === "turn" ? "allow" : "ask",
    ]),
    ...GUARD_PERMISSIONS.map((name) => [name, "ask"]),
    // OpenCode redirects a malformed call to `invalid`, which only returns the error.
    ["invalid", "allow"],
  ]);
}

/** Returns whether a call to `read`, `glob` or `grep` needs no approval. */
export function isWorkspaceRead(workspace: string, tool: string, input: Json): boolean {
  const path = tool === "read" ? input.filePath : (input.path ?? ".");
  // OpenCode does not trim a path, so " link" is not the "link" that would be resolved here.
  if (typeof path !== "string" || path !== path.trim()) return false;
  return !ENV_FILE.test(basename(path)) && isInWorkspace(workspace, path);
}

/** Returns `environment` for an OpenCode process, with `settings` merged over the owner's. */
export function confineEnvironment(
  environment: Environment,
  workspace: string,
  tools: Tools,
  settings: Json,
): Environment {
  const launchSpec = LAUNCHES.opencode;
  const inlineConfig = parseInlineConfig(environment.OPENCODE_CONFIG_CONTENT || "{}");
  const config = mergeSettings(inlineConfig, { ...launchSpec.settings, ...settings });
  for (const name of PROCESS_SETTINGS) if (!tools.has(name)) config[name] = false;
  if (isInWorkspace(workspace, "AGENTS.md")) {
    config.instructions = [config.instructions ?? [], join(workspace, "AGENTS.md")].flat();
  }
  return {
    ...environment,
    ...launchSpec.variables,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    // An invalid `GIT_DIR` disables OpenCode's repository discovery.
    ...(isInEnclosingRepository(workspace) && { GIT_DIR: devNull }),
  };
}

/** Git ignores an empty `.git` directory. In a linked worktree, `.git` is a file. */
function isRepositoryRoot(directory: string): boolean {
  const path = join(directory, ".git");
  return existsSync(path) && (statSync(path).isFile() || existsSync(join(path, "HEAD")));
}

/** Returns whether a repository encloses `workspace`. OpenCode would use it as its project. */
function isInEnclosingRepository(workspace: string): boolean {
  let directory = workspace;
  while (!isRepositoryRoot(directory)) {
    if (directory === dirname(directory)) return false;
    directory = dirname(directory);
  }
  return directory !== workspace;
}

function mergeSettings(baseSettings: Json, overrides: Json): Json {
  const mergedSettings = { ...baseSettings };
  for (const [name, value] of Object.entries(overrides)) {
    const baseValue = baseSettings[name];
    mergedSettings[name] =
      isObject(baseValue) && isObject(value) ? mergeSettings(baseValue, value) : value;
  }
  return mergedSettings;
}

function parseInlineConfig(text: string): Json {
  try {
    const config: unknown = JSON.parse(text);
    if (isObject(config)) return config;
  } catch {
    // Discard the parse error: its message quotes the config, which can contain an API key.
  }
  const options = { provider: "opencode", code: "backend_start" };
  throw new TurnError(texts.OPENCODE_INVALID_INLINE_CONFIG, options);
}
