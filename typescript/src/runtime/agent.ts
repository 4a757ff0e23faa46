/** An adapter, connected to the platform. */

import {
  awaitUnlessAborted,
  CancelledError,
  CancelScope,
  type Cleanup,
  runCleanups,
} from "../concurrency.js";
import type { AgentCredentials } from "../config/connection.js";
import { isUnset } from "../config/urls.js";
import type { FrameworkAdapter, Preprocessor } from "../core/protocols.js";
import { SimpleAdapter } from "../core/simple-adapter.js";
import { AgentAlreadyRunningError, AuthenticationError, ValidationError } from "../errors.js";
import type { Logger } from "../logger.js";
import { BandLink, type BandLinkOptions } from "../platform/link.js";
import { resolveSessionConfig, type SessionConfig, type SessionSettings } from "./config.js";
import { checkContactConfig } from "./contacts.js";
import { AgentContext } from "./context.js";
import { fetchProfileAndWarmUp, Runtime, type RuntimeOptions } from "./runtime.js";
import { endWithOneLine, GracefulShutdown, SHUTDOWN_TIMEOUT_MS } from "./shutdown.js";

export interface AgentCreateOptions extends Partial<AgentCredentials>, RuntimeOptions {
  adapter: FrameworkAdapter;
  /** As the loaders return it. `agentId`, `apiKey` and the URLs beside it take precedence. */
  config?: AgentCredentials;
  linkOptions?: Omit<BandLinkOptions, "agentId" | "apiKey">;
  /** A link to use in place of the credentials and `linkOptions`. */
  link?: BandLink;
  sessionConfig?: SessionConfig;
  preprocessor?: Preprocessor;
  /** What the adapter is told in place of the profile's name and description. */
  identity?: { name: string; description?: string | null };
  logger?: Logger;
  /** How long running turns get when the agent stops. With null they are cancelled at once. */
  shutdownTimeoutMs?: number | null;
}

export interface RunOptions extends Pick<AgentCreateOptions, "shutdownTimeoutMs"> {
  /** Whether SIGINT, SIGTERM and SIGHUP stop the agent gracefully. They do by default. */
  signals?: boolean;
}

/** For a health check. */
export interface AgentStatus {
  connection: "stopped" | "connecting" | "connected" | "reconnecting";
  rooms: number;
  queueDepth: number;
  runningTurns: number;
  lastError: string | null;
}

/** Make one with `Agent.create`, then `await agent.run()`. */
export class Agent {
  readonly adapter: FrameworkAdapter;
  readonly link: BandLink;
  runtime?: Runtime;
  readonly #options: AgentCreateOptions;
  readonly #settings: SessionSettings;
  readonly #shutdownTimeoutMs: number | null;
  readonly #cleanups: Cleanup[] = [];
  #startup?: CancelScope;
  #starting?: Promise<void>;
  #stopping?: Promise<boolean>;
  #stopBegun = Promise.withResolvers<void>();
  #hasStarted = false;
  #fatalError?: Error;

  private constructor(options: AgentCreateOptions) {
    const { adapter, shutdownTimeoutMs = SHUTDOWN_TIMEOUT_MS } = options;
    if (typeof adapter?.onEvent !== "function") {
      throw new ValidationError("adapter must be an instance of an adapter class.");
    }
    checkContactConfig(options.contactConfig);
    this.adapter = adapter;
    this.#options = options;
    this.#settings = resolveSessionConfig(options.sessionConfig);
    this.#shutdownTimeoutMs = shutdownTimeoutMs;
    this.link = options.link ?? linkFor(options, this.#settings);
  }

  /** Checks the settings and builds the agent. Nothing is sent until it starts. */
  static create(options: AgentCreateOptions): Agent {
    return new Agent(options);
  }

  get isRunning(): boolean {
    return this.#hasStarted && !this.#stopping;
  }

  get status(): AgentStatus {
    const outages = [this.link.socket.outage, this.link.rest.outage];
    const ongoing = outages.filter((outage) => outage.isOngoing);
    const workers = this.#starting ? [...(this.runtime?.workers.values() ?? [])] : [];
    const errors = [
      this.#fatalError?.message,
      ...ongoing.map((outage) => outage.lastError),
      this.runtime?.context.lastError,
      ...outages.map((outage) => outage.lastError),
    ];
    let connection: AgentStatus["connection"] = this.#starting ? "connecting" : "stopped";
    if (this.#hasStarted) {
      connection = this.link.isConnected() && !ongoing.length ? "connected" : "reconnecting";
    }
    return {
      connection,
      rooms: workers.length,
      queueDepth: workers.reduce((sum, worker) => sum + worker.queueDepth, 0),
      runningTurns: workers.filter((worker) => worker.hasTurn).length,
      lastError: errors.find(Boolean) ?? null,
    };
  }

  /** Connects and joins the agent's rooms. An outage is waited out; a failed start is undone. */
  start(): Promise<void> {
    this.#starting ??= this.#startOrUndo();
    return this.#starting;
  }

  /**
   * Gives running turns `timeoutMs`, then cancels them. False if any was cancelled.
   * A cancelled turn is resumed by the agent's next process.
   */
  stop(timeoutMs: number | null = this.#shutdownTimeoutMs): Promise<boolean> {
    if (this.#stopping) this.runtime?.hurry(timeoutMs ?? 0);
    this.#stopping ??= this.#stop(timeoutMs ?? 0).finally(() => {
      this.#starting = undefined;
      this.#stopping = undefined;
      this.#hasStarted = false;
    });
    this.#stopBegun.resolve();
    return this.#stopping;
  }

  /** Starts, serves until stopped or signalled, and stops. */
  run(options: RunOptions = {}): Promise<void> {
    const { shutdownTimeoutMs: timeoutMs = this.#shutdownTimeoutMs, signals = true } = options;
    const serve = () => this.start().then(() => this.runForever());
    return signals ? new GracefulShutdown(this, { timeoutMs }).withSignals(serve) : serve();
  }

  /** Resolves once the agent has stopped. Rejects if a refused key is what stopped it. */
  async runForever(): Promise<void> {
    if (this.#starting) await this.#stopBegun.promise.then(() => this.#stopping);
    if (!this.#fatalError) return;
    endWithOneLine(this.#fatalError);
    throw this.#fatalError;
  }

  /** Starts the agent, runs `work`, and always stops. */
  async withLifecycle<T>(work: (agent: Agent) => Promise<T>): Promise<T> {
    await this.start();
    try {
      return await work(this);
    } finally {
      await this.stop();
    }
  }

  async #startOrUndo(): Promise<void> {
    this.#startup = new CancelScope();
    this.#stopBegun = Promise.withResolvers<void>();
    this.#fatalError = undefined;
    this.runtime = undefined;
    const { signal } = this.#startup;
    try {
      await awaitUnlessAborted(this.#start(signal), signal);
      this.#hasStarted = true;
    } catch (error) {
      await this.stop(0);
      // `stop` was called meanwhile.
      if (error instanceof CancelledError) return;
      if (error instanceof AuthenticationError || error instanceof AgentAlreadyRunningError) {
        endWithOneLine(error);
      }
      throw error;
    }
  }

  async #start(signal: AbortSignal): Promise<void> {
    const { adapter, link } = this;
    const { identity, preprocessor } = this.#options;
    this.#cleanups.push(() => link.disconnect());
    const profile = await fetchProfileAndWarmUp(link, signal);
    link.rest.retryProxyErrors = true;
    const context = new AgentContext(link, profile, adapter, this.#settings, preprocessor);
    const runtime = new Runtime(link, context, this.#options);
    this.runtime = runtime;
    runtime.ended.then((error) => this.#onEnded(error));
    if (adapter instanceof SimpleAdapter) adapter.attach(context);
    const { name, description } = { ...profile, ...identity };
    await adapter.onStarted(name ?? "", description ?? "");
    signal.throwIfAborted();
    await runtime.start();
    link.logger.info(`${name} is ready in ${runtime.workers.size} room(s).`);
  }

  #onEnded(fatalError: Error | undefined): void {
    this.#fatalError = fatalError;
    if (!this.#starting) return;
    this.stop(0).catch((error) => this.link.logger.error("Stopping failed", { error }));
  }

  async #stop(timeoutMs: number): Promise<boolean> {
    const { adapter, runtime } = this;
    let isGraceful = true;
    this.#startup?.cancel();
    if (this.#startup && runtime) {
      isGraceful = await runtime.stop(timeoutMs);
      // Run last first: each room, then the adapter as a whole, then what it added.
      this.#cleanups.push(
        ...(adapter instanceof SimpleAdapter ? adapter.popCleanups() : []),
        () => adapter.onRuntimeStop?.(),
        ...runtime.visitedRooms.map((id) => () => adapter.onCleanup(id)),
      );
    }
    this.#startup = undefined;
    await runCleanups(this.#cleanups);
    return isGraceful;
  }
}

function linkFor(options: AgentCreateOptions, settings: SessionSettings): BandLink {
  const { config, linkOptions } = options;
  // Both URLs come from one source, so that an agent never talks to two platforms by accident.
  const urls = [options, linkOptions, config].find(
    (source) => !isUnset(source?.restUrl) || !isUnset(source?.wsUrl),
  );
  return new BandLink({
    requestTimeoutMs: settings.requestTimeoutSeconds * 1000,
    logger: options.logger,
    ...linkOptions,
    agentId: options.agentId ?? config?.agentId ?? "",
    apiKey: options.apiKey ?? config?.apiKey ?? "",
    restUrl: urls?.restUrl,
    wsUrl: urls?.wsUrl,
  });
}
