/** Orders the tool calls that a framework starts concurrently. */

import { isDeepStrictEqual } from "node:util";
import type { ToolCall } from "../tools/calls.js";

/** Maximum wait for a predecessor to start: a framework may silently reject or drop a call. */
const START_TIMEOUT_MS = 5000;

/** A tool call that runs after `previousCalls`. Read-only calls run concurrently. */
export class ExpectedCall {
  readonly #predecessors: ExpectedCall[];
  readonly #completion = Promise.withResolvers<void>();
  #hasStarted = false;

  constructor(
    public call: ToolCall,
    readonly isReadOnly: boolean,
    previousCalls: Iterable<ExpectedCall>,
  ) {
    this.#predecessors = [...previousCalls].filter(
      (predecessor) => !(isReadOnly && predecessor.isReadOnly),
    );
  }

  /** Resolves once each predecessor has finished, or has not started within the timeout. */
  async start(): Promise<void> {
    this.#hasStarted = true;
    using _timer = setTimeout(() => {
      for (const predecessor of this.#predecessors) {
        if (!predecessor.#hasStarted) predecessor.finish();
      }
    }, START_TIMEOUT_MS);
    await Promise.all(this.#predecessors.map((predecessor) => predecessor.#completion.promise));
  }

  finish(): void {
    this.#completion.resolve();
  }
}

/** Runs the tool calls of each model response in the response's order. */
export class CallOrder {
  protected pendingCalls: ExpectedCall[] = [];
  #lastWrite: Promise<unknown> = Promise.resolve();

  /** Records one response's calls, each with whether it is read-only. */
  recordExpectedCalls(calls: readonly (readonly [ToolCall, boolean])[]): void {
    const response: ExpectedCall[] = [];
    for (const [call, isReadOnly] of calls) {
      response.push(new ExpectedCall(call, isReadOnly, response));
    }
    // Prepend, because providers reuse ids and an older response may have a dropped call.
    this.pendingCalls = [...response, ...this.pendingCalls];
  }

  /** Runs `operation` after `call`'s predecessors. Writes not recorded as expected run in order. */
  run<T>(call: ToolCall, isReadOnly: boolean, operation: () => Promise<T>): Promise<T> {
    const expectedCall = this.findMatch(call);
    if (expectedCall) return this.runExpectedCall(expectedCall, operation);
    if (isReadOnly) return operation();
    const result = this.#lastWrite.then(operation, operation);
    this.#lastWrite = result;
    return result;
  }

  protected async runExpectedCall<T>(
    expectedCall: ExpectedCall,
    operation: () => Promise<T>,
  ): Promise<T> {
    this.pendingCalls = this.pendingCalls.filter((pendingCall) => pendingCall !== expectedCall);
    try {
      await expectedCall.start();
      return await operation();
    } finally {
      expectedCall.finish();
    }
  }

  /** Finds `call` by id, then by input. Ids may be missing or reused, and arguments coerced. */
  protected findMatch(call: ToolCall): ExpectedCall | undefined {
    const candidateCalls = this.pendingCalls.filter(
      (pendingCall) => pendingCall.call.name === call.name,
    );
    const withSameId = candidateCalls.filter((pendingCall) => pendingCall.call.id === call.id);
    const hasSameInput = (pendingCall: ExpectedCall) =>
      isDeepStrictEqual(pendingCall.call.input, call.input);
    return (withSameId.length ? withSameId : candidateCalls).find(hasSameInput) ?? withSameId[0];
  }
}
