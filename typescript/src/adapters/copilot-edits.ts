/**
 * Copilot's `preToolUse` hook for its file-editing tools. Run by Node, it is the hook's command.
 *
 * Copilot matches an edit against the file before it requests permission, and reports a mismatch
 * to the model. Repeated edits could thus read any file, one character at a time. Copilot also
 * writes to its session files, from which a session is resumed, without requesting permission.
 */

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isInWorkspace, resolveLinks } from "../engines/backend/outside-content.js";
import * as texts from "../generated/texts.js";

const PATCH_HEADER = /\*\*\*\s*(Update File|Add File|Delete File|Move to):([^\n]*)/gi;

/** Returns the reason to deny the call, or undefined to defer to Copilot's permission request. */
function checkEdit(workspace: string, toolName: string, args: unknown): string | undefined {
  const isSessionPath = (path: string) =>
    /session-state/i.test(`${path} ${resolveLinks(resolve(workspace, path))}`);
  const isDenied = listPaths(toolName, args).some(
    ([path, isMatched]) => !isInWorkspace(workspace, path) && (isMatched || isSessionPath(path)),
  );
  return isDenied ? texts.COPILOT_EDIT_OUTSIDE : undefined;
}

/** Returns each path in `args`, and whether Copilot matches text against that file. */
function listPaths(toolName: string, args: unknown): [string, boolean][] {
  const parsedArguments =
    typeof args === "string" && /^\s*[{"]/.test(args) ? JSON.parse(args) : args;
  const argumentMap =
    typeof parsedArguments === "object" ? parsedArguments : { input: parsedArguments };
  if (toolName !== "apply_patch") return [[String(argumentMap.path ?? "/"), toolName !== "create"]];
  const headers = [...Object.values(argumentMap).join("\n").matchAll(PATCH_HEADER)];
  return headers.map(([, action = "", path = ""]) => [path.trim(), /update/i.test(action)]);
}

// Copilot denies the tool call if this script throws.
const { toolName, toolArgs } = JSON.parse(readFileSync(0, "utf8"));
const reason = checkEdit(process.argv[2] ?? "", toolName, toolArgs);
if (reason) {
  const output = { permissionDecision: "deny", permissionDecisionReason: reason };
  process.stdout.write(JSON.stringify(output));
}
