/** The `tools` object that is passed to a message handler. */

import { BandApiError, ToolArgumentsError } from "../errors.js";
import type { EventType, ParticipantRole } from "../generated/inputs.js";
import type { EventReceipt, MessageReceipt } from "../generated/platform.js";
import { CAPABILITY_DEFAULTS, type Capability, TOOLS } from "../generated/tools.js";
import { ALL_CAPABILITIES, type Capabilities } from "../platform/link.js";
import type { Mention } from "../platform/roster.js";
import type { Json } from "../protocol/json.js";
import { findParticipant } from "../protocol/mentions.js";
import { isVisible } from "../protocol/truncation.js";
import { parseArguments } from "./arguments.js";
import { toolCall } from "./calls.js";
import { addParticipant, type Membership, sendMessage } from "./chat.js";
import type { TurnRecord } from "./effects.js";
import { type AgentFailure, buildFailureEvent } from "./failure.js";
import { type CapabilityMethods, METHODS_BY_CAPABILITY } from "./methods.js";
import { createToolRunner, executeTool, type Run, runInScope } from "./perform.js";
import type { ToolScope } from "./scope.js";
import type { Tool } from "./tool.js";
import {
  type AnthropicToolSchema,
  type OpenAIToolSchema,
  type SchemaFormat,
  selectTools,
  type ToolFilter,
  type ToolSchemas,
  Toolset,
} from "./toolset.js";

const ASK_TIMEOUT_MS = 300_000;

export type Mentions = Mention | readonly Mention[];

export interface AskOptions {
  /** Defaults to five minutes. Null disables the timeout. */
  timeoutMs?: number | null;
}

export interface ToolSchemaOptions {
  includeMemory?: boolean;
}

export interface ParticipantRecord {
  id: string;
  name: string;
  type: string;
  handle: string | null;
}

export interface FailedPost {
  ok: false;
  status: "failed";
  message: string;
}

/** The result of `executeToolCall` for a failed call. `message` is the text for the model. */
export interface ToolExecutorError {
  ok: false;
  errorType: "ToolArgumentsValidationError" | "ToolNotFoundError" | "ToolExecutionError";
  toolName: string;
  message: string;
  legacyMessage: string;
  details?: { validationErrors: readonly string[] };
}

// The methods of disabled capabilities are undefined. The constructor assigns the enabled ones.
const WithCapabilityMethods = class {} as new () => Partial<CapabilityMethods>;

/** Every platform tool as a method, bound to one room and one turn. */
export class AgentTools extends WithCapabilityMethods {
  readonly capabilities: Readonly<Capabilities>;
  /** Restricts the tools that a model can list and call. It does not affect the methods. */
  filter: ToolFilter = {};
  readonly #scope: ToolScope;
  readonly #runTool: Run;
  readonly #isHubRoom: boolean;

  constructor(scope: ToolScope, { isHubRoom = false, run = createToolRunner(scope) } = {}) {
    super();
    const { capabilities } = scope.room;
    this.capabilities = isHubRoom ? { ...capabilities, contacts: true } : capabilities;
    this.#scope = scope;
    this.#runTool = run;
    this.#isHubRoom = isHubRoom;
    for (const name of ALL_CAPABILITIES) {
      if (this.capabilities[name]) Object.assign(this, METHODS_BY_CAPABILITY[name](run));
    }
  }

  get scope(): ToolScope {
    return this.#scope;
  }

  get roomId(): string {
    return this.#scope.room.id;
  }

  get agentId(): string {
    return this.#scope.room.agentId;
  }

  get turn(): TurnRecord {
    return this.#scope.turn;
  }

  /** Aborts when the turn is interrupted, stopped or timed out, or the agent shuts down. */
  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  /** Sends the turn's reply, mentioning at least one participant. Blank text sends nothing. */
  async sendMessage(content: string, mentions?: Mentions): Promise<MessageReceipt | null> {
    if (!isVisible(content)) return null;
    return executeTool(this.#scope, "sendMessage", { content, mentions: toMentionList(mentions) });
  }

  /** Sends a message that does not count as the turn's reply. */
  async sendNotice(content: string, mentions?: Mentions): Promise<MessageReceipt | null> {
    if (!isVisible(content)) return null;
    const toolInput = { content, mentions: toMentionList(mentions) };
    return runInScope(this.#scope, () => sendMessage(this.#scope, toolInput));
  }

  /** Posts an event, which is visible to users but not to agents. Blank text posts nothing. */
  async sendEvent(
    content: string,
    messageType: EventType | (string & {}),
    metadata?: Json,
  ): Promise<EventReceipt | FailedPost | null> {
    if (!isVisible(content)) return null;
    const toolInput = { content, message_type: messageType, metadata };
    return this.#runTool("sendEvent", toolInput).catch(toFailedPost);
  }

  /** Posts `failure` to the room as an `error` event. */
  async sendFailure(failure: AgentFailure): Promise<EventReceipt | FailedPost> {
    const postFailure = async () => {
      const receipt = await this.#scope.room.outbox.sendEvent(
        "error",
        ...buildFailureEvent(failure),
      );
      this.turn.failureReported = true;
      return receipt;
    };
    return runInScope(this.#scope, postFailure).catch(toFailedPost);
  }

  /** Adds a peer to the room by handle, name or id. */
  addParticipant(name: string, role?: ParticipantRole | (string & {})): Promise<Membership> {
    return this.#runTool("addParticipant", { name, role });
  }

  /** Removes a participant by handle, name or id. */
  removeParticipant(name: string): Promise<Membership> {
    return this.#runTool("removeParticipant", { name });
  }

  async getParticipants(): Promise<ParticipantRecord[]> {
    return (await this.#runTool("getParticipants")).map(({ id, name, type, handle }) => ({
      id,
      name: name ?? "",
      type: type ?? "",
      handle: handle ?? null,
    }));
  }

  /** Creates a room and returns its id. */
  createChatroom(taskId?: string): Promise<string> {
    return this.#runTool("createChatroom", { task_id: taskId });
  }

  /**
   * Sends `question` to `peer`, adding the peer to the room if needed, and returns the answer.
   * Throws `AskError` if the peer's turn fails, and `AskTimeoutError` after `timeoutMs`.
   */
  async ask(peer: string, question: string, options: AskOptions = {}): Promise<string> {
    const { timeoutMs = ASK_TIMEOUT_MS } = options;
    const scope = this.#scope;
    const { roster } = scope.room;
    parseArguments(TOOLS.band_send_message, { content: question, mentions: [peer] });
    return runInScope(scope, async () => {
      const { id } =
        findParticipant(peer, roster.participants) ??
        (await addParticipant(scope, { name: peer, role: "member" }));
      const [participant = { id }] = await roster.resolveMentions([id], scope.signal);
      return scope.ask(participant, question, timeoutMs);
    });
  }

  /** Returns the tools that a model may call. The hub room always has the contact tools. */
  buildToolset(capabilities: Iterable<Capability>, customTools: readonly Tool[] = []): Toolset {
    const enabledCapabilities = [...capabilities].filter((name) => this.capabilities[name]);
    const hubTools = this.#isHubRoom
      ? selectTools(["contacts"], { includeCategories: ["contacts"] })
      : [];
    return new Toolset([
      ...selectTools(enabledCapabilities, this.filter),
      ...hubTools,
      ...customTools,
    ]);
  }

  /** Returns the schemas of the link's enabled tools. Memory tools require `includeMemory`. */
  getToolSchemas<Format extends SchemaFormat>(
    format: Format,
    { includeMemory }: ToolSchemaOptions = {},
  ): ToolSchemas[Format][] {
    const { accessor, link } = CAPABILITY_DEFAULTS;
    // Include capabilities that `link` disables by default: if enabled, they were requested.
    const capabilities = ALL_CAPABILITIES.filter((name) => accessor.has(name) || !link.has(name));
    return this.buildToolset(includeMemory ? [...capabilities, "memory"] : capabilities).getSchemas(
      format,
    );
  }

  getAnthropicToolSchemas(options?: ToolSchemaOptions): AnthropicToolSchema[] {
    return this.getToolSchemas("anthropic", options);
  }

  getOpenAIToolSchemas(options?: ToolSchemaOptions): OpenAIToolSchema[] {
    return this.getToolSchemas("openai", options);
  }

  /** Runs a model's call, and resolves to its result or to a `ToolExecutorError`. */
  async executeToolCall(toolName: string, args?: unknown): Promise<unknown> {
    const call = toolCall(toolName, args);
    const { isError, value, text, error } = await this.buildToolset(ALL_CAPABILITIES).call(
      call,
      this.#scope,
    );
    return isError ? createExecutorError(toolName, text, error) : value;
  }
}

function createExecutorError(toolName: string, message: string, error: unknown): ToolExecutorError {
  const errorFields = { ok: false, toolName, message, legacyMessage: message } as const;
  if (error instanceof ToolArgumentsError) {
    const errorDetails = { validationErrors: error.problems };
    return { ...errorFields, errorType: "ToolArgumentsValidationError", details: errorDetails };
  }
  return { ...errorFields, errorType: error ? "ToolExecutionError" : "ToolNotFoundError" };
}

function toMentionList(mentions: Mentions | undefined): Mention[] {
  return [mentions || []].flat();
}

function toFailedPost(error: unknown): FailedPost {
  if (!(error instanceof BandApiError)) throw error;
  return { ok: false, status: "failed", message: error.message };
}
