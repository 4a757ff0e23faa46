/** Runs a coding agent that implements the Agent Client Protocol on stdio, for each room. */

import type { Emit } from "../../core/features.js";
import { BackendAdapter } from "../../engines/backend/adapter.js";
import { checkBuiltinTools } from "../../engines/backend/allowlist.js";
import type { ProcessTree } from "../../engines/backend/processes.js";
import type { BackendProfile, Session } from "../../engines/backend/session.js";
import type { Backend } from "../../engines/backend/supervisor.js";
import { RoomEndpoints } from "../../engines/mcp/http.js";
import { ValidationError } from "../../errors.js";
import { importPeer } from "../../peers.js";
import type { ACPClientAdapterOptions } from "./options.js";

const TURN_TIMEOUT_MS = 300_000;
const BACKEND_PROFILE: BackendProfile = {
  name: "The ACP agent",
  provider: "acp",
  resumeKey: "acp_client_session_id",
  getResumeDetails: (room) => ({ acp_client_room_id: room.id }),
  alwaysNarrates: true,
  announcesCalls: true,
};

function loadBackend() {
  return importPeer("@agentclientprotocol/sdk", import("./backends.js"));
}

/** Runs the ACP agent that `command` starts. Posts its permission requests to the room. */
export class ACPClientAdapter extends BackendAdapter {
  static override readonly SUPPORTED_EMIT: readonly Emit[] = [
    "tool_calls",
    "thoughts",
    "task_events",
  ];

  readonly #options: ACPClientAdapterOptions;
  #roomEndpoints?: RoomEndpoints;

  constructor(options: ACPClientAdapterOptions) {
    const command: unknown[] = [options?.command].flat();
    if (!command[0] || command.some((argument) => typeof argument !== "string")) {
      throw new ValidationError('`command` must name an executable, as in ["opencode", "acp"].');
    }
    checkBuiltinTools(options.builtinTools);
    const { turnTimeoutMs = TURN_TIMEOUT_MS } = options;
    super(BACKEND_PROFILE, { ...options, turnTimeoutMs });
    this.#options = options;
  }

  protected override async serve(): Promise<void> {
    await loadBackend();
    if (!this.settings.enableMcpTools) return;
    const roomEndpoints = await RoomEndpoints.start();
    this.#roomEndpoints = roomEndpoints;
    this.addCleanup(() => roomEndpoints.stop());
  }

  protected async connect(
    session: Session,
    processTree: ProcessTree,
    resumeState?: string,
  ): Promise<Backend> {
    const { getBackendClass } = await loadBackend();
    const command = [this.#options.command].flat();
    const backend = new (getBackendClass(command))(
      session,
      processTree,
      this.#options,
      this.systemPrompt,
    );
    const launchOptions = backend.prepareLaunch({ command, environment: processTree.environment });
    const mcpEndpoint = this.#roomEndpoints?.open(session.buildRegistrations());
    processTree.onEnd(() => mcpEndpoint?.close());
    await backend.open(launchOptions, resumeState, mcpEndpoint);
    return backend;
  }
}
