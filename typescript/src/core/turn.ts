/** `Turn`: the handling of one message. */

import { MentionError } from "../errors.js";
import * as texts from "../generated/texts.js";
import type { TurnEffect } from "../generated/tools.js";
import type { Json } from "../protocol/json.js";
import { redact, redactData } from "../protocol/redaction.js";
import { isVisible } from "../protocol/truncation.js";
import type { AgentTools, AskOptions, Mentions } from "../tools/agent-tools.js";
import {
  formatCallEvent,
  formatResultEvent,
  type ToolCall,
  type ToolResult,
} from "../tools/calls.js";
import type { Toolset } from "../tools/toolset.js";
import { CallOrder } from "./call-order.js";
import type { Emit } from "./features.js";
import type { Room } from "./room.js";
import { createSaid, createToolUse, createUnknownResult, formatAttributed } from "./transcript.js";
import type { ReceivedMessage, TurnUsage } from "./types.js";

/** An adapter's API for one turn. Events are filtered by `emit` and posted in the background. */
export class Turn {
  readonly #callOrder = new CallOrder();
  #expectedIds: string[] = [];
  #lastCallEffect?: TurnEffect;
  readonly #totalUsage = {
    input_tokens: 0,
    output_tokens: 0,
    cache_read_tokens: 0,
    cache_write_tokens: 0,
  };

  constructor(
    readonly message: ReceivedMessage,
    readonly room: Room,
    readonly tools: AgentTools,
    readonly emit: readonly Emit[],
  ) {}

  get toolset(): Toolset {
    return this.room.toolset;
  }

  /** Aborts when the turn is cancelled. Pass it to each asynchronous operation of the turn. */
  get signal(): AbortSignal {
    return this.tools.signal;
  }

  /** This turn's incoming messages as one string, for a framework that stores its history. */
  get prompt(): string {
    return this.room.transcript.current
      .flatMap((entry) => (entry.kind === "said" && !entry.own ? formatAttributed(entry) : []))
      .join("\n");
  }

  /** Whether the model declined to reply, so that no further model call is needed. */
  get declined(): boolean {
    return this.tools.turn.declined;
  }

  /** Sends `text`, mentioning `to` (default: the sender of `message`). */
  async reply(text: string, to: Mentions = this.message.senderId): Promise<void> {
    if (await this.tools.sendMessage(text, to))
      this.room.transcript.add(createSaid(text, { own: true }));
  }

  ask(peer: string, question: string, options?: AskOptions): Promise<string> {
    return this.tools.ask(peer, question, options);
  }

  /** Executes the tool `call`. A failure is returned as an error `ToolResult`, not thrown. */
  async call(call: ToolCall): Promise<ToolResult> {
    const [result] = await this.callAll([call]);
    return result as ToolResult;
  }

  /** Records the calls of one model response, in the model's order, for `callInOrder`. */
  expectCalls(calls: readonly ToolCall[]): void {
    this.#expectedIds = calls.map((call) => call.id);
    this.#lastCallEffect = undefined;
    const knownCalls = calls.filter((call) => this.toolset.get(call.name));
    this.#callOrder.recordExpectedCalls(knownCalls.map((call) => [call, this.#isReadOnly(call)]));
  }

  /** Executes `call` in `callAll`'s order, for a framework that schedules calls itself. */
  callInOrder(call: ToolCall): Promise<ToolResult> {
    return this.#callOrder.run(call, this.#isReadOnly(call), async () => {
      const result = await this.call(call);
      this.finishCall(call, this.tools.scope.turn.lastEffect);
      return result;
    });
  }

  /** Sets `lastEffect` from the response's last call, regardless of completion order. */
  finishCall(call: ToolCall, effect: TurnEffect | undefined): void {
    if (!this.#expectedIds.includes(call.id)) return;
    if (call.id === this.#expectedIds.at(-1)) this.#lastCallEffect = effect;
    this.tools.scope.turn.lastEffect = this.#lastCallEffect ?? effect;
  }

  /** Executes one response's `calls`: read-only calls concurrently, others sequentially. */
  async callAll(
    calls: readonly ToolCall[],
    { text, native }: { text?: string; native?: unknown } = {},
  ): Promise<ToolResult[]> {
    this.signal.throwIfAborted();
    const toolResults = calls.map(createUnknownResult);
    const runCall = async (call: ToolCall, index: number) => {
      toolResults[index] = await this.toolset.call(call, this.tools.scope, (callOrResult) =>
        this.report(callOrResult),
      );
    };
    const pendingReads: Promise<void>[] = [];
    try {
      for (const [index, call] of calls.entries()) {
        if (this.#isReadOnly(call)) {
          pendingReads.push(runCall(call, index));
        } else {
          await Promise.all(pendingReads.splice(0));
          await runCall(call, index);
        }
      }
      await Promise.all(pendingReads);
      return toolResults;
    } finally {
      // Record a result for every call, even if the turn is interrupted.
      this.room.transcript.add(createToolUse([...toolResults], text, native));
    }
  }

  /** Posts a tool call or result event. Use it for tools that do not run through `call`. */
  report(step: ToolCall | ToolResult): void {
    if (!this.emit.includes("tool_calls")) return;
    if ("call" in step) this.tools.scope.postEvent("tool_result", formatResultEvent(step));
    else this.tools.scope.postEvent("tool_call", formatCallEvent(step));
  }

  think(thought: string): void {
    if (this.emit.includes("thoughts")) this.#postEvent("thought", thought);
  }

  reportProgress(summary: string, metadata?: Json): void {
    if (this.emit.includes("task_events")) this.#postEvent("task", summary, metadata);
  }

  /** Adds one model call's token `usage` to the total that is reported when the turn ends. */
  addUsage(usage: TurnUsage): void {
    this.#totalUsage.input_tokens += usage.inputTokens ?? 0;
    this.#totalUsage.output_tokens += usage.outputTokens ?? 0;
    this.#totalUsage.cache_read_tokens += usage.cacheReadTokens ?? 0;
    this.#totalUsage.cache_write_tokens += usage.cacheWriteTokens ?? 0;
  }

  reportUsage(): void {
    const usage = this.#totalUsage;
    if (!this.emit.includes("usage") || !Object.values(usage).some(Boolean)) return;
    const summary = texts.usageSummary({ input: usage.input_tokens, output: usage.output_tokens });
    this.tools.scope.postEvent("task", summary, { band_usage: usage });
  }

  /** Sends the model's final `text`, unless the turn declined or its last call was a send. */
  async close(text: string | null | undefined): Promise<void> {
    if (!text || !this.tools.turn.shouldSendFinalText) return;
    try {
      await this.reply(text, this.tools.scope.addresseeId);
    } catch (error) {
      if (!(error instanceof MentionError)) throw error;
      // The recipient is not a participant of the room.
      this.#postEvent("thought", text);
      this.room.transcript.add(createSaid(text, { own: true }));
      this.tools.turn.settle();
    }
  }

  #isReadOnly(call: ToolCall): boolean {
    return this.toolset.get(call.name)?.isReadOnly ?? false;
  }

  #postEvent(messageType: string, text: string, metadata?: Json): void {
    if (isVisible(text))
      this.tools.scope.postEvent(messageType, redact(text), redactData(metadata));
  }
}
