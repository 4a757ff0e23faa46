/** Validates an agent's credentials and URLs before any request is sent. */

import { inspect } from "node:util";
import { ValidationError } from "../errors.js";
import { LOCAL_KEY_PREFIX } from "../generated/limits.js";
import * as texts from "../generated/texts.js";
import { isHosted, isUnset, resolveUrls } from "./urls.js";

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

const KEY_PREFIXES = ["band_a_", "band_u_", "thnv_a_", LOCAL_KEY_PREFIX];
const PLACEHOLDER_PATTERNS = [
  /^(band_[a-z]+_)?(<.*>|your[-_ ].*|x{3,}(-x+)*)$/i,
  /^(\$\{.*\}|\$[a-z_]+|\{\{.*\}\})$/i,
  /(\.\.\.|…)$/,
  /^((change|replace)[-_ ]?me|todo)$/i,
];
const SWAPPED_HINT = "Are the id and the key swapped?";

/** An agent's credentials and optional platform URLs. Either URL is derived from the other. */
export interface AgentCredentials {
  agentId: string;
  apiKey: string;
  wsUrl?: string;
  restUrl?: string;
}

// A caller may forward only the loaded id and key, so their URLs are cached here.
const loadedUrls = new Map<string, Pick<AgentCredentials, "restUrl" | "wsUrl">>();

/**
 * Validates the credentials and resolves the platform's URLs. The order of precedence is:
 * `credentials`, the URLs that they were loaded with, the environment, the hosted service.
 */
export function resolveConnection(
  credentials: Partial<AgentCredentials>,
): Required<AgentCredentials> {
  const agentId = cleanAgentId(credentials.agentId, "agentId");
  const apiKey = cleanApiKey(credentials.apiKey, "apiKey", agentId);
  const hasUrl = !isUnset(credentials.restUrl) || !isUnset(credentials.wsUrl);
  const platformUrls = resolveUrls(hasUrl ? credentials : loadedUrls.get(`${agentId} ${apiKey}`));
  checkLocalKey(apiKey, platformUrls.restUrl, platformUrls.wsUrl);
  return { agentId, apiKey, ...platformUrls };
}

/** Rejects a local platform's `apiKey` if any of `urls` is the hosted service's. */
export function checkLocalKey(apiKey: string, ...urls: string[]): void {
  if (apiKey.trim().startsWith(LOCAL_KEY_PREFIX) && urls.some(isHosted)) {
    throw new ValidationError(
      "apiKey is from a local platform, so it is not sent to the hosted service. " +
        "Set restUrl or BAND_REST_URL to the address that `band dev` printed.",
    );
  }
}

/** Caches the URLs of `config`, and redacts its `apiKey` in `console.log` output. */
export function registerLoadedConfig<Config extends AgentCredentials>(config: Config): Config {
  const { agentId, apiKey, restUrl, wsUrl } = config;
  loadedUrls.set(`${agentId} ${apiKey}`, { restUrl, wsUrl });
  const getRedactedConfig = () => ({ ...config, apiKey: texts.REDACTED });
  return Object.defineProperty(config, inspect.custom, { value: getRedactedConfig });
}

/** Validates and trims `agentId`. Errors refer to it as `name` and omit its value. */
export function cleanAgentId(agentId: unknown, name: string): string {
  const text = cleanCredential(agentId, name);
  if (KEY_PREFIXES.some((prefix) => text.startsWith(prefix))) {
    throw new ValidationError(`${name} contains an API key. ${SWAPPED_HINT}`);
  }
  return text;
}

/** Validates and trims `apiKey`. Errors refer to it as `name` and omit its value. */
export function cleanApiKey(apiKey: unknown, name: string, agentId: string): string {
  const text = cleanCredential(apiKey, name);
  if (UUID.test(text) && (text === agentId || !UUID.test(agentId))) {
    throw new ValidationError(`${name} contains an agent id. ${SWAPPED_HINT}`);
  }
  return text;
}

function cleanCredential(value: unknown, name: string): string {
  const createError = (reason: string) => new ValidationError(`${name} ${reason}`);
  if (isUnset(value)) throw createError("is empty. Use the value issued at agent registration.");
  if (typeof value !== "string") throw createError(`must be a string, not ${typeof value}.`);
  const text = value.trim();
  if (PLACEHOLDER_PATTERNS.some((pattern) => pattern.test(text))) {
    throw createError("is a placeholder. Replace it with the value issued at agent registration.");
  }
  if (/[^!-~]/.test(text)) {
    throw createError(
      "contains a space, a line break or a non-ASCII character (such as a curly quote), " +
        "so it cannot be sent in a request. Remove that character.",
    );
  }
  return text;
}
