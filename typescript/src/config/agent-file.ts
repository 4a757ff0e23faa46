/** Loads agents' credentials and URLs from `agent_config.yaml`. */

import { homedir } from "node:os";
import { ValidationError } from "../errors.js";
import {
  type AgentCredentials,
  cleanAgentId,
  cleanApiKey,
  registerLoadedConfig,
} from "./connection.js";
import { cleanUrls, type PlatformUrls } from "./urls.js";
import { type Field, getFields, readYaml } from "./yaml-file.js";

const DEFAULT_PATH = "./agent_config.yaml";
const CREDENTIAL_FIELDS = ["agent_id", "api_key"];
const URL_FIELDS = ["rest_url", "ws_url"];
const RESERVED_FIELDS = [
  ...CREDENTIAL_FIELDS,
  ...URL_FIELDS,
  "__proto__",
  "constructor",
  "prototype",
];
const URL_LOOKALIKE = /^(band_?)?(rest|ws|base|api|socket|websocket)?[-_ ]?ur[li]$/i;
const LAYOUT_HINT = "Write `agent_id: ...` and `api_key: ...`, each with a space after the colon";

/** Credentials, with the section's other fields under their names in snake_case. */
export type AgentConfigResult = AgentCredentials & Record<string, unknown>;

/** Loads the section `agentKey`, or the top level of a single-agent file. */
export function loadAgentConfig(agentKey?: string, configPath = DEFAULT_PATH): AgentConfigResult {
  return loadEntry(readRoot(configPath), agentKey, configPath);
}

/** Loads every agent in the file, keyed by section name. */
export function loadAgentConfigs(configPath = DEFAULT_PATH): Record<string, AgentConfigResult> {
  const rootField = readRoot(configPath);
  return Object.fromEntries(
    listAgentNames(rootField).map((name) => [name, loadEntry(rootField, name, configPath)]),
  );
}

function readRoot(path: string): Field {
  const layoutHint = `${LAYOUT_HINT}, indented under the agent's name.`;
  const expandedPath = path.replace(/^~(?=[/\\])/, homedir);
  const rootField = readYaml(expandedPath, `Pass configPath, or create it. ${layoutHint}`);
  if (getFields(rootField).size) return rootField;
  throw new ValidationError(`${rootField.location}: the file defines no agents. ${layoutHint}`);
}

function loadEntry(
  rootField: Field,
  agentKey: string | undefined,
  path: string,
): AgentConfigResult {
  try {
    const sectionField = findSection(rootField, agentKey, path);
    const agentLabel = agentKey === undefined ? "the agent" : `'${agentKey}'`;
    const agentId = cleanAgentId(...getCredential(sectionField, "agent_id", agentLabel));
    const apiKey = cleanApiKey(...getCredential(sectionField, "api_key", agentLabel), agentId);
    const extraFields = [...getFields(sectionField)]
      .map(([name, field]) => [toSnakeCase(name), field.value] as const)
      .filter(([name]) => !RESERVED_FIELDS.includes(name));
    const platformUrls = getUrls(sectionField) ?? getUrls(rootField);
    return registerLoadedConfig({
      ...Object.fromEntries(extraFields),
      agentId,
      apiKey,
      ...platformUrls,
    });
  } catch (error) {
    if (!(error instanceof ValidationError)) throw error;
    const agentList = listAgentNames(rootField).join(", ") || "none";
    throw new ValidationError(`${error.message} Agents found: ${agentList}.`);
  }
}

function toSnakeCase(name: string): string {
  return name.replace(/(?<=[a-z0-9])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Returns the field with the snake_case `name`, or with its camelCase equivalent. */
function getField(sectionField: Field, name: string): Field | undefined {
  const camelCase = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return getFields(sectionField).get(name) ?? getFields(sectionField).get(camelCase);
}

function isAgent(field: Field): boolean {
  return CREDENTIAL_FIELDS.some((name) => getField(field, name));
}

function listAgentNames(rootField: Field): string[] {
  return [...getFields(rootField)].filter(([, field]) => isAgent(field)).map(([name]) => name);
}

function findSection(rootField: Field, agentKey: string | undefined, path: string): Field {
  const sectionField = agentKey === undefined ? undefined : getFields(rootField).get(agentKey);
  if (sectionField && getFields(sectionField).size) return sectionField;
  if (sectionField) {
    throw new ValidationError(
      `${sectionField.location}: '${agentKey}' has no fields. ${LAYOUT_HINT}, indented under it.`,
    );
  }
  // If the file has named agents, top-level credentials would match any misspelt `agentKey`.
  if (isAgent(rootField) && (agentKey === undefined || !listAgentNames(rootField).length))
    return rootField;
  throw new ValidationError(
    agentKey === undefined
      ? `${path} has no agent at its top level. Pass an agent's name.`
      : `${path} has no agent named '${agentKey}'. Add it, or use another name.`,
  );
}

function getCredential(sectionField: Field, name: string, agentLabel: string): LabelledValue {
  const field = getField(sectionField, name);
  if (field) return getLabelledValue(field, `${name} of ${agentLabel}`);
  throw new ValidationError(
    `${sectionField.location}: ${agentLabel} has no ${name}. ` +
      `Add \`${name}: ...\` (case-sensitive).`,
  );
}

function getUrls(sectionField: Field): Partial<PlatformUrls> | undefined {
  const [restField, wsField] = URL_FIELDS.map((name) => getField(sectionField, name));
  // Reject a misspelt URL field: ignoring it would send the API key to the hosted service.
  for (const [name, field] of restField || wsField ? [] : getFields(sectionField)) {
    if (URL_LOOKALIKE.test(name) && typeof field.value === "string" && field.value) {
      throw new ValidationError(
        `${field.location}: '${name}' is not a valid field. ` +
          "The REST URL field is called rest_url, and the WebSocket URL field ws_url.",
      );
    }
  }
  return cleanUrls(
    ...getLabelledValue(restField, "rest_url"),
    ...getLabelledValue(wsField, "ws_url"),
  );
}

/** A field's value, and its label for error messages. */
type LabelledValue = [text: string | undefined, label: string];

function getLabelledValue(field: Field | undefined, name: string): LabelledValue {
  if (!field) return [undefined, name];
  const errorLabel = `${field.location}: ${name}`;
  if (typeof field.value === "string") return [field.value, errorLabel];
  throw new ValidationError(`${errorLabel} must be a scalar, not a list or a mapping.`);
}
