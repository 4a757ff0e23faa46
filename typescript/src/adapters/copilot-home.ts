/**
 * Creates a `COPILOT_HOME` that inherits only the owner's login, model and provider settings.
 *
 * Copilot has no option to disable the owner's hooks or, over ACP, saved approvals and plugins.
 */

import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { TurnError } from "../errors.js";
import { LAUNCHES } from "../generated/coding-agents.js";
import * as texts from "../generated/texts.js";

const LAUNCH_SETTINGS = LAUNCHES.copilot.settings;
// Copilot's files are JSON with comments and trailing commas. Group 1 captures a string literal.
const STRING_OR_COMMENT_PATTERN = /("(?:[^"\\]|\\.)*")|\/\/[^\n]*|\/\*.*?(?:\*\/|$)/gs;
const TRAILING_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])/g;
const HOOK_TIMEOUT_SECONDS = 3600; // Copilot allows a tool call if its hook times out.

export function createHome(home: string, ownerHome: string): void {
  mkdirSync(join(home, "hooks"), { recursive: true });
  const copilotSettings = {
    ...readInheritedSettings(join(ownerHome, "settings.json")),
    ...LAUNCH_SETTINGS.overrides,
  };
  writeFileSync(join(home, "settings.json"), JSON.stringify(copilotSettings));
  const config = readInheritedSettings(join(ownerHome, "config.json"));
  writeFileSync(join(home, "config.json"), JSON.stringify(config));
  // Sessions must persist after `home` is removed. Access to other sessions requires approval.
  mkdirSync(join(ownerHome, "session-state"), { recursive: true, mode: 0o700 });
  for (const name of ["session-state", "providers.json"]) {
    if (existsSync(join(ownerHome, name))) symlinkSync(join(ownerHome, name), join(home, name));
  }
}

export function addEditHook(home: string, workspace: string): void {
  const scriptPath = fileURLToPath(new URL("copilot-edits.js", import.meta.url));
  const quoteCommand = (escapedQuote: string) =>
    [process.execPath, scriptPath, workspace].map(
      (argument) => `'${argument.replaceAll("'", escapedQuote)}'`,
    );
  const hookDefinition = {
    type: "command",
    matcher: LAUNCH_SETTINGS.editTools.join("|"),
    bash: quoteCommand("'\\''").join(" "),
    powershell: ["&", ...quoteCommand("''")].join(" "),
    cwd: home,
    timeoutSec: HOOK_TIMEOUT_SECONDS,
  };
  const hooksConfig = { version: 1, hooks: { preToolUse: [hookDefinition] } };
  writeFileSync(join(home, "hooks/band.json"), JSON.stringify(hooksConfig));
}

function readInheritedSettings(path: string): Record<string, unknown> {
  if (!existsSync(path)) return {};
  const text = readFileSync(path, "utf8")
    .replace(STRING_OR_COMMENT_PATTERN, "$1")
    .replace(TRAILING_COMMA, "$1");
  try {
    const entries = Object.entries(JSON.parse(text.trim() || "{}"));
    return Object.fromEntries(
      entries.filter(([key]) => LAUNCH_SETTINGS.inheritedKeys.includes(key)),
    );
  } catch {
    // Omit `cause`: the parse error quotes the file, which can contain a token.
    const message = texts.copilotInvalidSettings({ file: basename(path) });
    throw new TurnError(message, { provider: "acp", code: "backend_start" });
  }
}
