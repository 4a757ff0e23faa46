/** Runs Claude Code for each room, through the Claude Agent SDK. */

import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Emit } from "../../core/features.js";
import { BackendAdapter } from "../../engines/backend/adapter.js";
import type { BackendOptions } from "../../engines/backend/options.js";
import type { Environment, ProcessTree } from "../../engines/backend/processes.js";
import type { BackendProfile, Session } from "../../engines/backend/session.js";
import type { Backend } from "../../engines/backend/supervisor.js";
import { ValidationError } from "../../errors.js";
import { MCP_SERVER_NAME } from "../../generated/tools.js";
import { importPeer } from "../../peers.js";
import type { Json } from "../../protocol/json.js";
import { ClaudeBackend } from "./backend.js";
import {
  CLAUDE_CODE,
  PERMISSION_MODES,
  ToolPolicy,
  type ToolPolicyOptions,
} from "./permissions.js";
import { type ClaudeSdk, loadSdk, type ToolUseEvent } from "./sdk.js";

const DEFAULT_MODEL = "claude-sonnet-4-6";
const BACKEND_PROFILE: BackendProfile = {
  name: "Claude Code",
  provider: "claude_sdk",
  resumeKey: "claude_sdk_session_id",
  alwaysNarrates: false,
};

export type { ClaudePermissionMode } from "./permissions.js";

export interface ClaudeSDKAdapterOptions extends BackendOptions, ToolPolicyOptions {
  model?: string;
  /** One existing directory shared by all rooms, instead of a workspace per room. */
  cwd?: string;
  maxThinkingTokens?: number;
  /** Whether the default `emit` includes `tool_calls`. */
  enableExecutionReporting?: boolean;
  /** Replaces the Claude Agent SDK's `query`. Wrap `query` to set any of its other options. */
  queryFn?: ClaudeSdk["query"];
}

function loadServer() {
  return importPeer("@modelcontextprotocol/server", import("../../engines/mcp/server.js"));
}

/** Runs Claude Code with one process and one workspace per room. */
export class ClaudeSDKAdapter extends BackendAdapter {
  static override readonly SUPPORTED_EMIT: readonly Emit[] = ["tool_calls", "thoughts", "usage"];

  readonly #options: ClaudeSDKAdapterOptions;
  readonly #toolPolicy: ToolPolicy;

  constructor(options: ClaudeSDKAdapterOptions = {}) {
    const { enableExecutionReporting, permissionMode, askForEveryTool, cwd } = options;
    const emitKinds =
      options.emit ?? (enableExecutionReporting ? undefined : ["thoughts", "usage"]);
    super(BACKEND_PROFILE, { ...options, emit: emitKinds });
    if (permissionMode && !PERMISSION_MODES.includes(permissionMode)) {
      throw new ValidationError(`permissionMode must be one of: ${PERMISSION_MODES.join(", ")}.`);
    }
    if (askForEveryTool && permissionMode === "dontAsk") {
      throw new ValidationError(
        '`askForEveryTool` cannot be combined with permissionMode "dontAsk".',
      );
    }
    if (cwd && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new ValidationError(`cwd must be an existing directory, got ${cwd}.`);
    }
    this.#options = { ...options, cwd: cwd && resolve(cwd) };
    this.#toolPolicy = new ToolPolicy(this.#options);
  }

  /** Imports the Claude Agent SDK at startup, so that a missing package fails before any turn. */
  protected override async serve(): Promise<void> {
    if (!this.#options.queryFn) await loadSdk();
    if (this.settings.enableMcpTools) await loadServer();
  }

  protected override getWorkspace(roomId: string, agentId: string): string {
    return this.#options.cwd || super.getWorkspace(roomId, agentId);
  }

  protected async connect(
    session: Session,
    processTree: ProcessTree,
    resumeState?: string,
  ): Promise<Backend> {
    const query = this.#options.queryFn ?? (await loadSdk()).query;
    const sessionId = resumeState ?? randomUUID();
    const options = {
      ...this.#buildQueryOptions(session.context.workspace),
      ...(resumeState ? { resume: resumeState } : { sessionId }),
      cwd: session.context.workspace,
      env: {
        // With tool search enabled, the model must search for a Band tool before calling it.
        ENABLE_TOOL_SEARCH: "false",
        ...processTree.environment,
        // With an inherited task list ID, all rooms and the owner would share one todo list.
        CLAUDE_CODE_TASK_LIST_ID: this.settings.env.CLAUDE_CODE_TASK_LIST_ID ?? sessionId,
      },
      mcpServers: await this.#buildMcpServers(session),
      canUseTool: (tool: string, toolInput: Json) => backend.onPermissionRequest(tool, toolInput),
      spawnClaudeCodeProcess: (spawnOptions: {
        command: string;
        args: string[];
        env: Environment;
      }) =>
        processTree.spawn(spawnOptions.command, spawnOptions.args, {
          ...processTree.environment,
          ...spawnOptions.env,
        }),
    };
    const backend: ClaudeBackend = new ClaudeBackend(session, sessionId, (prompt) =>
      query({ prompt, options }),
    );
    processTree.onEnd(() => backend.close());
    backend.checkVersion(await backend.query.initializationResult?.());
    return backend;
  }

  #buildQueryOptions(workspace: string): Json {
    const { model = DEFAULT_MODEL, permissionMode = "acceptEdits" } = this.#options;
    const onPreToolUse = async (event: ToolUseEvent) =>
      this.#toolPolicy.onPreToolUse(workspace, event);
    return {
      model,
      tools: this.#toolPolicy.offeredTools,
      settings: CLAUDE_CODE.settings,
      maxThinkingTokens: this.#options.maxThinkingTokens,
      systemPrompt: { type: "preset", preset: "claude_code", append: this.systemPrompt },
      // Prevent `@/etc/passwd` in a participant's message from attaching that file.
      verbatimPrompts: true,
      // A permission granted in the host's settings would bypass approval in the room.
      settingSources: [],
      strictMcpConfig: true,
      permissionMode,
      allowDangerouslySkipPermissions: permissionMode === "bypassPermissions",
      hooks: { PreToolUse: [{ hooks: [onPreToolUse] }] },
    };
  }

  async #buildMcpServers(session: Session): Promise<Json> {
    if (!this.settings.enableMcpTools) return {};
    const mcpServer = (await loadServer()).buildServer(session.buildRegistrations());
    return { [MCP_SERVER_NAME]: { type: "sdk", name: MCP_SERVER_NAME, instance: mcpServer } };
  }
}
