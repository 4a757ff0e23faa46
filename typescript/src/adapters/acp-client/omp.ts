/** The ACP backend for OMP (oh-my-pi). */

import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isInWorkspace } from "../../engines/backend/outside-content.js";
import { LAUNCHES } from "../../generated/coding-agents.js";
import { AllowlistedBackend } from "./allowlisted.js";
import type { Launch } from "./backend.js";
import type { AgentCall } from "./calls.js";

// OMP replaces `@path` in a prompt with that file's content, regardless of the sender.
const NON_HANDLE_MENTION = /(?<!\w)@(?![\w-]+(?:\/[\w-]+)?[^\s\w/\\]*(?:\s|$))/g;
// In an instruction file, OMP expands any `@path`, recursively.
const IMPORT_PREFIX = /(?<!\w)@/g;
// `path` may also be a URL or a list. Only a plain path with optional line numbers is preapproved.
const PLAIN_PATH = /^([\p{L}\p{N}_.*/-]*)(?::[\d+-]+)?$/u;

export class OmpBackend extends AllowlistedBackend {
  override readonly agentId = "omp";

  override prepareLaunch({ command, environment }: Launch): Launch {
    const { workspace, settings: adapterSettings } = this.session.context;
    const { arguments: fixedArguments, settings: fixedSettings } = LAUNCHES.omp;
    // OMP fails to start with the `ask` tool unless the client supports forms.
    const tools = [...this.tools.keys()].filter((name) => name !== "ask");
    const args = [...fixedArguments, `--tools=${tools.join(",")}`, `--cwd=${workspace}`];
    const directory = this.createTemporaryDirectory();
    const sourcePath = join(workspace, "AGENTS.md");
    if (
      statSync(sourcePath, { throwIfNoEntry: false })?.isFile() &&
      isInWorkspace(workspace, sourcePath)
    ) {
      const instructionsPath = join(directory, "instructions.md");
      writeFileSync(
        instructionsPath,
        readFileSync(sourcePath, "utf8").replace(IMPORT_PREFIX, "\\@"),
      );
      args.push(`--append-system-prompt=${instructionsPath}`);
    }
    const approvalSettings = Object.fromEntries(tools.map((name) => [name, "prompt"]));
    const promptSettings = {
      // `restrictedFolders` would turn each request into a form without the call ID.
      tools: { ...fixedSettings.tools, approval: approvalSettings, restrictedFolders: [] },
      bash: { enabled: true, patterns: [] },
    };
    // Preserve the owner's deny rules, which are the only restriction in `auto_accept` mode.
    const requiresApproval =
      this.options.resolvePermission || adapterSettings.approvalMode !== "auto_accept";
    const settingsPath = join(directory, "config.yml");
    writeFileSync(
      settingsPath,
      JSON.stringify({ ...fixedSettings, ...(requiresApproval && promptSettings) }),
    );
    args.push(`--config=${settingsPath}`, "--approval-mode=always-ask");
    // Bun loads `.env`, and runs the `preload` of `bunfig.toml`, from its working directory.
    return { command: [...command, ...args], environment, workingDirectory: directory };
  }

  override run(prompt: string): Promise<void> {
    return super.run(prompt.replace(NON_HANDLE_MENTION, "@ "));
  }

  protected async isWorkspaceRead({ name, input }: AgentCall): Promise<boolean> {
    const { workspace } = this.session.context;
    const { path = "." } = input;
    if (typeof path !== "string" || "paths" in input) return false;
    const relativePath = path.replace(new RegExp(`^${RegExp.escape(workspace)}(?=/|$)`), ".");
    const [selection, file] = relativePath.match(PLAIN_PATH) ?? [];
    if (selection === undefined || file === undefined || file.includes("..")) return false;
    if (![selection, file].every((candidatePath) => isInWorkspace(workspace, candidatePath)))
      return false;
    // OMP's search tools do not follow symbolic links during directory traversal.
    if (existsSync(resolve(workspace, file)) || (name !== "read" && file.includes("*")))
      return true;
    // OMP resolves a nonexistent path to any workspace file whose path has that suffix.
    return !(await hasOutsideLink(workspace, workspace));
  }
}

async function hasOutsideLink(workspace: string, directory: string): Promise<boolean> {
  for (const entry of await readdir(directory, { withFileTypes: true }).catch(() => [])) {
    const path = join(directory, entry.name);
    if (entry.isSymbolicLink() && !isInWorkspace(workspace, path)) return true;
    if (entry.isDirectory() && (await hasOutsideLink(workspace, path))) return true;
  }
  return false;
}
