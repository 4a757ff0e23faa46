/** Orders a coding agent's concurrent Band tool calls by the order of its notifications. */

import { CallOrder, ExpectedCall } from "../../core/call-order.js";
import { type ToolCall, toolCall } from "../../tools/calls.js";
import type { Tool } from "../../tools/tool.js";

/** Maximum wait for the agent's notification of a call, which can follow the MCP request. */
const ANNOUNCEMENT_TIMEOUT_MS = 1000;

/** One session's call order. It tracks whether the agent sends call notifications. */
export class AnnouncedCalls extends CallOrder {
  readonly #openCalls = new Map<string, ExpectedCall>();
  #nextAnnouncement = Promise.withResolvers<boolean>();

  constructor(private expectsAnnouncements: boolean) {
    super();
  }

  /** Records a model's tool call, or updates its arguments from a later notification. */
  announce(callId: string, tool: Tool, input: unknown): void {
    const call = toolCall(tool.name, input, callId);
    let expectedCall = this.#openCalls.get(call.id);
    if (!expectedCall) {
      expectedCall = new ExpectedCall(call, tool.isReadOnly, this.#openCalls.values());
      this.#openCalls.set(call.id, expectedCall);
      this.pendingCalls.push(expectedCall);
    }
    expectedCall.call = call;
    this.#nextAnnouncement.resolve(true);
    this.#nextAnnouncement = Promise.withResolvers();
  }

  /** Removes `callId`, which the agent reported as finished but may not have executed. */
  discard(callId: string): void {
    const expectedCall = this.#openCalls.get(callId);
    this.#openCalls.delete(callId);
    this.pendingCalls = this.pendingCalls.filter((pendingCall) => pendingCall !== expectedCall);
    expectedCall?.finish();
  }

  clear(): void {
    for (const callId of this.#openCalls.keys()) this.discard(callId);
  }

  /**
   * Runs `operation` once `call` is announced and its predecessors have finished.
   * After an announcement times out, calls skip the wait until a call matches an announcement.
   */
  async runAnnouncedCall<T>(call: ToolCall, operation: () => Promise<T>): Promise<T> {
    const timeout = Promise.withResolvers<boolean>();
    using _timer = setTimeout(timeout.resolve, ANNOUNCEMENT_TIMEOUT_MS, false);
    while (this.expectsAnnouncements && !this.findMatch(call)) {
      if (!(await Promise.race([this.#nextAnnouncement.promise, timeout.promise]))) break;
    }
    const expectedCall = this.findMatch(call);
    this.expectsAnnouncements = expectedCall !== undefined;
    return expectedCall ? this.runExpectedCall(expectedCall, operation) : operation();
  }
}
