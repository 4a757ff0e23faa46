/** Fake tools for unit tests: they record a handler's calls and send no requests. */

import { AskError } from "../errors.js";
import * as texts from "../generated/texts.js";
import { type PlatformToolMethod, TOOLS, type ToolSpec } from "../generated/tools.js";
import { type Capabilities, resolveCapabilities } from "../platform/link.js";
import { RestClient } from "../platform/rest.js";
import { RoomClient } from "../platform/room.js";
import type { Json } from "../protocol/json.js";
import { AgentTools, type Mentions, type ToolSchemaOptions } from "../tools/agent-tools.js";
import { type AgentFailure, buildFailureEvent } from "../tools/failure.js";
import { type Run, SPECS } from "../tools/perform.js";
import { ToolScope } from "../tools/scope.js";
import type { SchemaFormat } from "../tools/toolset.js";

export type FakeMethod =
  PlatformToolMethod | "sendNotice" | "sendFailure" | "executeToolCall" | "ask";

export interface FakeAgentToolsOptions {
  /** The methods that throw the error returned by `errorFactory`. */
  failOn?: Iterable<FakeMethod>;
  errorFactory?(method: FakeMethod): Error;
  capabilities?: Partial<Capabilities>;
  /** The return value of `ask`, by peer name. */
  answers?: Record<string, string>;
}

const EMPTY_PAGE = { data: [], metadata: { page: 1, total_count: 0, total_pages: 0 } };

function createOfflineScope(capabilities: Partial<Capabilities> | undefined): ToolScope {
  const abortedSignal = AbortSignal.abort(
    new Error("FakeAgentTools is offline and cannot send REST requests."),
  );
  const restClient = new RestClient({ apiKey: "", baseUrl: "http://127.0.0.1" }).withSignal(
    abortedSignal,
  );
  const profile = { id: "fake-agent" };
  return new ToolScope(
    new RoomClient(restClient, profile, resolveCapabilities(capabilities), "room-1"),
  );
}

/** Pass as a handler's `tools`. It records turn effects, but validates no mentions or arguments. */
export class FakeAgentTools extends AgentTools {
  readonly messagesSent: { content: string; mentions?: Mentions }[] = [];
  readonly eventsSent: { content: string; messageType: string; metadata?: Json }[] = [];
  readonly participantsAdded: { name: string; role: string }[] = [];
  readonly participantsRemoved: string[] = [];
  readonly questionsAsked: { peer: string; question: string }[] = [];
  readonly toolCalls: { toolName: string; arguments: unknown }[] = [];
  readonly #options: FakeAgentToolsOptions;
  readonly #failOn: Set<FakeMethod>;

  constructor(options: FakeAgentToolsOptions = {}) {
    const runTool = async (method: PlatformToolMethod, toolInput: Json = {}) =>
      this.#buildResult(method, toolInput);
    super(createOfflineScope(options.capabilities), { run: runTool as Run });
    this.#options = options;
    this.#failOn = new Set(options.failOn);
    this.scope.postEvent = (messageType, content, metadata) =>
      this.#recordEvent(content, messageType, metadata);
  }

  override async sendMessage(content: string, mentions?: Mentions) {
    this.#recordCall("sendMessage", TOOLS.band_send_message);
    return this.#recordMessage(content, mentions);
  }

  override async sendNotice(content: string, mentions?: Mentions) {
    this.#recordCall("sendNotice");
    return this.#recordMessage(content, mentions);
  }

  override async sendEvent(content: string, messageType: string, metadata?: Json) {
    this.#recordCall("sendEvent", TOOLS.band_send_event);
    return this.#recordEvent(content, messageType, metadata);
  }

  override async sendFailure(failure: AgentFailure) {
    this.#recordCall("sendFailure");
    const [content, metadata] = buildFailureEvent(failure);
    this.turn.failureReported = true;
    return this.#recordEvent(content, "error", metadata);
  }

  override async ask(peer: string, question: string): Promise<string> {
    this.#recordCall("ask");
    this.questionsAsked.push({ peer, question });
    const answer = this.#options.answers?.[peer];
    if (answer !== undefined) return answer;
    throw new AskError(texts.askFailed({ peer, reason: "`answers` has no entry for this peer." }));
  }

  override getToolSchemas(_format: SchemaFormat, _options?: ToolSchemaOptions): never[] {
    return [];
  }

  override async executeToolCall(toolName: string, args?: unknown): Promise<unknown> {
    const toolSpec = Object.values(TOOLS).find(({ name }) => name === toolName);
    this.#recordCall("executeToolCall", toolSpec);
    this.toolCalls.push({ toolName, arguments: args });
    return { status: "ok" };
  }

  #recordCall(method: FakeMethod, toolSpec?: ToolSpec): void {
    if (this.#failOn.has(method)) {
      throw (
        this.#options.errorFactory?.(method) ??
        new Error(`${method} failed because it is listed in failOn.`)
      );
    }
    if (toolSpec) this.turn.record(toolSpec.effect);
  }

  #recordMessage(content: string, mentions?: Mentions) {
    return { id: `msg-${this.messagesSent.push({ content, mentions }) - 1}`, status: "sent" };
  }

  #recordEvent(content: string, messageType: string, metadata?: Json) {
    const eventCount = this.eventsSent.push({ content, messageType, metadata });
    return { id: `evt-${eventCount - 1}`, status: "sent" };
  }

  #buildResult(method: PlatformToolMethod, toolInput: Json): unknown {
    this.#recordCall(method, SPECS[method]);
    const name = String(toolInput.name);
    switch (method) {
      case "addParticipant": {
        const role = String(toolInput.role ?? "member");
        this.participantsAdded.push({ name, role });
        return { id: name, name, role, status: "added" };
      }
      case "removeParticipant":
        this.participantsRemoved.push(name);
        return { id: name, name, status: "removed" };
      case "getParticipants":
        return [];
      case "createChatroom":
        return "room-2";
      default:
        this.toolCalls.push({ toolName: SPECS[method].name, arguments: toolInput });
        return /^list|Peers$|History$/.test(method)
          ? structuredClone(EMPTY_PAGE)
          : { status: "ok" };
    }
  }
}
