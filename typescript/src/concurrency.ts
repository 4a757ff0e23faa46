/** Shared helpers for waiting, cancellation and background tasks. */

import { setMaxListeners } from "node:events";
import { BandSdkError } from "./errors.js";
import type { Logger } from "./logger.js";

// Node fires a timer immediately if its delay exceeds this value.
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Rejects a pending operation whose owner is closing. It is never reported as a failure. */
export class CancelledError extends Error {
  override name = "AbortError";
}

/** An `AbortSignal` shared by many operations, which are cancelled together. */
export class CancelScope {
  readonly #abortController = new AbortController();
  readonly signal: AbortSignal = this.#abortController.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  cancel(
    reason: Error = new CancelledError("Cancelled: the agent left the room or is stopping."),
  ): void {
    this.#abortController.abort(reason);
  }
}

export function startTimer(delayMs: number, callback: () => void): NodeJS.Timeout {
  return setTimeout(callback, Math.min(Math.max(delayMs, 0), MAX_TIMER_MS));
}

/** Awaits `operation`, or rejects with a signal's abort reason. `operation` is not cancelled. */
export function awaitUnlessAborted<T>(
  operation: PromiseLike<T> | T,
  ...signals: (AbortSignal | undefined)[]
): Promise<T> {
  return new Promise((resolve, reject) => {
    const removeListeners = () => {
      for (const signal of signals) signal?.removeEventListener("abort", onAbort);
    };
    const onAbort = () => {
      removeListeners();
      reject(signals.find((signal) => signal?.aborted)?.reason);
    };
    Promise.resolve(operation).then(resolve, reject).then(removeListeners);
    if (signals.some((signal) => signal?.aborted)) return onAbort();
    for (const signal of signals) signal?.addEventListener("abort", onAbort);
  });
}

/** Resolves to whether `operation` fulfills or rejects within `timeoutMs`. */
export function waitForCompletion(
  timeoutMs: number,
  operation: PromiseLike<unknown>,
  ...signals: (AbortSignal | undefined)[]
): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const timer = startTimer(timeoutMs, () => resolve(false));
  const onSettled = () => resolve(true);
  operation.then(onSettled, onSettled);
  return awaitUnlessAborted(promise, ...signals).finally(() => clearTimeout(timer));
}

export async function sleep(
  delayMs: number,
  ...signals: (AbortSignal | undefined)[]
): Promise<void> {
  await waitForCompletion(delayMs, new Promise(() => {}), ...signals);
}

/** A set of background promises that can be awaited together. */
export class Tasks {
  readonly #pendingPromises = new Set<Promise<unknown>>();

  constructor(private readonly logger: Logger) {}

  get size(): number {
    return this.#pendingPromises.size;
  }

  /** Tracks `operation`. The caller must handle its result or rejection. */
  start<T>(operation: Promise<T>): Promise<T> {
    const removeTask = () => this.#pendingPromises.delete(trackedPromise);
    const trackedPromise: Promise<unknown> = operation.then(removeTask, removeTask);
    this.#pendingPromises.add(trackedPromise);
    return operation;
  }

  /** Tracks `operation` and logs its rejection, if any. */
  spawn<T>(operation: Promise<T>): Promise<T> {
    this.start(operation).catch((error: unknown) => {
      if (error instanceof CancelledError) return;
      if (error instanceof BandSdkError) this.logger.warn(error.message);
      else this.logger.error("A background task failed", { error });
    });
    return operation;
  }

  /** Waits for the currently tracked promises. */
  async wait(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (this.size) await awaitUnlessAborted(Promise.all(this.#pendingPromises), signal);
  }
}

/** A FIFO semaphore that runs at most `permitCount` operations concurrently. */
export class Semaphore {
  readonly #waiters = new Set<() => void>();
  #availablePermits: number;

  constructor(permitCount = 1) {
    this.#availablePermits = permitCount;
  }

  async run<T>(operation: () => Promise<T>, ...signals: (AbortSignal | undefined)[]): Promise<T> {
    if (this.#availablePermits > 0) this.#availablePermits -= 1;
    else await this.#waitForPermit(signals);
    try {
      for (const signal of signals) signal?.throwIfAborted();
      return await operation();
    } finally {
      this.#releasePermit();
    }
  }

  async #waitForPermit(signals: (AbortSignal | undefined)[]): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#waiters.add(resolve);
    try {
      await awaitUnlessAborted(promise, ...signals);
    } catch (error) {
      const wasGranted = !this.#waiters.delete(resolve);
      if (wasGranted) this.#releasePermit();
      throw error;
    }
  }

  #releasePermit(): void {
    const [resolveWaiter] = this.#waiters;
    if (resolveWaiter) {
      this.#waiters.delete(resolveWaiter);
      resolveWaiter();
    } else {
      this.#availablePermits += 1;
    }
  }
}

/** `notify` resolves pending waits only. Later waits block until the next `notify`. */
export class Notifier {
  #nextNotification?: PromiseWithResolvers<void>;

  notify(): void {
    this.#nextNotification?.resolve();
    this.#nextNotification = undefined;
  }

  wait(): Promise<void> {
    this.#nextNotification ??= Promise.withResolvers<void>();
    return this.#nextNotification.promise;
  }
}

export type Cleanup = () => unknown;

/** Runs `cleanups` in reverse order. Failed callbacks remain in the array for a retry. */
export async function runCleanups(cleanups: Cleanup[]): Promise<void> {
  const errors: unknown[] = [];
  for (const cleanup of cleanups.splice(0).reverse()) {
    try {
      await cleanup();
    } catch (error) {
      errors.push(error);
      cleanups.unshift(cleanup);
    }
  }
  if (errors.length)
    throw new AggregateError(errors, `${errors.length} cleanup callback(s) failed`);
}
