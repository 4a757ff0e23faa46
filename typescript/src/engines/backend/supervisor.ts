/** The lifecycle of a room's agent process: lazy start, idle timeout and a process limit. */

import {
  awaitUnlessAborted,
  CancelScope,
  Semaphore,
  startTimer,
  Tasks,
  waitForCompletion,
} from "../../concurrency.js";
import type { Logger } from "../../logger.js";
import type { Settings } from "./options.js";
import type { ProcessTree } from "./processes.js";

/** A running coding agent, with one room's session open in it. */
export interface Backend {
  /** The session id. If it differs from `resumeId`, the next prompt includes the room history. */
  readonly sessionId: string;
  /** If false, the process is restarted for the next turn. */
  readonly isAlive: boolean;
  /**
   * Runs one turn, and writes its output to the session's stream.
   * A `TurnError` reports a failure to the room. Any other error also stops the process.
   */
  run(prompt: string): Promise<void>;
  /** Interrupts the pending `run` call. After `turnSettleTimeoutMs` the process is stopped. */
  interrupt(): Promise<unknown>;
}

export interface AgentProcess {
  backend: Backend;
  tree: ProcessTree;
}

/** Limits an adapter's process count by evicting the process that has been idle longest. */
export class ProcessPool {
  readonly semaphore: Semaphore;
  readonly #firstStartLock = new Semaphore();
  readonly #supervisors = new Set<ProcessSupervisor>();
  #hasStartedOne = false;

  constructor(private readonly limit: number) {
    this.semaphore = new Semaphore(limit);
  }

  /** Starts the first process exclusively: it may create shared files, as OpenCode does. */
  async start(
    spawnProcess: () => Promise<AgentProcess>,
    signal: AbortSignal,
  ): Promise<AgentProcess> {
    const spawnFirstProcess = async () => {
      if (this.#hasStartedOne) return undefined;
      const agentProcess = await spawnProcess();
      this.#hasStartedOne = true;
      return agentProcess;
    };
    return (await this.#firstStartLock.run(spawnFirstProcess, signal)) ?? spawnProcess();
  }

  /** Records that `supervisor` started, became idle or stopped, and evicts if over the limit. */
  updateSupervisor(supervisor: ProcessSupervisor): void {
    this.#supervisors.delete(supervisor);
    if (supervisor.isStarted) this.#supervisors.add(supervisor);
    if (this.#supervisors.size > this.limit)
      this.#supervisors
        .values()
        .find((candidate) => candidate.isIdle)
        ?.stop();
  }
}

interface ProcessLifecycle {
  cancelScope: CancelScope;
  started: Promise<AgentProcess>;
  /** Resolves after the process exits and its pool slot is released. */
  ended: Promise<void>;
}

export class ProcessSupervisor {
  readonly #backgroundTasks: Tasks;
  #lifecycle?: ProcessLifecycle;
  #referenceCount = 0;
  #idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly spawnProcess: (signal: AbortSignal) => Promise<AgentProcess>,
    private readonly pool: ProcessPool,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    this.#backgroundTasks = new Tasks(logger);
  }

  get isStarted(): boolean {
    return this.#lifecycle !== undefined;
  }

  get isIdle(): boolean {
    return this.#referenceCount === 0;
  }

  /** Runs `operation` with the process, starting it if needed. Suspends the idle timeout. */
  runWithProcess<T>(
    signal: AbortSignal,
    operation: (agentProcess: AgentProcess) => Promise<T>,
  ): Promise<T> {
    return this.#runWithReference(async () => operation(await this.#ensureProcess(signal)));
  }

  /** Interrupts a cancelled turn in the background. The next turn waits for the interrupt. */
  abortTurn(backend: Backend, runPromise: Promise<void>): void {
    const interruptTurn = async () => {
      const settlePromise = Promise.allSettled([backend.interrupt(), runPromise]);
      if (await waitForCompletion(this.settings.turnSettleTimeoutMs, settlePromise)) return;
      this.logger.warn("Stopping a coding agent that did not finish within turnSettleTimeoutMs.");
      this.stop();
    };
    this.#backgroundTasks.spawn(this.#runWithReference(interruptTurn));
  }

  /** Stops the process in the background. */
  stop(): void {
    const lifecycle = this.#lifecycle;
    if (!lifecycle) return;
    this.#lifecycle = undefined;
    clearTimeout(this.#idleTimer);
    lifecycle.cancelScope.cancel();
    this.#backgroundTasks.spawn(lifecycle.ended);
    this.pool.updateSupervisor(this);
  }

  async close(): Promise<void> {
    await this.#waitForBackgroundTasks();
    this.stop();
    await this.#waitForBackgroundTasks();
  }

  async #ensureProcess(signal: AbortSignal): Promise<AgentProcess> {
    await this.#waitForBackgroundTasks(signal);
    const currentProcess =
      this.#lifecycle && (await awaitUnlessAborted(this.#lifecycle.started, signal));
    if (currentProcess?.backend.isAlive) return currentProcess;
    this.stop();
    await this.#waitForBackgroundTasks(signal);
    signal.throwIfAborted();
    const lifecycle = this.#startLifecycle();
    this.#lifecycle = lifecycle;
    this.pool.updateSupervisor(this);
    lifecycle.started.catch(() => this.#lifecycle === lifecycle && this.stop());
    return awaitUnlessAborted(lifecycle.started, signal);
  }

  #startLifecycle(): ProcessLifecycle {
    const cancelScope = new CancelScope();
    const { signal } = cancelScope;
    const startResolvers = Promise.withResolvers<AgentProcess>();
    const stopPromise = new Promise((resolve) => signal.addEventListener("abort", resolve));
    const runProcess = async () => {
      const agentProcess = await this.pool.start(() => this.spawnProcess(signal), signal);
      startResolvers.resolve(agentProcess);
      await stopPromise;
      await agentProcess.tree.end();
    };
    const exitPromise = this.pool.semaphore.run(runProcess, signal).catch(startResolvers.reject);
    return { cancelScope, started: startResolvers.promise, ended: exitPromise };
  }

  async #waitForBackgroundTasks(signal?: AbortSignal): Promise<void> {
    // A task can spawn another task.
    while (this.#backgroundTasks.size) await this.#backgroundTasks.wait(signal);
  }

  async #runWithReference<T>(operation: () => Promise<T>): Promise<T> {
    this.#referenceCount += 1;
    clearTimeout(this.#idleTimer);
    try {
      return await operation();
    } finally {
      this.#referenceCount -= 1;
      if (this.isIdle && this.isStarted) {
        const { idleTimeoutMs } = this.settings;
        if (idleTimeoutMs) this.#idleTimer = startTimer(idleTimeoutMs, () => this.stop());
        this.pool.updateSupervisor(this);
      }
    }
  }
}
