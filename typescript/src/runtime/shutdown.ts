/** Stopping an agent when its process is asked to end. */

import { writeSync } from "node:fs";
import type { Agent } from "./agent.js";

export const SHUTDOWN_TIMEOUT_MS = 30_000;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface GracefulShutdownOptions {
  /** How long running turns get to finish. With null they are cancelled at once. */
  timeoutMs?: number | null;
  onSignal?(signal: string): void;
}

/** On SIGINT, SIGTERM or SIGHUP, gives running turns `timeoutMs` and stops the agent. */
export class GracefulShutdown {
  #stopping?: Promise<boolean>;

  constructor(
    readonly agent: Agent,
    private readonly options: GracefulShutdownOptions = {},
  ) {}

  registerSignals(): void {
    this.unregisterSignals();
    for (const signal of SIGNALS) process.on(signal, this.#stop);
  }

  unregisterSignals(): void {
    for (const signal of SIGNALS) process.off(signal, this.#stop);
  }

  /** Takes the signals while `work` runs, and waits for a stop that one of them began. */
  async withSignals<T>(work: () => Promise<T>): Promise<T> {
    this.registerSignals();
    try {
      const result = await work();
      await this.#stopping;
      return result;
    } finally {
      this.unregisterSignals();
    }
  }

  readonly #stop = (signal: string): void => {
    const { timeoutMs = SHUTDOWN_TIMEOUT_MS, onSignal } = this.options;
    if (this.#stopping && !this.agent.isRunning) return;
    this.#stopping = this.agent.stop(timeoutMs);
    this.#stopping.catch((error) => this.agent.link.logger.error("Stopping failed", { error }));
    onSignal?.(signal);
  };
}

export function runWithGracefulShutdown(
  agent: Agent,
  options: GracefulShutdownOptions = {},
): Promise<void> {
  const run = () => agent.run({ shutdownTimeoutMs: options.timeoutMs, signals: false });
  return new GracefulShutdown(agent, options).withSignals(run);
}

const plainErrors = new WeakSet<Error>();

/** If nothing catches `error`, prints its message alone: a stack trace would bury it. */
export function endWithOneLine(error: Error): void {
  plainErrors.add(error);
  process.off("uncaughtExceptionMonitor", printAndExit);
  process.on("uncaughtExceptionMonitor", printAndExit);
}

function printAndExit(error: Error): void {
  if (!plainErrors.has(error) || process.listenerCount("uncaughtException")) return;
  writeSync(process.stderr.fd, `${error.name}: ${error.message}\n`);
  process.exit(1);
}
