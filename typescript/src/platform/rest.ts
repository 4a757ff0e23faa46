/** The platform's REST API. */

import { CancelScope, Semaphore, sleep } from "../concurrency.js";
import { checkLocalKey } from "../config/connection.js";
import { resolveUrls } from "../config/urls.js";
import { TransportError, UnknownOutcomeError } from "../errors.js";
import type { PageMetadata } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import { VERSION } from "../generated/version.js";
import { type Logger, NoopLogger } from "../logger.js";
import { generateBackoffDelays } from "../protocol/backoff.js";
import { holdSecret } from "../protocol/held-secrets.js";
import { type Json, parseJson, toJson } from "../protocol/json.js";
import { Connections, type HttpRequest, type HttpResponse } from "./connections.js";
import { Outage } from "./outage.js";
import { redactRequest } from "./request-redaction.js";
import { createResponseError } from "./responses.js";

export const USER_AGENT = `band-sdk-typescript/${VERSION}`;
export const PAGE_SIZE = 100;
export const REQUEST_TIMEOUT_MS = 15_000;
export const TRANSFER_TIMEOUT_MS = 600_000;
const RETRY_TIMEOUT_MS = 10_000;
const MAX_CONCURRENT_PAGES = 8;

export type Cursor = string | undefined;
export type Query = Record<string, string | number | boolean | null | undefined>;

export interface Page<Row> {
  data: Row[];
  metadata?: PageMetadata;
  meta?: PageMetadata;
}

export interface RestOptions {
  apiKey: string;
  baseUrl?: string;
  timeoutMs?: number;
  /** The total retry timeout for a request that is safe to repeat. */
  retryTimeoutMs?: number;
  logger?: Logger;
}

export interface RequestOptions extends Pick<RestOptions, "timeoutMs" | "retryTimeoutMs"> {
  query?: Query;
  body?: string;
  headers?: Record<string, string>;
  /** The request is idempotent, so it is retried even if the platform may have processed it. */
  repeatable?: boolean;
}

/** The state that a client shares with the clients derived from it. */
class SharedState {
  cancelScope = new CancelScope();
  retryProxyErrors = false;
  readonly connections: Connections;
  readonly outage: Outage;

  constructor(baseUrl: string, logger: Logger) {
    this.connections = new Connections(baseUrl);
    this.outage = new Outage(`The platform at ${baseUrl}`, logger);
  }
}

/**
 * Calls the Agent API (`/agent/...`) or, with a user's key, the Human API (`/me/...`).
 *
 * A request that was never sent, or that is `repeatable`, is retried for `retryTimeoutMs`.
 * Any other request with no response throws `UnknownOutcomeError`.
 */
export class RestClient {
  readonly baseUrl: string;
  readonly logger: Logger;
  readonly #options: RestOptions;
  readonly #sharedState: SharedState;
  readonly #derivedSignals?: AbortSignal[];

  constructor(options: RestOptions, parentOptions?: { from: RestClient; signal: AbortSignal }) {
    this.#options = options;
    if (parentOptions) {
      ({ baseUrl: this.baseUrl, logger: this.logger } = parentOptions.from);
      this.#sharedState = parentOptions.from.#sharedState;
      this.#derivedSignals = [...parentOptions.from.#signals, parentOptions.signal];
    } else {
      holdSecret(options.apiKey);
      this.baseUrl = resolveUrls({ restUrl: options.baseUrl }).restUrl;
      checkLocalKey(options.apiKey, this.baseUrl);
      this.logger = options.logger ?? new NoopLogger();
      this.#sharedState = new SharedState(this.baseUrl, this.logger);
    }
  }

  get outage(): Outage {
    return this.#sharedState.outage;
  }

  /** Whether a non-JSON 403 or 404 indicates an outage. If false, `baseUrl` may be invalid. */
  get retryProxyErrors(): boolean {
    return this.#sharedState.retryProxyErrors;
  }

  set retryProxyErrors(value: boolean) {
    this.#sharedState.retryProxyErrors = value;
  }

  get #signals(): AbortSignal[] {
    return this.#derivedSignals ?? [this.#sharedState.cancelScope.signal];
  }

  /** Whether `text` contains this client's API key. */
  containsApiKey(text: string): boolean {
    return text.includes(this.#options.apiKey);
  }

  /** Returns a client that shares the connections and cancels its requests when `signal` aborts. */
  withSignal(signal: AbortSignal | undefined): RestClient {
    return signal ? new RestClient(this.#options, { from: this, signal }) : this;
  }

  /** Cancels every request in progress. A later request opens a new connection. */
  close(): void {
    this.#sharedState.cancelScope.cancel();
    this.#sharedState.cancelScope = new CancelScope();
    this.#sharedState.connections.close();
  }

  /** Returns the complete response body, with `data` and `metadata`. */
  get<Body = Json>(path: string, query?: Query): Promise<Body> {
    return this.#sendRequest("GET", path, { query, repeatable: true }, readJson<Body>);
  }

  /** Sends a write request. Returns the response's `data`, or undefined for HTTP 204. */
  async write<Data = Json>(
    method: string,
    path: string,
    json?: object,
    options: RequestOptions = {},
  ): Promise<Data> {
    const body = json ? toJson(json) : options.body;
    return (await this.#sendRequest(method, path, { ...options, body }, readJson<{ data: Data }>))
      .data;
  }

  post<Data = Json>(path: string, json?: object, options?: RequestOptions): Promise<Data> {
    return this.write("POST", path, json, options);
  }

  download(path: string): Promise<Buffer> {
    const options = { repeatable: true, timeoutMs: TRANSFER_TIMEOUT_MS };
    return this.#sendRequest("GET", path, options, ({ body }) => body);
  }

  /** Yields `[cursor, rows]` for each page of a cursor-paginated list. */
  async *iteratePages<Row = Json>(
    path: string,
    startCursor?: Cursor,
    query?: Query,
  ): AsyncGenerator<[Cursor, Row[]]> {
    let cursor = startCursor;
    do {
      const page = await this.get<Page<Row>>(path, { cursor, limit: PAGE_SIZE, ...query });
      yield [cursor, page.data];
      cursor = (page.metadata ?? page.meta)?.next_cursor ?? undefined;
    } while (cursor);
  }

  /** Returns all rows of a list paginated by number. Page 1 provides `total_pages`. */
  async listAll<Row extends { id: string }>(path: string): Promise<Row[]> {
    const semaphore = new Semaphore(MAX_CONCURRENT_PAGES);
    const fetchPage = (page: number) =>
      semaphore.run(() => this.get<Page<Row>>(path, { page, page_size: PAGE_SIZE }));
    const firstPage = await fetchPage(1);
    const remainingPageCount = (firstPage.metadata?.total_pages || 1) - 1;
    const remainingPages = await Promise.all(
      Array.from({ length: remainingPageCount }, (_, index) => fetchPage(index + 2)),
    );
    const rows = [firstPage, ...remainingPages].flatMap((page) => page.data);
    return [...new Map(rows.map((row) => [row.id, row])).values()];
  }

  async #sendRequest<Body>(
    method: string,
    path: string,
    options: RequestOptions,
    readBody: (response: HttpResponse) => Body,
  ): Promise<Body> {
    const request = this.#buildRequest(method, path, options);
    const abortSignals = this.#signals;
    const retryTimeoutMs =
      options.retryTimeoutMs ?? this.#options.retryTimeoutMs ?? RETRY_TIMEOUT_MS;
    const retryDeadline = performance.now() + retryTimeoutMs;
    for (const backoffDelays = generateBackoffDelays(); ;) {
      try {
        const response = await this.#sharedState.connections.sendRequest(request, abortSignals);
        if (response.status >= 300) throw this.#createError(response, path);
        const responseBody = readBody(response);
        this.outage.end();
        return responseBody;
      } catch (error) {
        if (!(error instanceof TransportError)) throw error;
        this.outage.begin(error.message);
        const errorOptions = { retryAfterMs: error.retryAfterMs, cause: error };
        if (error instanceof UnknownOutcomeError && !options.repeatable) {
          throw new UnknownOutcomeError(texts.OUTCOME_NOT_KNOWN, errorOptions);
        }
        const delayMs = backoffDelays.next().value + error.retryAfterMs;
        if (performance.now() + delayMs > retryDeadline) {
          throw new TransportError(`${this.outage.lastError}.`, errorOptions);
        }
        await sleep(delayMs, ...abortSignals);
      }
    }
  }

  #createError(response: HttpResponse, path: string): Error {
    const { status, headers } = response;
    const isJson = headers["content-type"]?.includes("json");
    if ((status === 403 || status === 404) && !isJson && this.retryProxyErrors) {
      return new TransportError(`a proxy returned HTTP ${status} with a non-JSON body`);
    }
    const error = createResponseError(response, path);
    if (!(error instanceof TransportError)) this.outage.end();
    return error;
  }

  #buildRequest(method: string, path: string, options: RequestOptions): HttpRequest {
    const queryEntries = Object.entries(options.query ?? {}).filter(([, value]) => value != null);
    const query = queryEntries.length
      ? `?${new URLSearchParams(queryEntries as [string, string][])}`
      : "";
    const allHeaders = {
      "x-api-key": this.#options.apiKey,
      "user-agent": USER_AGENT,
      "content-type": "application/json",
      ...options.headers,
    };
    const { target, headers, body } = redactRequest(path + query, allHeaders, options.body);
    return {
      method,
      url: `${this.baseUrl}/api/v1${target}`,
      headers,
      body,
      timeoutMs: options.timeoutMs ?? this.#options.timeoutMs ?? REQUEST_TIMEOUT_MS,
    };
  }
}

function readJson<Body>({ status, body }: HttpResponse): Body {
  const responseBody = status === 204 ? {} : parseJson(body.toString());
  // A proxy may respond 200 with its own HTML page.
  if (!responseBody) {
    throw new UnknownOutcomeError(`expected a JSON body in the HTTP ${status} response`);
  }
  return responseBody as Body;
}
