/** A pool of keep-alive HTTP connections to one origin. */

import http from "node:http";
import https from "node:https";
import { awaitUnlessAborted, Semaphore, startTimer } from "../concurrency.js";
import { TransportError, UnknownOutcomeError } from "../errors.js";
import type { Headers } from "../protocol/backoff.js";
import { createProxyAgent } from "./proxy.js";

const MAX_CONNECTIONS = 64;
// Servers and proxies commonly drop a connection that has been idle for a minute.
export const KEEP_ALIVE_MS = 55_000;

const POOL_OPTIONS = { keepAlive: true, timeout: KEEP_ALIVE_MS };

export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
}

export interface HttpResponse {
  status: number;
  statusText: string;
  headers: Headers;
  body: Buffer;
}

export function readResponse(response: http.IncomingMessage): Promise<HttpResponse> {
  const { statusCode: status = 0, statusMessage: statusText = "", headers } = response;
  const bodyChunks: Buffer[] = [];
  return new Promise((resolve, reject) => {
    response.on("data", (chunk: Buffer) => bodyChunks.push(chunk));
    response.on("end", () =>
      resolve({ status, statusText, headers, body: Buffer.concat(bodyChunks) }),
    );
    response.on("error", reject);
  });
}

/** A connection pool that uses `node:http`, which loads 20 times faster than `fetch`. */
export class Connections {
  readonly #semaphore = new Semaphore(MAX_CONNECTIONS);
  readonly #client: typeof http | typeof https;
  #agent?: http.Agent;

  constructor(private readonly origin: string) {
    this.#client = origin.startsWith("https:") ? https : http;
  }

  /** Sends `request` and reads the response body. `timeoutMs` excludes the wait for the pool. */
  async sendRequest(request: HttpRequest, signals: readonly AbortSignal[]): Promise<HttpResponse> {
    this.#agent ??=
      createProxyAgent(this.origin, POOL_OPTIONS) ?? new this.#client.Agent(POOL_OPTIONS);
    return this.#semaphore.run(() => this.#sendRequest(request, signals), ...signals);
  }

  close(): void {
    this.#agent?.destroy();
  }

  async #sendRequest(request: HttpRequest, signals: readonly AbortSignal[]): Promise<HttpResponse> {
    const { method, url, headers, body, timeoutMs } = request;
    const { promise, resolve, reject } = Promise.withResolvers<HttpResponse>();
    const clientRequest = this.#client.request(url, { method, headers, agent: this.#agent });
    let isConnected = false;

    const handleError = (error: NodeJS.ErrnoException) => {
      const reason = error.code ?? error.message;
      const transportError = isConnected
        ? new UnknownOutcomeError(`no HTTP response received (${reason})`)
        : new TransportError(error.message || reason);
      reject(transportError);
    };
    const timeoutTimer = startTimer(timeoutMs, () => handleError(new Error("timed out")));
    clientRequest.on("socket", (socket) => {
      isConnected = clientRequest.reusedSocket;
      if (isConnected) return;
      socket.once("encrypted" in socket ? "secureConnect" : "connect", () => {
        isConnected = true;
      });
    });
    clientRequest.on("response", (response) => readResponse(response).then(resolve, handleError));
    clientRequest.on("error", handleError);
    clientRequest.end(body);
    try {
      return await awaitUnlessAborted(promise, ...signals);
    } catch (error) {
      clientRequest.destroy();
      throw error;
    } finally {
      clearTimeout(timeoutTimer);
    }
  }
}
