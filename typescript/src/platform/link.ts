/** One agent's connection to the platform: its REST client and its socket. */

import { CancelledError, CancelScope, Notifier } from "../concurrency.js";
import { type AgentCredentials, resolveConnection } from "../config/connection.js";
import {
  AuthenticationError,
  BandApiError,
  ignoreErrors,
  RuntimeStateError,
  ValidationError,
} from "../errors.js";
import type { AgentProfile } from "../generated/platform.js";
import {
  CAPABILITY_DEFAULTS,
  CAPABILITY_FLAGS,
  type Capability,
  TOOLS,
} from "../generated/tools.js";
import { type Logger, NoopLogger } from "../logger.js";
import type { Json } from "../protocol/json.js";
import { RecentIds } from "../protocol/queue.js";
import {
  CONTACTS,
  CONTROL,
  decodeEvent,
  MESSAGES,
  PARTICIPANTS,
  type PlatformEvent,
  ROOMS,
} from "./event.js";
import { KEY_REJECTED_MESSAGE } from "./responses.js";
import { RestClient } from "./rest.js";
import { JOINED, PhoenixSocket, REJECTED } from "./socket.js";

const MAX_UNREAD_EVENTS = 10_000;
const MAX_CONTROL_SIGNAL_IDS = 256;

export const ALL_CAPABILITIES: readonly Capability[] = [
  ...new Set(Object.values(TOOLS).flatMap((toolSpec) => toolSpec.capability ?? [])),
];

export type Capabilities = Record<Capability, boolean>;

/** The policy that applies when the agent already has another connection. */
export type ConflictPolicy = "supersede" | "reject";

export interface BandLinkOptions extends AgentCredentials {
  /** Overrides the defaults: peers, contacts and memory enabled; files and tasks disabled. */
  capabilities?: Partial<Capabilities>;
  conflictPolicy?: ConflictPolicy;
  requestTimeoutMs?: number;
  logger?: Logger;
}

/** Provides `rest` for requests. Emits events to `listener`, or by default to `for await`. */
export class BandLink implements AsyncIterable<PlatformEvent> {
  readonly agentId: string;
  readonly restUrl: string;
  readonly wsUrl: string;
  readonly logger: Logger;
  readonly rest: RestClient;
  readonly socket: PhoenixSocket;
  /** `fetchProfile` disables the capabilities that the platform does not support. */
  capabilities: Readonly<Capabilities>;
  listener: (event: PlatformEvent) => void = (event) => this.#enqueueEvent(event);
  wasSuperseded = false;
  readonly #requestedCapabilities: Capabilities;
  readonly #pendingJoins = new Map<string, PromiseWithResolvers<void>>();
  readonly #unreadEvents: PlatformEvent[] = [];
  readonly #eventNotifier = new Notifier();
  readonly #controlSignalIds = new RecentIds(MAX_CONTROL_SIGNAL_IDS);
  #cancelScope?: CancelScope;
  #socketTask?: Promise<void>;

  constructor(options: BandLinkOptions) {
    const { agentId, apiKey, restUrl, wsUrl } = resolveConnection(options);
    const { logger = new NoopLogger(), conflictPolicy = "supersede" } = options;
    if (conflictPolicy !== "supersede" && conflictPolicy !== "reject") {
      throw new ValidationError(
        `conflictPolicy must be "supersede" or "reject", got ${conflictPolicy}.`,
      );
    }
    this.agentId = agentId;
    this.restUrl = restUrl;
    this.wsUrl = wsUrl;
    this.logger = logger;
    this.#requestedCapabilities = resolveCapabilities(options.capabilities);
    this.capabilities = this.#requestedCapabilities;
    this.rest = new RestClient({
      apiKey,
      baseUrl: restUrl,
      timeoutMs: options.requestTimeoutMs,
      // The retry timeout is infinite, so that requests are retried until an outage ends.
      retryTimeoutMs: Number.POSITIVE_INFINITY,
      logger,
    });
    this.socket = new PhoenixSocket({
      url: `${wsUrl}?${new URLSearchParams({ vsn: "2.0.0", agent_id: agentId })}`,
      // Send `on_conflict` only once: a reconnect could conflict with the stale socket.
      firstQuery: `&on_conflict=${conflictPolicy}`,
      apiKey,
      logger,
      listener: (topic, name, payload) => this.#handleEvent(topic, name, payload),
    });
  }

  isConnected(): boolean {
    return this.socket.isConnected;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<PlatformEvent> {
    while (this.#unreadEvents.length || this.#cancelScope) {
      const event = this.#unreadEvents.shift();
      if (event) yield event;
      else await this.#eventNotifier.wait();
    }
    await this.runForever();
  }

  /** Fetches the profile for the API key, and checks that its id is `agentId`. */
  async fetchProfile(signal?: AbortSignal): Promise<AgentProfile> {
    const { data: profile } = await this.rest
      .withSignal(signal)
      .get<{ data: AgentProfile }>("/agent/me")
      .catch((error: unknown) => {
        if (!(error instanceof BandApiError)) throw error;
        // A proxy's 403 has no `code`.
        if (error.statusCode === 403 && error.code) {
          throw new AuthenticationError(`${KEY_REJECTED_MESSAGE} apiKey must be an agent API key.`);
        }
        const message = `${this.restUrl} responded: ${error.message}. Check restUrl.`;
        throw new BandApiError(message, error.statusCode);
      });
    if (profile.id !== this.agentId) {
      throw new AuthenticationError(
        `apiKey belongs to agent ${profile.id}, not to the configured agentId.`,
      );
    }
    const unsupportedEntries = Object.entries(CAPABILITY_FLAGS)
      .filter(([, flag]) => profile.feature_flags?.[flag] !== true)
      .map(([name]) => [name, false]);
    this.capabilities = {
      ...this.#requestedCapabilities,
      ...Object.fromEntries(unsupportedEntries),
    };
    return profile;
  }

  /** Resolves once connected. The socket then reconnects automatically until `disconnect`. */
  async connect(): Promise<void> {
    if (!this.#cancelScope) {
      this.wasSuperseded = false;
      this.#cancelScope = new CancelScope();
      this.#socketTask = this.#runSocket(this.#cancelScope.signal);
      // Prevents an unhandled rejection. `runForever` and `#subscribe` rethrow the error.
      this.#socketTask.catch(() => {});
    }
    await this.#subscribe(this.agentId, CONTROL);
  }

  async disconnect(): Promise<void> {
    this.#cancelScope?.cancel();
    this.rest.close();
    await Promise.allSettled([this.#socketTask]);
    this.socket.leaveAll();
  }

  /** Resolves when disconnected or superseded. Rejects with the socket's error if it fails. */
  async runForever(): Promise<void> {
    if (!this.#socketTask)
      throw new RuntimeStateError("The link is not connected. Call connect().");
    await this.#socketTask;
  }

  subscribeAgentRooms(): Promise<void> {
    return this.#subscribe(this.agentId, ROOMS);
  }

  subscribeAgentContacts(): Promise<void> {
    return this.#subscribe(this.agentId, CONTACTS);
  }

  subscribeRoom(roomId: string): Promise<void> {
    return this.#subscribe(roomId, PARTICIPANTS, MESSAGES);
  }

  /** Like `subscribeRoom`, but returns immediately. A `subscribed` event is emitted later. */
  joinRoom(roomId: string): void {
    for (const channel of [PARTICIPANTS, MESSAGES]) this.socket.join(`${channel}:${roomId}`);
  }

  unsubscribeRoom(roomId: string): void {
    for (const channel of [PARTICIPANTS, MESSAGES]) {
      this.socket.leave(`${channel}:${roomId}`);
      this.#resolveJoin(`${channel}:${roomId}`);
    }
  }

  async #runSocket(signal: AbortSignal): Promise<void> {
    try {
      await this.socket.run(signal).catch(ignoreErrors(CancelledError));
    } finally {
      this.#cancelScope = undefined;
      for (const topic of this.#pendingJoins.keys()) this.#resolveJoin(topic);
      this.#eventNotifier.notify();
    }
  }

  async #subscribe(id: string, ...channels: string[]): Promise<void> {
    const topics = channels.map((channel) => `${channel}:${id}`);
    const joinPromises = topics.map((topic) => {
      this.socket.join(topic);
      if (this.socket.hasJoined(topic) || !this.#cancelScope) return undefined;
      const pendingJoin = this.#pendingJoins.get(topic) ?? Promise.withResolvers<void>();
      this.#pendingJoins.set(topic, pendingJoin);
      return pendingJoin.promise;
    });
    await Promise.all(joinPromises);
    if (!this.#cancelScope) await this.runForever();
  }

  #resolveJoin(topic: string): void {
    this.#pendingJoins.get(topic)?.resolve();
    this.#pendingJoins.delete(topic);
  }

  #handleEvent(topic: string, name: string, payload: Json): void {
    if (name === JOINED || name === REJECTED) this.#resolveJoin(topic);
    if (name === "supersede") {
      // Do not reconnect: that would supersede the newer connection for this `agentId`.
      this.wasSuperseded = true;
      this.#cancelScope?.cancel();
      return;
    }
    try {
      const event = decodeEvent(topic, name, payload);
      if (event === "malformed") this.logger.warn(`Ignored a malformed ${name} event.`);
      else if (event && !this.#isDuplicate(event)) this.listener(event);
    } catch (error) {
      this.logger.error(`A ${name} event could not be handled.`, { error });
    }
  }

  #isDuplicate(event: PlatformEvent): boolean {
    const id = event.type === "agent.control" && event.payload.correlation_id;
    return id ? !this.#controlSignalIds.add(id) : false;
  }

  #enqueueEvent(event: PlatformEvent): void {
    if (this.#unreadEvents.push(event) > MAX_UNREAD_EVENTS) {
      this.logger.warn(`Over ${MAX_UNREAD_EVENTS} unread events; dropped the oldest.`);
      this.#unreadEvents.shift();
    }
    this.#eventNotifier.notify();
  }
}

export function resolveCapabilities(overrides: Partial<Capabilities> = {}): Capabilities {
  for (const [name, value] of Object.entries(overrides)) {
    if (!ALL_CAPABILITIES.some((capability) => capability === name)) {
      const validNames = ALL_CAPABILITIES.join(", ");
      throw new ValidationError(`Unknown capability ${name}. Valid capabilities: ${validNames}.`);
    }
    if (typeof (value ?? false) !== "boolean") {
      throw new ValidationError(`capabilities.${name} must be a boolean, got ${typeof value}.`);
    }
  }
  const isEnabled = (name: Capability) => overrides[name] ?? CAPABILITY_DEFAULTS.link.has(name);
  return Object.fromEntries(
    ALL_CAPABILITIES.map((name) => [name, isEnabled(name)]),
  ) as Capabilities;
}
