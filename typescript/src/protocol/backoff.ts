/** Retry delays: exponential backoff and `Retry-After` header parsing. */

const FIRST_DELAY_MS = 200;
// This maximum delay ensures a retry within five seconds of the end of an outage.
export const MAX_DELAY_MS = 3000;
const MAX_RETRY_AFTER_MS = 3_600_000;

export type Headers = Record<string, string | string[] | undefined>;

/** Yields exponential delays, with jitter so that agents do not all reconnect at once. */
export function* generateBackoffDelays(): Generator<number, never> {
  for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(delayMs * 2, MAX_DELAY_MS)) {
    yield (delayMs * (1 + Math.random())) / 2;
  }
}

/** Returns the retry delay in milliseconds from the rate-limit `headers`, if there is one. */
export function parseRetryAfterMs(headers: Headers, now: number): number | undefined {
  const parseNumber = (name: string) => Number(headers[name] || Number.NaN);
  const delayMs = [
    parseNumber("retry-after-ms"),
    parseNumber("retry-after") * 1000,
    Date.parse(String(headers["retry-after"])) - now,
    parseNumber("x-ratelimit-reset") * 1000 - now,
  ].find(Number.isFinite);
  return delayMs && Math.min(Math.max(delayMs, 0), MAX_RETRY_AFTER_MS);
}
