/** The state of one graph run, shared by its tools and callbacks. */

import { AsyncLocalStorage } from "node:async_hooks";
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { type AIMessage, ToolMessage } from "@langchain/core/messages";
import type { ChatGeneration, LLMResult } from "@langchain/core/outputs";
import { createToolUse, sanitizeToolName } from "../../core/transcript.js";
import type { Turn } from "../../core/turn.js";
import { BandToolError } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import { createResult, type ToolCall, type ToolResult, toolCall } from "../../tools/calls.js";
import { buildFailureResult } from "../../tools/toolset.js";

const runStorage = new AsyncLocalStorage<Run>();

/** A callback handler that records token usage and reports native tool calls. */
export class Run extends BaseCallbackHandler {
  name = "band";
  override awaitHandlers = true;
  override raiseError = true;
  override ignoreChain = true;
  /** The error of the latest model call. Other errors are not provider errors. */
  modelError?: unknown;
  readonly #turn: Turn;
  readonly #pendingCalls = new Map<string, ToolCall>();

  constructor(turn: Turn, { watchesTools }: { watchesTools: boolean }) {
    super();
    this.#turn = turn;
    this.ignoreAgent = !watchesTools;
  }

  /** Returns the `Run` of the current async context, for tools and nodes shared across rooms. */
  static getCurrent(): Run {
    const run = runStorage.getStore();
    if (!run || run.turn.room.activeTurn !== run.turn) throw new BandToolError(texts.NO_TURN);
    return run;
  }

  get turn(): Turn {
    return this.#turn;
  }

  runAsCurrent<T>(callback: () => T): T {
    return runStorage.run(this, callback);
  }

  override copy(): this {
    return this;
  }

  override handleLLMEnd({ generations }: LLMResult): void {
    this.modelError = undefined;
    for (const [choice] of generations as ChatGeneration[][]) {
      const { tool_calls = [], usage_metadata: tokenCounts } = (choice?.message ??
        {}) as Partial<AIMessage>;
      this.turn.expectCalls(tool_calls.map(({ name, args, id }) => toolCall(name, args, id)));
      this.turn.addUsage({
        inputTokens: tokenCounts?.input_tokens,
        outputTokens: tokenCounts?.output_tokens,
        cacheReadTokens: tokenCounts?.input_token_details?.cache_read,
        cacheWriteTokens: tokenCounts?.input_token_details?.cache_creation,
      });
    }
  }

  override handleLLMError(error: unknown): void {
    this.modelError = error;
  }

  override async handleToolStart(
    ...startArguments: Parameters<NonNullable<BaseCallbackHandler["handleToolStart"]>>
  ): Promise<void> {
    const [tool, input, runId, , , , name = tool.id.at(-1) ?? "tool", callId] = startArguments;
    const { scope } = this.turn.tools;
    await scope.waitUntilReady();
    scope.countCall();
    scope.turn.lastEffect = "observe";
    const call = toolCall(sanitizeToolName(name), input, callId);
    this.#pendingCalls.set(runId, call);
    this.turn.report(call);
  }

  override handleToolEnd(output: unknown, runId: string): void {
    this.#finishCall(runId, (call) => toNativeResult(call, output));
  }

  override handleToolError(error: unknown, runId: string): void {
    this.#finishCall(runId, (call) => buildFailureResult(call, error, this.turn.tools.scope));
  }

  #finishCall(runId: string, buildResult: (call: ToolCall) => ToolResult): void {
    const call = this.#pendingCalls.get(runId);
    if (!call || this.turn.signal.aborted) return;
    const result = buildResult(call);
    this.turn.report(result);
    this.turn.room.transcript.add(createToolUse([result]));
    this.turn.finishCall(call, "observe");
  }
}

function toNativeResult(call: ToolCall, output: unknown): ToolResult {
  if (!ToolMessage.isInstance(output)) return createResult(call, output);
  return createResult(call, output.content, output.status === "error");
}
