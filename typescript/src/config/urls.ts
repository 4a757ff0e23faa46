/** Validates the platform's REST and WebSocket URLs, and derives either one from the other. */

import { ValidationError } from "../errors.js";
import { HOSTED_REST_URL } from "../generated/limits.js";

const API_PATH = "/api/v1";
const SOCKET_PATH = `${API_PATH}/socket/websocket`;

export interface PlatformUrls {
  restUrl: string;
  wsUrl: string;
}

/**
 * Returns the REST and socket URLs from `explicitUrls`, else the environment, else the hosted
 * service. Both come from one source, so that an agent never connects to two platforms by accident.
 */
export function resolveUrls(explicitUrls: Partial<PlatformUrls> = {}): PlatformUrls {
  const { BAND_REST_URL, BAND_WS_URL } = process.env;
  const { restUrl, wsUrl } =
    cleanUrls(explicitUrls.restUrl, "restUrl", explicitUrls.wsUrl, "wsUrl") ??
    cleanUrls(BAND_REST_URL, "BAND_REST_URL", BAND_WS_URL, "BAND_WS_URL") ??
    {};
  if (wsUrl) return { restUrl: restUrl ?? deriveDefaultRestUrl(wsUrl), wsUrl };
  const baseUrl = restUrl ?? HOSTED_REST_URL;
  return { restUrl: baseUrl, wsUrl: baseUrl.replace(/^http/, "ws") + SOCKET_PATH };
}

/** Validates the URLs that are set, if any. Errors refer to them as `restName` and `wsName`. */
export function cleanUrls(
  restUrl: string | undefined,
  restName: string,
  wsUrl: string | undefined,
  wsName: string,
): Partial<PlatformUrls> | undefined {
  if (isUnset(restUrl) && isUnset(wsUrl)) return undefined;
  return {
    ...(isUnset(restUrl) ? {} : { restUrl: cleanRestUrl(String(restUrl), restName) }),
    ...(isUnset(wsUrl) ? {} : { wsUrl: cleanWsUrl(String(wsUrl), wsName) }),
  };
}

/** Derives the REST URL from `wsUrl`. */
export function deriveDefaultRestUrl(wsUrl: string): string {
  const { origin, pathname } = new URL(cleanWsUrl(wsUrl, "wsUrl"));
  const basePath = pathname.slice(0, Math.max(pathname.lastIndexOf(SOCKET_PATH), 0));
  return origin.replace(/^ws/, "http") + basePath;
}

/** Whether the setting `value` is absent or contains only whitespace. */
export function isUnset(value: unknown): boolean {
  return value == null || !String(value).trim();
}

export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Whether the host of `url` is that of the hosted service. */
export function isHosted(url: string): boolean {
  return new URL(url).hostname.replace(/\.+$/, "") === new URL(HOSTED_REST_URL).hostname;
}

function cleanRestUrl(url: string, name: string): string {
  const { origin, path } = parseUrl(url, name, "http");
  return origin + removeSuffix(path, API_PATH);
}

function cleanWsUrl(url: string, name: string): string {
  const { origin, path } = parseUrl(url, name, "ws");
  if (!path || path.endsWith(API_PATH)) return origin + removeSuffix(path, API_PATH) + SOCKET_PATH;
  return `${origin}${removeSuffix(path, "/websocket")}/websocket`;
}

function removeSuffix(text: string, suffix: string): string {
  return text.endsWith(suffix) ? text.slice(0, -suffix.length) : text;
}

function parseUrl(
  url: string,
  name: string,
  expectedScheme: string,
): { origin: string; path: string } {
  // Errors omit `url`: it may contain a password, or be an API key in the wrong field.
  const createError = (reason: string) => new ValidationError(`${name} ${reason}`);
  const text = url.trim();
  if (/\s/.test(text)) throw createError("must not contain a space or a line break.");
  const actualScheme = /^(http|ws)s?:/i.exec(text)?.[1]?.toLowerCase();
  if (actualScheme !== expectedScheme) {
    const errorHint = actualScheme ? " Are the REST and socket URLs swapped?" : "";
    throw createError(`must start with ${expectedScheme}:// or ${expectedScheme}s://.${errorHint}`);
  }
  if (!/^\w+:\/\/[^/:?#]/.test(text))
    throw createError(`has no host. Example: ${expectedScheme}://127.0.0.1:4000.`);
  if (!URL.canParse(text)) throw createError("has an invalid host or port.");
  const { origin, pathname, username, password, search, hash } = new URL(text);
  if (username || password || search || hash) {
    throw createError(
      "must not contain a username, a password, a query or a fragment. Pass the key as apiKey.",
    );
  }
  return { origin, path: pathname.replace(/\/+$/, "") };
}
