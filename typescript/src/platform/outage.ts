import type { Logger } from "../logger.js";

// Without a cooldown, one failing endpoint among healthy ones would log an outage on each retry.
const LOG_COOLDOWN_MS = 10_000;

/** Logs an outage once when it starts and once when it ends, not on each retry. */
export class Outage {
  lastError?: string;
  #startedAt?: number;
  #isLogged = false;
  #cooldownDeadline = 0;

  constructor(
    private readonly serviceName: string,
    private readonly logger: Logger,
  ) {}

  get isOngoing(): boolean {
    return this.#startedAt !== undefined;
  }

  begin(reason: string): void {
    this.lastError = `${this.serviceName} is unavailable: ${reason}`;
    this.#startedAt ??= performance.now();
    if (this.#isLogged || performance.now() < this.#cooldownDeadline) return;
    this.#isLogged = true;
    this.logger.warn(`${this.lastError}. Retrying until it recovers.`);
  }

  end(): void {
    if (this.#startedAt === undefined) return;
    const durationSeconds = (performance.now() - this.#startedAt) / 1000;
    this.#startedAt = undefined;
    if (!this.#isLogged) return;
    this.#isLogged = false;
    this.#cooldownDeadline = performance.now() + LOG_COOLDOWN_MS;
    this.logger.warn(`${this.serviceName} recovered after ${durationSeconds.toFixed(1)} s.`);
  }
}
