/** A Phoenix socket that reconnects and rejoins its topics automatically. */

import WebSocket from "ws";
import { awaitUnlessAborted, CancelScope, sleep, startTimer } from "../concurrency.js";
import { checkLocalKey } from "../config/connection.js";
import {
  AgentAlreadyRunningError,
  AuthenticationError,
  BandApiError,
  TransportError,
} from "../errors.js";
import type { Logger } from "../logger.js";
import { generateBackoffDelays, MAX_DELAY_MS } from "../protocol/backoff.js";
import { decodeFrame, type Frame } from "../protocol/frames.js";
import { isObject, type Json } from "../protocol/json.js";
import { type HttpResponse, readResponse } from "./connections.js";
import { Outage } from "./outage.js";
import { createProxyAgent } from "./proxy.js";
import { createResponseError, KEY_REJECTED_MESSAGE } from "./responses.js";
import { USER_AGENT } from "./rest.js";

// A dead connection is detected at the second heartbeat after its last frame: within 16 seconds.
const HEARTBEAT_MS = 8000;
const OPEN_TIMEOUT_MS = 10_000;
const REJOIN_MS = 500;
// The frame size limit exceeds the size of the largest message with every character escaped.
const MAX_FRAME_BYTES = 8 * 1024 * 1024;

// Synthetic events that are passed to the listener when a topic's state changes.
export const JOINED = "phx_joined";
export const REJECTED = "phx_refused";
export const LOST = "phx_lost";

export interface SocketOptions {
  url: string;
  /** Query parameters that are added to the URL until the first successful connection. */
  firstQuery: string;
  apiKey: string;
  logger: Logger;
  /** The listener is called for each frame, in arrival order. */
  listener(topic: string, event: string, payload: Json): void;
}

export class PhoenixSocket {
  readonly outage: Outage;
  readonly #options: SocketOptions;
  readonly #joinRefs = new Map<string, string>();
  readonly #joinedTopics = new Set<string>();
  #connection?: WebSocket;
  #lastRef = 0;
  #hasReceivedFrame = false;
  #hasConnected = false;

  constructor(options: SocketOptions) {
    checkLocalKey(options.apiKey, options.url);
    this.#options = options;
    this.outage = new Outage("The platform's socket", options.logger);
  }

  get isConnected(): boolean {
    return this.#connection !== undefined;
  }

  hasJoined(topic: string): boolean {
    return this.#joinedTopics.has(topic);
  }

  /** Joins `topic`, and rejoins it after each loss, until `leave` or an unauthorized reply. */
  join(topic: string): void {
    if (!this.#joinRefs.has(topic)) this.#sendJoin(topic);
  }

  leave(topic: string): void {
    const joinRef = this.#joinRefs.get(topic);
    this.#joinedTopics.delete(topic);
    this.#joinRefs.delete(topic);
    if (joinRef) this.#sendFrame([joinRef, this.#allocateRef(), topic, "phx_leave", {}]);
  }

  leaveAll(): void {
    for (const topic of this.#joinRefs.keys()) this.leave(topic);
  }

  /** Stays connected until `signal` aborts. Throws only errors that are not retryable. */
  async run(signal: AbortSignal): Promise<never> {
    for (let backoffDelays = generateBackoffDelays(); ;) {
      const startedAt = performance.now();
      const error = await this.#runConnection(signal).catch((reason: unknown) => reason);
      if (!(error instanceof TransportError)) throw error;
      this.outage.begin(error.message);
      if (performance.now() - startedAt > MAX_DELAY_MS) backoffDelays = generateBackoffDelays();
      await sleep(backoffDelays.next().value + error.retryAfterMs, signal);
    }
  }

  async #runConnection(signal: AbortSignal): Promise<never> {
    const { url, firstQuery, apiKey } = this.#options;
    const agent = createProxyAgent(url);
    const connection = new WebSocket(this.#hasConnected ? url : url + firstQuery, {
      agent,
      headers: { "x-api-key": apiKey, "user-agent": USER_AGENT },
      perMessageDeflate: false,
      maxPayload: MAX_FRAME_BYTES,
    });
    const heartbeatScope = new CancelScope();
    const { promise, reject } = Promise.withResolvers<never>();
    const handleError = (error: NodeJS.ErrnoException) =>
      reject(new TransportError(error.message || `${error.code}`));
    // The `handshakeTimeout` of `ws` does not cover the time that a proxy takes to open a tunnel.
    const openTimer = startTimer(OPEN_TIMEOUT_MS, () =>
      handleError(new Error("the handshake timed out")),
    );

    connection.on("error", handleError);
    connection.on("close", (code) => reject(new TransportError(`closed with code ${code}`)));
    connection.on("unexpected-response", (_, response) => {
      readResponse(response).then(
        (httpResponse) => reject(this.#createUpgradeError(httpResponse)),
        handleError,
      );
    });
    connection.on("open", () => {
      clearTimeout(openTimer);
      this.#connection = connection;
      this.#hasConnected = true;
      for (const topic of this.#joinRefs.keys()) this.#sendJoin(topic);
      this.#sendHeartbeats(heartbeatScope.signal).catch(reject);
    });
    connection.on("message", (frameData) => {
      if (!signal.aborted && this.#connection === connection) this.#readFrame(String(frameData));
    });
    try {
      return await awaitUnlessAborted(promise, signal);
    } finally {
      this.#connection = undefined;
      clearTimeout(openTimer);
      heartbeatScope.cancel();
      for (const topic of this.#joinedTopics) this.#markTopicLost(topic);
      // Send a close frame, but do not wait for the reply: the peer may be unresponsive.
      connection.close(1000);
      connection.terminate();
      agent?.destroy();
    }
  }

  #createUpgradeError(response: HttpResponse): Error {
    if (response.status === 401 || response.status === 403)
      return new AuthenticationError(KEY_REJECTED_MESSAGE);
    if (response.status === 409) {
      return new AgentAlreadyRunningError(
        "Another process is connected as this agent. Stop it, or use another `agentId`.",
      );
    }
    const error = createResponseError(response, "");
    if (!(error instanceof BandApiError)) return error;
    // If a previous connection succeeded, this is a transient proxy error.
    if (this.#hasConnected) return new TransportError(error.message);
    const message = `The WebSocket upgrade was rejected: ${error.message}. Check wsUrl.`;
    return new BandApiError(message, error.statusCode);
  }

  #readFrame(text: string): void {
    this.#hasReceivedFrame = true;
    this.outage.end();
    const frame = decodeFrame(text);
    if (!frame) this.#options.logger.warn("Ignored a malformed frame from the platform.");
    else if (this.#joinRefs.has(frame[2])) this.#handleFrame(frame);
  }

  #handleFrame([joinRef, ref, topic, event, payload]: Frame): void {
    const currentJoinRef = this.#joinRefs.get(topic);
    if (event === "phx_reply") {
      if (ref === currentJoinRef) this.#handleJoinReply(topic, payload);
    } else if (event !== "phx_error" && event !== "phx_close") {
      this.#options.listener(topic, event, payload);
    } else if (joinRef === currentJoinRef || joinRef === null) {
      this.#markTopicLost(topic);
      this.#scheduleRejoin(topic);
    }
  }

  #handleJoinReply(topic: string, { status, response }: Json): void {
    if (status === "ok") {
      this.#joinedTopics.add(topic);
      this.#options.listener(topic, JOINED, {});
    } else if (isObject(response) && response.reason === "unauthorized") {
      this.#joinRefs.delete(topic);
      this.#options.listener(topic, REJECTED, {});
    } else {
      this.#scheduleRejoin(topic);
    }
  }

  async #sendHeartbeats(signal: AbortSignal): Promise<never> {
    for (;;) {
      this.#hasReceivedFrame = false;
      this.#sendFrame([null, this.#allocateRef(), "phoenix", "heartbeat", {}]);
      const pendingJoins = [...this.#joinRefs].filter(([topic]) => !this.#joinedTopics.has(topic));
      await sleep(HEARTBEAT_MS, signal);
      // If a handler blocked the event loop, the heartbeat reply may be buffered.
      if (!this.#hasReceivedFrame) await sleep(REJOIN_MS, signal);
      if (!this.#hasReceivedFrame) {
        const timeoutSeconds = (HEARTBEAT_MS + REJOIN_MS) / 1000;
        throw new TransportError(`WebSocket heartbeat timed out after ${timeoutSeconds} s`);
      }
      for (const [topic, joinRef] of pendingJoins) this.#rejoinTopic(topic, joinRef);
    }
  }

  #markTopicLost(topic: string): void {
    if (this.#joinedTopics.delete(topic)) this.#options.listener(topic, LOST, {});
  }

  #scheduleRejoin(topic: string): void {
    const failedRef = this.#joinRefs.get(topic);
    if (failedRef) setTimeout(() => this.#rejoinTopic(topic, failedRef), REJOIN_MS).unref();
  }

  #rejoinTopic(topic: string, failedRef: string): void {
    if (this.#joinRefs.get(topic) === failedRef && !this.#joinedTopics.has(topic))
      this.#sendJoin(topic);
  }

  #sendJoin(topic: string): void {
    const joinRef = this.#allocateRef();
    this.#joinRefs.set(topic, joinRef);
    this.#sendFrame([joinRef, joinRef, topic, "phx_join", {}]);
  }

  #sendFrame(frame: Frame): void {
    this.#connection?.send(JSON.stringify(frame));
  }

  #allocateRef(): string {
    this.#lastRef += 1;
    return String(this.#lastRef);
  }
}
