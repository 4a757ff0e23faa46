/** Loads an agent's credentials and URLs from environment variables. */

import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import {
  type AgentCredentials,
  cleanAgentId,
  cleanApiKey,
  registerLoadedConfig,
} from "./connection.js";
import { cleanUrls } from "./urls.js";

export interface LoadAgentConfigFromEnvOptions {
  env?: Record<string, string | undefined>;
  /** The variable prefix, `BAND_` by default. A missing trailing `_` is added. May be empty. */
  prefix?: string;
}

/** Reads `BAND_AGENT_ID`, `BAND_API_KEY` and, if set, `BAND_REST_URL` and `BAND_WS_URL`. */
export function loadAgentConfigFromEnv({
  env = process.env,
  prefix = "BAND_",
}: LoadAgentConfigFromEnvOptions = {}): AgentCredentials {
  const normalizedPrefix = !prefix || prefix.endsWith("_") ? prefix : `${prefix}_`;
  const readVariable = (name: string) =>
    [env[normalizedPrefix + name], normalizedPrefix + name] as const;
  const agentId = cleanAgentId(...readVariable("AGENT_ID"));
  const apiKey = cleanApiKey(...readVariable("API_KEY"), agentId);
  return registerLoadedConfig({
    agentId,
    apiKey,
    ...cleanUrls(...readVariable("REST_URL"), ...readVariable("WS_URL")),
  });
}

/** Whether the module with this `import.meta.url` is the process's entry point. */
export function isDirectExecution(moduleUrl: string): boolean {
  try {
    // Node resolves an entry path that has no extension.
    const entry = createRequire(moduleUrl).resolve(process.argv[1] ?? "");
    return realpathSync(entry) === realpathSync(fileURLToPath(moduleUrl));
  } catch {
    return false;
  }
}
