/** Runs one room's turns on an ACP agent, and handles the agent's updates and requests. */

import { EventEmitter } from "node:events";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { ReadableStream } from "node:stream/web";
import * as acp from "@agentclientprotocol/sdk";
import { CANCELLED } from "../../engines/approvals/requests.js";
import type { Environment, ProcessTree } from "../../engines/backend/processes.js";
import type { Session } from "../../engines/backend/session.js";
import type { Backend } from "../../engines/backend/supervisor.js";
import type { McpEndpoint } from "../../engines/mcp/http.js";
import * as texts from "../../generated/texts.js";
import { AgentCall, findBandTool } from "./calls.js";
import {
  checkAgent,
  createUnconfinedError,
  initializeConnection,
  isAuthenticationRequired,
  openSession,
} from "./initialization.js";
import type { ACPClientAdapterOptions } from "./options.js";
import { decidePermission, toPermissionOutcome } from "./permissions.js";
import type { AgentId } from "./recognition.js";

const MAX_LINE_BYTES = 64 * 1024 * 1024;
// The timeout for reading stdout after exit, since a descendant process can hold it open.
const DRAIN_TIMEOUT_MS = 250;
const PLAN_MARKS = { pending: " ", in_progress: "~", completed: "x" };

export interface Launch {
  command: readonly string[];
  environment: Environment;
  /** Defaults to the workspace. */
  workingDirectory?: string;
}

/** The generic ACP backend. Subclasses handle an agent's extensions and protocol deviations. */
export class ACPBackend implements Backend {
  /** The ID, in schema/coding_agents, of the agent whose tools this backend restricts. */
  readonly agentId?: AgentId;
  /** The session mode in which the tool restriction applies. */
  readonly sessionMode?: string;
  sessionId = "";
  /** Whether the `initialize` response identified the agent as `agentId`. */
  protected isRecognized = false;
  protected readonly openCalls = new Map<string, AgentCall>();
  protected readonly callEvents = new EventEmitter().setMaxListeners(0);
  #connection!: acp.ClientConnection;
  #hasExited = false;

  constructor(
    protected readonly session: Session,
    protected readonly tree: ProcessTree,
    protected readonly options: ACPClientAdapterOptions,
    private readonly instructions: string,
  ) {}

  /** Returns the command and the environment for one agent process. */
  prepareLaunch(launch: Launch): Launch {
    return launch;
  }

  /** Creates a directory that is removed when the agent process stops. */
  protected createTemporaryDirectory(): string {
    const directory = mkdtempSync(join(tmpdir(), `band-${this.agentId}-`));
    this.tree.onEnd(() => void rm(directory, { recursive: true, maxRetries: 5 }).catch(() => {}));
    return directory;
  }

  #spawnAgent({
    command: [executable = "", ...args],
    environment,
    workingDirectory,
  }: Launch): void {
    const { tree } = this;
    const childProcess = tree.spawn(executable, args, environment, workingDirectory);
    const lines = acp.ndJsonStream(
      Writable.toWeb(childProcess.stdin),
      // `Readable.toWeb` can throw an uncatchable error if output arrives during cancellation.
      ReadableStream.from<Uint8Array>(childProcess.stdout),
      { maxMessageBytes: MAX_LINE_BYTES },
    );
    this.#connection = acp
      .client()
      .onNotification("session/update", ({ params }) => this.#onSessionUpdate(params))
      .onRequest("session/request_permission", ({ params }) => this.#onPermissionRequest(params))
      .connect(lines);
    const closeConnection = () => this.#connection.close();
    tree.onEnd(closeConnection);
    childProcess.on("error", closeConnection).on("exit", () => {
      this.#hasExited = true;
      setTimeout(closeConnection, DRAIN_TIMEOUT_MS).unref();
    });
  }

  get isAlive(): boolean {
    return !this.#hasExited && !this.#connection.signal.aborted;
  }

  async open(launch: Launch, resumeId?: string, endpoint?: McpEndpoint): Promise<void> {
    const { session, agentId, sessionMode: modeId } = this;
    this.#spawnAgent(launch);
    const { agent } = this.#connection;
    const initializeResponse = await initializeConnection(agent);
    this.isRecognized = checkAgent(session, initializeResponse, agentId);
    this.sessionId = await openSession(
      agent,
      initializeResponse,
      session,
      this.options,
      resumeId,
      endpoint,
    );
    if (!(this.isRecognized && agentId && modeId)) return;
    // A loaded session can be in another mode, and a container can drop the launch environment.
    await agent
      .request("session/set_mode", { sessionId: this.sessionId, modeId })
      .catch((error: unknown) => {
        throw error instanceof acp.RequestError ? createUnconfinedError(session, agentId) : error;
      });
  }

  async run(prompt: string): Promise<void> {
    const { session, sessionId } = this;
    const { name } = session.context.profile;
    const text = session.isNew ? `${this.instructions}\n\n${prompt}` : prompt;
    this.openCalls.clear();
    const { stopReason: reason } = await this.#connection.agent
      .request("session/prompt", { sessionId, prompt: [{ type: "text", text }] })
      .catch((error: unknown) => {
        if (!(error instanceof acp.RequestError)) throw error;
        // The error message may quote the model provider's response, so it is only logged.
        const formatError = isAuthenticationRequired(error)
          ? texts.acpLoggedOut
          : texts.acpPromptFailed;
        throw session.createError(formatError({ name, code: error.code }), `${error.code}`, error);
      });
    const isTruncated = reason === "max_tokens" && session.activity?.stream.hasText;
    if (reason === "end_turn" || isTruncated) return;
    throw session.createError(texts.acpStoppedEarly({ name, reason }), reason);
  }

  interrupt(): Promise<void> {
    return this.#connection.agent.notify("session/cancel", { sessionId: this.sessionId });
  }

  protected onText(text: string): void {
    this.session.activity?.stream.appendText(text);
  }

  #onSessionUpdate({ sessionId, update }: acp.SessionNotification): void {
    const stream = this.session.activity?.stream;
    if (!stream || sessionId !== this.sessionId) return;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type === "text") this.onText(update.content.text);
        break;
      case "agent_thought_chunk":
        if (update.content.type === "text") stream.appendThought(update.content.text);
        break;
      case "plan":
        stream.setPlan(update.entries.map(formatPlanLine).join("\n"));
        break;
      case "tool_call":
      case "tool_call_update":
        this.#onToolCall(update);
    }
  }

  #onToolCall(update: acp.ToolCallUpdate): AgentCall {
    const stream = this.session.activity?.stream;
    if (!this.openCalls.has(update.toolCallId)) stream?.endText();
    const call =
      this.openCalls.get(update.toolCallId) ??
      new AgentCall(update, this.session.context.workspace);
    this.openCalls.set(call.id, call);
    call.applyUpdate(update);
    this.callEvents.emit("update");
    const tool = this.isBandCall(call) && findBandTool(call.name, this.session.toolset);
    if (tool) this.session.announcedCalls.announce(call.id, tool, call.input);
    if (call.hasStarted && !call.isReported && !tool) {
      call.isReported = true;
      stream?.reportToolCall(call.call);
    }
    if (call.hasEnded) {
      this.openCalls.delete(call.id);
      this.session.announcedCalls.discard(call.id);
      if (call.isReported) stream?.reportToolResult(call.result, call.paths);
    }
    return call;
  }

  /** Returns whether `call` is to a Band tool. Band tools skip approval and emit events. */
  protected isBandCall(call: AgentCall): boolean {
    const { context, toolset } = this.session;
    return context.settings.enableMcpTools && call.isCallTo(findBandTool(call.name, toolset));
  }

  /** Returns the tool call that the permission request `update` refers to. */
  protected async getRequestedCall(update: acp.ToolCallUpdate): Promise<AgentCall> {
    return this.#onToolCall(update);
  }

  protected async isPreapproved(call: AgentCall): Promise<boolean> {
    return this.isBandCall(call);
  }

  async #onPermissionRequest({ toolCall, options }: acp.RequestPermissionRequest) {
    const { activity, room, context } = this.session;
    const call = await this.getRequestedCall(toolCall);
    if (!activity) return { outcome: toPermissionOutcome(CANCELLED, options) };
    if (await this.isPreapproved(call)) {
      return { outcome: toPermissionOutcome({ outcome: "approved" }, options) };
    }
    const request = {
      roomId: room.id,
      sessionId: this.sessionId,
      toolCall: { toolCallId: call.id, name: call.name, arguments: call.detail },
      options,
    };
    const decision = await decidePermission(
      activity,
      request,
      this.options.resolvePermission,
    ).catch((error: unknown) => {
      // If the error were rethrown, its message would be sent to the model.
      context.logger.error("Failed to resolve a permission request, so it is cancelled", { error });
      return CANCELLED;
    });
    call.isApproved = decision.outcome === "approved";
    return { outcome: toPermissionOutcome(decision, options) };
  }
}

function formatPlanLine({ status, content }: acp.PlanEntry): string {
  return texts.acpPlanEntry({ mark: PLAN_MARKS[status], content });
}
