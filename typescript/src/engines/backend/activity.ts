/** A coding agent's tool calls and requests in one turn. They are cancelled when it ends. */

import { awaitUnlessAborted, CancelScope } from "../../concurrency.js";
import type { Turn } from "../../core/turn.js";
import { BandSdkError, LimitError } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import { toJson } from "../../protocol/json.js";
import { TurnClock } from "../../runtime/clock.js";
import { createErrorResult, type ToolCall, type ToolResult } from "../../tools/calls.js";
import type { Toolset } from "../../tools/toolset.js";
import type { Approvals } from "../approvals/flow.js";
import type { Answers, Question } from "../approvals/questions.js";
import { type ApprovalRequest, CANCELLED, type Decision } from "../approvals/requests.js";
import { listOutsideLinks } from "./outside-content.js";
import type { Stream } from "./stream.js";

export class Activity {
  readonly #cancelScope = new CancelScope();
  readonly #turnClock: TurnClock;
  readonly #sendPromises = new Map<string, Promise<ToolResult>>();
  #lastDecision?: Decision;

  constructor(
    readonly turn: Turn,
    readonly stream: Stream,
    private readonly approvals: Approvals,
    timeoutMs: number | null,
  ) {
    const timeoutSeconds = timeoutMs && timeoutMs / 1000;
    this.#turnClock = new TurnClock(timeoutSeconds, () => {
      const text = texts.backendTimedOut({ seconds: timeoutSeconds, setting: "turnTimeoutMs" });
      turn.tools.scope.abortTurn(new LimitError(text, { code: "timeout" }));
    });
    this.#turnClock.start();
  }

  /** Aborts when the turn ends, for any reason. */
  get signal(): AbortSignal {
    return AbortSignal.any([this.#cancelScope.signal, this.turn.signal]);
  }

  /** Runs a Band or custom tool. A failure is returned as an error result for the model. */
  callTool(call: ToolCall): Promise<ToolResult> {
    return this.#runUntilTurnEnds(
      this.#callDeduplicated(call),
      createErrorResult(call, texts.TURN_CANCELLED),
    );
  }

  callEngineTool(toolset: Toolset, call: ToolCall): Promise<ToolResult> {
    const { turn } = this;
    this.stream.endText();
    const resultPromise = toolset.call(call, turn.tools.scope, (callOrResult) =>
      turn.report(callOrResult),
    );
    return this.#runUntilTurnEnds(resultPromise, createErrorResult(call, texts.TURN_CANCELLED));
  }

  approve(request: ApprovalRequest): Promise<Decision> {
    const outsideLinks = listOutsideLinks(this.stream.workspace, request.detail);
    const approvalDetails = { ...request.detail, [texts.APPROVAL_OUTSIDE_LINKS]: outsideLinks };
    const displayedRequest =
      outsideLinks.length > 0 ? { ...request, detail: approvalDetails } : request;
    return this.waitForDecision((signal) =>
      this.approvals.approve(this.turn, displayedRequest, signal),
    );
  }

  async waitForDecision(decide: (signal: AbortSignal) => Promise<Decision>): Promise<Decision> {
    const decision = await this.#waitForUser(decide, CANCELLED);
    this.#lastDecision = decision;
    return decision;
  }

  /** Returns the answers, or undefined if the questions are declined or time out. */
  ask(questions: readonly Question[]): Promise<Answers | undefined> {
    const askQuestions = (signal: AbortSignal) => this.approvals.ask(this.turn, questions, signal);
    return this.#waitForUser(askQuestions, undefined);
  }

  /** Cancels pending calls and requests, and returns the final text. */
  close(): string {
    this.#turnClock.stop();
    this.#cancelScope.cancel();
    const text = this.stream.close();
    const decision = this.#lastDecision;
    if (text || !decision || decision.outcome === "approved") return text;
    // Some agents emit no text after a declined request, which is not an error.
    const isComplete = this.turn.tools.turn.verdict() === "complete";
    return isComplete ? "" : texts.backendStoppedAfterRejection(decision);
  }

  /** Runs identical `band_send_message` calls once, because agents retry slow calls. */
  async #callDeduplicated(call: ToolCall): Promise<ToolResult> {
    if (call.name !== "band_send_message") return this.#executeToolCall(call);
    const inputJson = toJson(call.input);
    const sendPromise = this.#sendPromises.get(inputJson) ?? this.#executeToolCall(call);
    this.#sendPromises.set(inputJson, sendPromise);
    const result = await sendPromise;
    if (result.isError) this.#sendPromises.delete(inputJson);
    return { ...result, call };
  }

  async #executeToolCall(call: ToolCall): Promise<ToolResult> {
    this.stream.endText();
    try {
      return await this.turn.call(call);
    } catch (error) {
      if (error instanceof BandSdkError) return createErrorResult(call, error.message);
      throw error;
    }
  }

  /** Runs `operation`, which waits for a user, with the turn's timeouts paused. */
  #waitForUser<T>(operation: (signal: AbortSignal) => Promise<T>, fallbackValue: T): Promise<T> {
    this.stream.endText();
    return this.#turnClock.pausedFor(() =>
      this.turn.tools.scope.pauseTimeout(() =>
        this.#runUntilTurnEnds(operation(this.#cancelScope.signal), fallbackValue),
      ),
    );
  }

  /** Returns the result of `promise`, or `fallbackValue` if the turn ends first. */
  async #runUntilTurnEnds<T>(promise: Promise<T>, fallbackValue: T): Promise<T> {
    const abortSignals = [this.#cancelScope.signal, this.turn.signal];
    try {
      return await awaitUnlessAborted(promise, ...abortSignals);
    } catch (error) {
      if (abortSignals.some((signal) => signal.aborted)) return fallbackValue;
      throw error;
    }
  }
}
