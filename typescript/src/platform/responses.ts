/** Converts the platform's HTTP error responses to SDK errors. */

import {
  AuthenticationError,
  BandApiError,
  type BandSdkError,
  RoomExecutionStoppedError,
  TransportError,
  UnknownOutcomeError,
} from "../errors.js";
import * as texts from "../generated/texts.js";
import { parseRetryAfterMs } from "../protocol/backoff.js";
import { isObject, type Json, parseJson } from "../protocol/json.js";
import { truncateMiddle } from "../protocol/truncation.js";
import type { HttpResponse } from "./connections.js";

export const KEY_REJECTED_MESSAGE =
  "The platform rejected the API key. Check apiKey and agentId, and the platform's URL.";

/** Returns the error's fields from a nested or flat body, or `{}` if the body is not JSON. */
function parseErrorBody(response: HttpResponse): Json {
  const body = parseJson(response.body.toString());
  if (!isObject(body)) return {};
  if (isObject(body.error)) return body.error;
  return typeof body.error === "string" ? { ...body, code: body.error } : {};
}

export function createResponseError(response: HttpResponse, path: string): BandSdkError {
  const { status } = response;
  const body = parseErrorBody(response);
  const bodyRetryAfterMs = parseRetryAfterMs(
    { "retry-after": String(body.retry_after) },
    Date.now(),
  );
  const retryOptions = {
    retryAfterMs: parseRetryAfterMs(response.headers, Date.now()) ?? bodyRetryAfterMs,
  };
  if (status === 408 || status === 429) return new TransportError(`HTTP ${status}`, retryOptions);
  if (status >= 500) return new UnknownOutcomeError(`HTTP ${status}`, retryOptions);
  if (status === 401) return new AuthenticationError(KEY_REJECTED_MESSAGE);

  let message = String(body.message || response.statusText);
  const roomId = /\/chats\/([^/]+)/.exec(path)?.[1];
  if (status === 403 && roomId && /execution is stopped/i.test(message)) {
    return new RoomExecutionStoppedError(roomId);
  }
  const errorDetails = isObject(body.details) ? body.details : {};
  for (const [field, fieldErrors] of Object.entries(errorDetails)) {
    const errorText = [fieldErrors].flat().join(", ");
    if (!message.includes(errorText)) message += `; ${field}: ${errorText}`;
  }
  const text = texts.platformRejected({ message: truncateMiddle(message, 1000), status });
  const code = typeof body.code === "string" ? body.code : undefined;
  return new BandApiError(text, status, code, errorDetails);
}
