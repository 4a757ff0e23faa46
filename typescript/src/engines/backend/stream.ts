/** Batches a coding agent's streamed output into room events. */

import { startTimer } from "../../concurrency.js";
import type { Turn } from "../../core/turn.js";
import type { TurnUsage } from "../../core/types.js";
import { ignoreErrors, LimitError } from "../../errors.js";
import { MAX_EVENT_CHARACTERS } from "../../generated/limits.js";
import { redact } from "../../protocol/redaction.js";
import { isVisible, truncateMiddle } from "../../protocol/truncation.js";
import type { ToolCall, ToolResult } from "../../tools/calls.js";
import { hideOutsideOutput } from "./outside-content.js";

const FIRST_FLUSH_MS = 1000;
// The flush interval grows by this factor, so 30 minutes of streaming causes 55 flushes.
const FLUSH_GROWTH = 1.1;

/** Buffers streamed updates of any size. */
export class Stream {
  #text = "";
  #thoughtBuffer = "";
  #pendingPlan = "";
  #flushTimer?: NodeJS.Timeout;
  #flushIntervalMs = FIRST_FLUSH_MS;

  constructor(
    readonly workspace: string,
    private readonly turn: Turn,
    private readonly alwaysNarrates: boolean,
  ) {}

  /** Whether the model has emitted text since its last tool call. */
  get hasText(): boolean {
    return this.#text !== "";
  }

  /** Appends model text. The text after the last tool call is the turn's final text. */
  appendText(text: string): void {
    this.#text += text;
  }

  appendThought(text: string): void {
    this.#thoughtBuffer += text;
    this.#scheduleFlush();
  }

  /** Sets the complete current plan, replacing any plan that has not been posted yet. */
  setPlan(text: string): void {
    this.#pendingPlan = text;
    this.#scheduleFlush();
  }

  addUsage(usage: TurnUsage): void {
    this.turn.addUsage(usage);
  }

  /** Posts the buffered text as a thought. Call this method before a tool call. */
  endText(): void {
    this.#flushEvents();
    const text = truncateEventText(this.#text);
    this.#text = "";
    if (!this.alwaysNarrates) this.turn.think(text);
    else if (isVisible(text)) this.turn.tools.scope.postEvent("thought", redact(text));
  }

  /** Reports a built-in tool call. Band tool calls are reported by the turn. */
  reportToolCall(call: ToolCall): void {
    this.endText();
    // Reset `lastEffect` so that the model's final text is sent.
    this.turn.tools.turn.lastEffect = "observe";
    try {
      this.turn.tools.scope.countCall();
      this.turn.report(call);
    } catch (error) {
      ignoreErrors(LimitError)(error); // `countCall` has already aborted the turn.
    }
  }

  /** Reports `result`. `paths` lists accessed files that are not in its path arguments. */
  reportToolResult(result: ToolResult, paths: readonly string[] = []): void {
    this.turn.report(hideOutsideOutput(this.workspace, result, paths));
  }

  /** Flushes the buffered events, and returns the final text. */
  close(): string {
    clearTimeout(this.#flushTimer);
    this.#flushEvents();
    return this.#text.trim();
  }

  #scheduleFlush(): void {
    this.#flushTimer ??= startTimer(this.#flushIntervalMs, () => {
      this.#flushTimer = undefined;
      this.#flushIntervalMs *= FLUSH_GROWTH;
      // Flush complete lines only, because redaction would not match a partial secret.
      this.#flushEvents(this.#thoughtBuffer.lastIndexOf("\n") + 1);
    });
  }

  #flushEvents(endIndex = this.#thoughtBuffer.length): void {
    this.turn.think(truncateEventText(this.#thoughtBuffer.slice(0, endIndex)));
    this.turn.reportProgress(this.#pendingPlan);
    this.#thoughtBuffer = this.#thoughtBuffer.slice(endIndex);
    this.#pendingPlan = "";
  }
}

/**
 * Truncates the text before redaction, which is slow on long text. A secret split by this
 * truncation is removed by the second truncation, to `MAX_EVENT_CHARACTERS`.
 */
function truncateEventText(text: string): string {
  return truncateMiddle(text.trim(), 4 * MAX_EVENT_CHARACTERS);
}
