/** One room's session with a coding agent, across turns, stops, crashes and restarts. */

import { basename } from "node:path";
import { awaitUnlessAborted, waitForCompletion } from "../../concurrency.js";
import type { Room } from "../../core/room.js";
import { formatAttributed, type Said } from "../../core/transcript.js";
import type { Turn } from "../../core/turn.js";
import { BandSdkError, TurnError } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import type { Logger } from "../../logger.js";
import type { Json } from "../../protocol/json.js";
import { toolCall } from "../../tools/calls.js";
import { Toolset } from "../../tools/toolset.js";
import { Commands } from "../approvals/commands.js";
import type { Approvals } from "../approvals/flow.js";
import {
  createRegistration,
  errorResult,
  type McpToolRegistration,
  toMcpResult,
} from "../mcp/registrations.js";
import { Activity } from "./activity.js";
import { AnnouncedCalls } from "./announced-calls.js";
import { formatHistory } from "./history.js";
import type { Settings } from "./options.js";
import { type Environment, ProcessTree } from "./processes.js";
import { Stream } from "./stream.js";
import {
  type AgentProcess,
  type Backend,
  type ProcessPool,
  ProcessSupervisor,
} from "./supervisor.js";

const MAX_PENDING_NOTICES = 20;

/** The constants that are specific to one coding agent. */
export interface BackendProfile {
  /** The coding agent's display name in room messages. */
  name: string;
  /** The `provider` of the adapter's `TurnError`s. */
  provider: string;
  /** The task event key that holds the session's id. */
  resumeKey: string;
  /** Returns additional metadata for the task event that stores `resumeKey`. */
  getResumeDetails?(room: Room): Json;
  /** Whether the text before a tool call is posted even if `emit` has no thoughts. */
  alwaysNarrates: boolean;
  /** Whether the backend reports each Band tool call to `session.announcedCalls`. */
  announcesCalls?: boolean;
}

/** The dependencies that an adapter passes to a session. */
export interface SessionContext {
  profile: BackendProfile;
  settings: Settings;
  pool: ProcessPool;
  logger: Logger;
  agentName: string;
  workspace: string;
  approvals: Approvals;
  buildEnvironment(): Environment;
  connect(session: Session, tree: ProcessTree, resumeId?: string): Promise<Backend>;
}

/** A backend's interface to its room. */
export class Session {
  /** The active turn's state. Between turns it is undefined, and all requests are rejected. */
  activity?: Activity;
  /** True until the backend completes a turn in this session. */
  isNew = true;
  readonly announcedCalls: AnnouncedCalls;
  /** Overrides for built-in tools, such as the shell. A room's tool takes precedence. */
  engineTools = new Toolset([]);
  readonly #supervisor: ProcessSupervisor;
  readonly #commands: Commands;
  #id?: string;
  #pendingNotices: Said[] = [];

  constructor(
    readonly room: Room,
    readonly context: SessionContext,
  ) {
    const { profile, pool, settings, logger, approvals } = context;
    const savedId = room.recall(profile.resumeKey)?.[profile.resumeKey];
    if (typeof savedId === "string") this.#id = savedId;
    this.announcedCalls = new AnnouncedCalls(profile.announcesCalls ?? false);
    this.#supervisor = new ProcessSupervisor(
      (signal) => this.#startProcess(signal),
      pool,
      settings,
      logger,
    );
    this.#commands = new Commands(approvals, () => this.#formatStatus());
    room.addCleanup(() => this.#supervisor.close());
  }

  get toolset(): Toolset {
    return new Toolset([...this.engineTools, ...this.room.toolset]);
  }

  /** Returns `toolset` as MCP tool registrations. */
  buildRegistrations(): McpToolRegistration[] {
    return Array.from(this.toolset, (tool) =>
      createRegistration(tool, async (args) => {
        const { activity, engineTools } = this;
        if (!activity) return errorResult(texts.NO_TURN);
        const call = toolCall(tool.name, args);
        const isEngineTool = engineTools.get(tool.name) === tool;
        return this.announcedCalls.runAnnouncedCall(call, async () => {
          if (activity !== this.activity) return errorResult(texts.NO_TURN);
          return toMcpResult(
            await (isEngineTool
              ? activity.callEngineTool(engineTools, call)
              : activity.callTool(call)),
          );
        });
      }),
    );
  }

  createError(text: string, code?: string, cause?: unknown): TurnError {
    return new TurnError(text, { provider: this.context.profile.provider, code, cause });
  }

  async respond(turn: Turn): Promise<string | undefined> {
    if (await this.#commands.handleTurn(turn)) {
      const textEntries = this.room.transcript.current.filter((entry) => entry.kind === "said");
      const pendingNotices = [...this.#pendingNotices, ...textEntries.slice(0, -1)];
      this.#pendingNotices = pendingNotices.slice(-MAX_PENDING_NOTICES);
      return undefined;
    }
    return this.#commands.interceptCommands(turn, () =>
      this.#supervisor.runWithProcess(turn.signal, (agentProcess) =>
        this.#runTurn(turn, agentProcess),
      ),
    );
  }

  async #runTurn(turn: Turn, agentProcess: AgentProcess): Promise<string> {
    const { profile, approvals, settings } = this.context;
    // Await the message's claim here, because the agent's built-in tools do not await it.
    await turn.tools.scope.waitUntilReady();
    const stream = new Stream(this.context.workspace, turn, profile.alwaysNarrates);
    const activity = new Activity(turn, stream, approvals, settings.turnTimeoutMs);
    let text: string;
    this.activity = activity;
    try {
      await this.#runPrompt(turn, agentProcess);
    } finally {
      this.activity = undefined;
      this.announcedCalls.clear();
      text = activity.close();
    }
    this.#saveSession(agentProcess.backend);
    return text;
  }

  async #runPrompt(turn: Turn, { backend, tree }: AgentProcess): Promise<void> {
    const runPromise = backend.run(this.#buildPrompt(turn));
    try {
      await awaitUnlessAborted(runPromise, turn.signal);
    } catch (error) {
      const { isAlive } = backend;
      if (turn.signal.aborted) {
        this.#supervisor.abortTurn(backend, runPromise);
      } else if (!(error instanceof TurnError)) {
        this.#supervisor.stop();
        if (isAlive) throw error;
        const text = texts.backendCrashed(this.context.profile);
        throw this.createError(text, "backend_crashed", wrapErrorWithStderr(error, tree));
      } else if (!isAlive) {
        this.#supervisor.stop();
      }
      throw error;
    }
  }

  #buildPrompt(turn: Turn): string {
    if (!this.isNew) return [...this.#pendingNotices.map(formatAttributed), turn.prompt].join("\n");
    const historyText = formatHistory(this.room.transcript.previous, this.context.agentName);
    return historyText
      ? `${texts.backendHistory({ history: historyText })}\n${turn.prompt}`
      : turn.prompt;
  }

  /** Persists the session id after a completed turn, once the session has the room history. */
  #saveSession({ sessionId: id }: Backend): void {
    const { name, resumeKey, getResumeDetails } = this.context.profile;
    this.isNew = false;
    this.#pendingNotices = [];
    if (id === this.#id) return;
    this.#id = id;
    const resumeState = { [resumeKey]: id, ...getResumeDetails?.(this.room) };
    this.room.remember(texts.backendSessionSaved({ name, id }), resumeState);
  }

  #formatStatus(): string {
    const { profile, approvals } = this.context;
    const idleState = this.#supervisor.isStarted ? texts.BACKEND_READY : texts.BACKEND_STOPPED;
    return texts.backendStatus({
      name: profile.name,
      state: this.#supervisor.isIdle ? idleState : texts.BACKEND_WORKING,
      mode: approvals.rules.mode,
      pending: approvals.size,
    });
  }

  /** Retries once with a new session, because another process can block the first attempt. */
  async #startProcess(signal: AbortSignal, isRetry = false): Promise<AgentProcess> {
    const { workspace, buildEnvironment, logger, connect, settings, profile } = this.context;
    const { name } = profile;
    const tree = new ProcessTree(workspace, buildEnvironment(), logger);
    try {
      const connectPromise = connect(this, tree, isRetry ? undefined : this.#id);
      if (!(await waitForCompletion(settings.startupTimeoutMs, connectPromise, signal))) {
        const timeoutSeconds = settings.startupTimeoutMs / 1000;
        const text = texts.backendStartTimedOut({
          name,
          seconds: timeoutSeconds,
          setting: "startupTimeoutMs",
        });
        throw this.createError(text, "backend_start");
      }
      const backend = await connectPromise;
      this.isNew = backend.sessionId !== this.#id;
      return { backend, tree };
    } catch (error) {
      await tree.end();
      if (signal.aborted || error instanceof BandSdkError) throw error;
      const cause = wrapErrorWithStderr(error, tree);
      if (tree.missingExecutable) {
        const text = texts.backendNotFound({ name, program: basename(tree.missingExecutable) });
        throw this.createError(text, "backend_start", cause);
      }
      if (isRetry)
        throw this.createError(texts.backendStartFailed({ name }), "backend_start", cause);
      logger.warn("Backend failed to start; retrying with a new session", { error: cause });
      return this.#startProcess(signal, true);
    }
  }
}

function wrapErrorWithStderr(cause: unknown, tree: ProcessTree): Error {
  return new Error(`The process's last output on stderr: ${tree.stderrTail}`, { cause });
}
