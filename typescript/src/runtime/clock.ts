import { startTimer } from "../concurrency.js";

/** A turn's time limit: calls `onExpiry` once it has run for `seconds`, pauses aside. */
export class TurnClock {
  #remainingMs: number | null;
  #startedAt = 0;
  #timer?: NodeJS.Timeout;
  #pauses = 0;

  constructor(
    seconds: number | null,
    private readonly onExpiry: () => void,
  ) {
    this.#remainingMs = seconds && seconds * 1000;
  }

  start(): void {
    if (this.#remainingMs === null) return;
    this.#startedAt = performance.now();
    this.#timer = startTimer(this.#remainingMs, this.onExpiry);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#remainingMs = null;
  }

  async pausedFor<T>(wait: () => Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    if (!this.#pauses && this.#remainingMs !== null) {
      this.#remainingMs -= performance.now() - this.#startedAt;
    }
    this.#pauses += 1;
    try {
      return await wait();
    } finally {
      this.#pauses -= 1;
      if (!this.#pauses) this.start();
    }
  }
}
