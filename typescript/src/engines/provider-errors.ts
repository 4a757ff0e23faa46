/** Maps model provider errors to `TurnError` instances. */

import { ProviderUnavailableError, TurnError } from "../errors.js";
import * as texts from "../generated/texts.js";
import type { Logger } from "../logger.js";
import { type Headers as HeaderValues, parseRetryAfterMs } from "../protocol/backoff.js";
import { redact } from "../protocol/redaction.js";

// Key, billing and model name errors need a manual fix, so the retry delay is long.
const SETUP_RETRY_MS = 60_000;
const RATE_LIMIT_RETRY_MS = 5000;
const MAX_CAUSE_DEPTH = 20;

// These errors have no common status or code across providers, so match the message.
const TOO_LONG_PATTERN =
  /prompt is too long|context[ _](length|window|size|limit)|input token count|maximum model length/i;
const NO_CREDIT_PATTERN =
  /insufficient_quota|credit balance|credits are depleted|check your billing/i;
const BAD_KEY_PATTERN = /API_KEY_INVALID/;
// Matched by name, because the libraries that define these errors are optional.
const NO_RESPONSE_PATTERN =
  /APIConnection|APICallError|TimeoutError|fetch failed|TypeError terminated/;
// Google's APIs return the retry delay in the response body.
const RETRY_DELAY_PATTERN = /"retryDelay": ?"(\d+\.?\d*)s"/;

const OUTAGE_BY_CODE = {
  unreachable: [texts.PROVIDER_UNREACHABLE, 0],
  overloaded: [texts.PROVIDER_DOWN, 0],
  rate_limited: [texts.PROVIDER_RATE_LIMITED, RATE_LIMIT_RETRY_MS],
  bad_key: [texts.PROVIDER_BAD_KEY, SETUP_RETRY_MS],
  out_of_credit: [texts.PROVIDER_OUT_OF_CREDIT, SETUP_RETRY_MS],
  unknown_model: [texts.PROVIDER_UNKNOWN_MODEL, SETUP_RETRY_MS],
} as const;
const FAILURE_TEXT_BY_CODE = {
  context_too_long: texts.PROVIDER_CONTEXT_TOO_LONG,
  bad_request: texts.PROVIDER_BAD_REQUEST,
};

/** Optional fields of the errors that provider SDKs and frameworks throw. */
interface SdkError extends Error {
  status?: unknown;
  statusCode?: unknown;
  code?: unknown;
  headers?: Headers | HeaderValues;
  responseHeaders?: HeaderValues;
  responseBody?: unknown;
  lastError?: unknown;
}

/**
 * Returns the error to throw for a failed model call, or `error` if it is not a provider error.
 * The provider's message is kept in `cause` for logging. The room receives a fixed text.
 */
export function mapModelError(provider: string, error: unknown): unknown {
  if (error instanceof TurnError) return error;
  const causeChain = getCauses(error);
  const errorText = causeChain.map(getErrorText).join(" ");
  // Use the innermost status, since a wrapper error may have a synthetic one.
  const httpError = causeChain.findLast(getStatus);
  if (!httpError && !NO_RESPONSE_PATTERN.test(errorText)) return error;

  const code = classifyError(httpError && getStatus(httpError), errorText);
  const options = { provider, code, cause: error };
  if (code === "context_too_long" || code === "bad_request") {
    return new TurnError(FAILURE_TEXT_BY_CODE[code], options);
  }
  const [text, defaultDelayMs] = OUTAGE_BY_CODE[code];
  const requestedDelayMs =
    httpError && defaultDelayMs !== SETUP_RETRY_MS ? getRetryDelayMs(httpError) : undefined;
  return new ProviderUnavailableError(text, {
    ...options,
    retryAfterMs: requestedDelayMs ?? defaultDelayMs,
  });
}

export function logCause(error: unknown, logger: Logger | undefined): void {
  if (!(error instanceof TurnError && error.cause)) return;
  logger?.warn(`${error.provider} failed (${error.code}): ${redact(String(error.cause))}`);
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof TurnError && error.code === code;
}

function getCauses(error: unknown): SdkError[] {
  const causes: SdkError[] = [];
  let cause = error;
  while (cause instanceof Error && causes.length < MAX_CAUSE_DEPTH) {
    causes.push(cause);
    cause = (cause as SdkError).lastError ?? cause.cause;
  }
  return causes;
}

function getErrorText(error: SdkError): string {
  return [error.constructor.name, error.name, error.message, error.code, error.responseBody].join(
    " ",
  );
}

function getStatus(error: SdkError): number | undefined {
  const status = error.status ?? error.statusCode;
  if (status === 200) return 500; // The response failed mid-stream.
  return typeof status === "number" && status >= 400 && status < 600 ? status : undefined;
}

function getRetryDelayMs(error: SdkError): number | undefined {
  const delaySeconds = RETRY_DELAY_PATTERN.exec(getErrorText(error))?.[1];
  const rawHeaders = error.headers ?? error.responseHeaders;
  const headers = rawHeaders instanceof Headers ? Object.fromEntries(rawHeaders) : rawHeaders;
  return parseRetryAfterMs({ "retry-after": delaySeconds, ...headers }, Date.now());
}

function classifyError(status: number | undefined, errorText: string) {
  if (!status) return "unreachable";
  // A 429 is transient unless a single request exceeds the rate limit.
  const isTooLong =
    status === 429 ? errorText.includes("Request too large") : TOO_LONG_PATTERN.test(errorText);
  if (status === 413 || isTooLong) return "context_too_long";
  if (status === 402 || NO_CREDIT_PATTERN.test(errorText)) return "out_of_credit";
  if (status === 401 || status === 403 || BAD_KEY_PATTERN.test(errorText)) return "bad_key";
  if ([408, 409, 499].includes(status) || status >= 500) return "overloaded";
  if (status === 404) return "unknown_model";
  return status === 429 ? "rate_limited" : "bad_request";
}
