/** The ACP backend for GitHub Copilot CLI. */

import { existsSync, mkdirSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { getAllowedTools } from "../../engines/backend/allowlist.js";
import { CODING_AGENTS, LAUNCHES } from "../../generated/coding-agents.js";
import { MCP_SERVER_NAME } from "../../generated/tools.js";
import { addEditHook, createHome } from "../copilot-home.js";
import { ACPBackend, type Launch } from "./backend.js";

export class CopilotBackend extends ACPBackend {
  override readonly agentId = "copilot";

  override prepareLaunch({ command, environment }: Launch): Launch {
    const { workspace, settings } = this.session.context;
    const defaultHome = join(environment.HOME || homedir(), ".copilot");
    const directory = this.createTemporaryDirectory();
    const [home, tempDirectory] = [join(directory, "home"), join(directory, "tmp")];
    createHome(home, resolve(workspace, environment.COPILOT_HOME || defaultHome));
    if (this.options.resolvePermission || settings.approvalMode !== "auto_accept") {
      addEditHook(home, workspace);
    }
    mkdirSync(tempDirectory);
    this.#markRepositoryRoot(workspace);
    const launchVariables = {
      ...LAUNCHES.copilot.variables,
      // Copilot reads TMPDIR without approval; over ACP it ignores `--disallow-temp-dir`.
      TMPDIR: tempDirectory,
      TEMP: tempDirectory,
      TMP: tempDirectory,
      // Prevents loading the instruction files of a repository that encloses `workspace`.
      GIT_CEILING_DIRECTORIES: dirname(workspace),
      ...this.options.env,
      COPILOT_HOME: home,
    };
    return {
      command: [...command, ...this.#buildArguments()],
      environment: { ...environment, ...launchVariables },
    };
  }

  /** Copilot sends each of its notices as one `agent_message_chunk`. */
  protected override onText(text: string): void {
    const stream = this.session.activity?.stream;
    if (stream?.hasText || !/^(?:Info|Warning): /.test(text)) super.onText(text);
    else if (!text.startsWith("Info: Disabled tools: ")) stream?.appendThought(`${text}\n`);
  }

  /** Returns the allowlist arguments. An MCP server name enables all of its tools. */
  #buildArguments(): string[] {
    const { builtinTools = [], mcpServers = [] } = this.options;
    const toolNames = [
      ...getAllowedTools(CODING_AGENTS.copilot, builtinTools).keys(),
      ...(this.session.context.settings.enableMcpTools ? [MCP_SERVER_NAME] : []),
      ...mcpServers.map(({ name }) => name),
    ];
    const hasGitHub = builtinTools.some((name) => name.startsWith("github"));
    const tools = `--available-tools=${toolNames.join(",")}`;
    return hasGitHub ? [tools] : [tools, "--disable-builtin-mcps"];
  }

  /**
   * Creates an empty `.git` directory in `workspace`. Git ignores an empty `.git`.
   * Copilot runs the hooks of the nearest directory that contains `.git`.
   */
  #markRepositoryRoot(workspace: string): void {
    const gitDirectory = join(workspace, ".git");
    if (!existsSync(gitDirectory) && isInRepository(dirname(workspace))) mkdirSync(gitDirectory);
    // `rmdir` fails if `gitDirectory` is absent, or is a real repository.
    this.tree.onEnd(() => void rmdir(gitDirectory).catch(() => {}));
  }
}

function isInRepository(directory: string): boolean {
  const parentDirectory = dirname(directory);
  return (
    existsSync(join(directory, ".git")) ||
    (parentDirectory !== directory && isInRepository(parentDirectory))
  );
}
