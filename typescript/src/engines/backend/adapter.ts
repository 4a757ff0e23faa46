/**
 * The base of the coding-agent adapters.
 *
 * An adapter implements `connect`, which starts the agent process and returns a `Backend`. The
 * backend translates between that process and the `Session`:
 *
 *     text, thoughts, plans, usage, built-in tool calls      session.activity.stream
 *     a call of a Band tool                                  MCP, serving the session
 *     a request for permission                               session.activity.approve
 *     a question for the user                                session.activity.ask
 */

import type { Room } from "../../core/room.js";
import { type Respond, RoomAdapter } from "../../core/room-adapter.js";
import { RuntimeStateError, ValidationError } from "../../errors.js";
import { Approvals } from "../approvals/flow.js";
import { toCustomTool } from "./additional-tools.js";
import { type BackendOptions, resolveSettings, type Settings } from "./options.js";
import { buildChildEnvironment, type ProcessTree } from "./processes.js";
import { type BackendProfile, Session } from "./session.js";
import { type Backend, ProcessPool } from "./supervisor.js";
import { createRoomWorkspaceResolver, getDefaultWorkspaceRoot, Workspaces } from "./workspaces.js";

export abstract class BackendAdapter extends RoomAdapter {
  protected readonly settings: Settings;
  readonly #backendProfile: BackendProfile;
  readonly #options: BackendOptions & { cwd?: string };
  readonly #processPool: ProcessPool;
  readonly #workspaces = new Workspaces();

  constructor(profile: BackendProfile, options: BackendOptions & { cwd?: string }) {
    const { customTools = [], additionalMcpTools = [] } = options;
    super({
      ...options,
      customTools: [...customTools, ...additionalMcpTools.map(toCustomTool)],
      includeMemoryTools: options.enableMemoryTools ?? options.includeMemoryTools,
    });
    if (options.cwd && options.workspaceForRoom) {
      throw new ValidationError("Pass either cwd or workspaceForRoom, not both.");
    }
    this.#backendProfile = profile;
    this.#options = options;
    this.settings = resolveSettings(options);
    this.#processPool = new ProcessPool(this.settings.maxProcesses);
  }

  /**
   * Starts the process with `tree.spawn`, and resumes `resumeId` or creates a session.
   * If it throws anything but a `BandSdkError`, it is retried once without `resumeId`.
   */
  protected abstract connect(
    session: Session,
    tree: ProcessTree,
    resumeId?: string,
  ): Promise<Backend>;

  protected get systemPrompt(): string {
    const { customSection, includeBaseInstructions } = this.#options;
    return this.instructions({ customSection, includeBaseInstructions });
  }

  /** Returns the room's working directory, creating it if needed. */
  protected getWorkspace(roomId: string, agentId: string): string {
    const { cwd, workspaceForRoom } = this.#options;
    const workspaceRoot = cwd || getDefaultWorkspaceRoot(agentId);
    return this.#workspaces.claimDirectory(
      roomId,
      workspaceForRoom ?? createRoomWorkspaceResolver(workspaceRoot),
    );
  }

  protected join(room: Room): Respond {
    if (!this.host)
      throw new RuntimeStateError("The adapter's `host` is not set. Call `Agent.start()` first.");
    const { profile, rest, logger } = this.host;
    const { settings } = this;
    const session = new Session(room, {
      profile: this.#backendProfile,
      settings,
      pool: this.#processPool,
      logger: this.#options.logger ?? logger,
      agentName: this.agentName,
      workspace: this.getWorkspace(room.id, profile.id),
      approvals: new Approvals(room, {
        mode: settings.approvalMode,
        approvers: settings.authorizedSenders ?? (profile.owner_uuid ? [profile.owner_uuid] : []),
        timeoutMs: settings.approvalWaitTimeoutMs,
      }),
      buildEnvironment: () => buildChildEnvironment(settings.env, rest),
      connect: (...args) => this.connect(...args),
    });
    return (turn) => session.respond(turn);
  }
}
