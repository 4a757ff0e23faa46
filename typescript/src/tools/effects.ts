import type { TurnEffect } from "../generated/tools.js";

export type TurnVerdict = "complete" | "missing_reply";

/**
 * The type of `tools.turn`: the turn's effects, which determine whether a reply is still required.
 * Records successful calls only; a later failure removes nothing.
 */
export class TurnRecord {
  lastEffect?: TurnEffect;
  failureReported = false;
  isDetached = false;
  detachedTask?: PromiseLike<unknown>;
  readonly #effects = new Set<TurnEffect>();

  get replied(): boolean {
    return this.#effects.has("reply") || this.declined;
  }

  get declined(): boolean {
    return this.#effects.has("decline");
  }

  get shouldSendFinalText(): boolean {
    return !this.declined && this.lastEffect !== "reply";
  }

  verdict(): TurnVerdict {
    const isComplete = this.failureReported || this.replied || this.#effects.has("act");
    return isComplete ? "complete" : "missing_reply";
  }

  record(effect: TurnEffect): void {
    this.#effects.add(effect);
    this.lastEffect = effect;
  }

  /** Marks the turn as complete without posting a message. */
  settle(): void {
    this.#effects.add("act");
  }

  /**
   * Acknowledges the message when the handler returns, without requiring a reply.
   * If `task` is passed, the turn is checked for a reply when `task` settles.
   */
  detach(task?: PromiseLike<unknown>): void {
    this.isDetached = true;
    this.detachedTask = task;
  }
}
