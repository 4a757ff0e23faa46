/** Selects the Claude Code tools available in a room, and the calls that require approval. */

import { isAbsolute } from "node:path";
import { type AllowlistOptions, getAllowedTools } from "../../engines/backend/allowlist.js";
import { isInWorkspace } from "../../engines/backend/outside-content.js";
import { CODING_AGENTS, type ToolAccess } from "../../generated/coding-agents.js";
import { MCP_TOOL_PREFIX } from "../../generated/tools.js";
import type { Json } from "../../protocol/json.js";
import type { ToolUseEvent } from "./sdk.js";

export const CLAUDE_CODE = CODING_AGENTS.claude_code;
export const PERMISSION_MODES = [
  "default",
  "acceptEdits",
  "plan",
  "bypassPermissions",
  "dontAsk",
  "auto",
] as const;

export type ClaudePermissionMode = (typeof PERMISSION_MODES)[number];

export interface ToolPolicyOptions extends AllowlistOptions {
  /** By default, edits in the workspace are allowed, and other operations request approval. */
  permissionMode?: ClaudePermissionMode;
  /** Requires approval for every built-in Claude Code tool, even a read in the workspace. */
  askForEveryTool?: boolean;
}

export class ToolPolicy {
  readonly #tools: Map<string, ToolAccess>;

  constructor(private readonly options: ToolPolicyOptions) {
    this.#tools = getAllowedTools(CLAUDE_CODE, options.builtinTools);
    if (options.permissionMode === "plan") this.#tools.set("ExitPlanMode", "approval");
  }

  get offeredTools(): string[] | Json {
    const toolPreset = { type: "preset", preset: "claude_code" };
    return this.#tools.has("*") ? toolPreset : [...this.#tools.keys()];
  }

  /** Handles the `PreToolUse` hook, which also runs for calls that Claude Code auto-allows. */
  onPreToolUse(workspace: string, event: ToolUseEvent): Json {
    const permissionDecision = this.#decidePermission(workspace, event);
    if (!permissionDecision) return {};
    return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision } };
  }

  /** Returns undefined to defer to Claude Code, which requests permission for every MCP tool. */
  #decidePermission(workspace: string, event: ToolUseEvent): "allow" | "ask" | "deny" | undefined {
    const { askForEveryTool, permissionMode } = this.options;
    const tool = event.tool_name;
    if (tool.startsWith(MCP_TOOL_PREFIX)) return "allow";
    if (tool === "ToolSearch") return undefined;
    if (askForEveryTool) return "ask";
    // Returning "ask" would override the permission mode that the owner selected.
    const isDelegated = permissionMode === "bypassPermissions" || permissionMode === "auto";
    if (isDelegated || tool.startsWith("mcp__")) return undefined;
    const accessLevel = this.#tools.get(tool);
    if (accessLevel === "turn") return undefined;
    // Claude Code skips permission requests for its own directories, some of which are
    // shared by all sessions.
    const isInside = (path: string) => isInWorkspace(workspace, path);
    if (accessLevel === "workspace" && getPaths(event).every(isInside)) return undefined;
    return permissionMode === "dontAsk" ? "deny" : "ask";
  }
}

function getPaths({ tool_name: tool, tool_input: input }: ToolUseEvent): string[] {
  const path = input.file_path || input.notebook_path || input.path || ".";
  const { pattern = "" } = input;
  return tool === "Glob" ? [path, isAbsolute(pattern) ? pattern : `${path}/${pattern}`] : [path];
}
