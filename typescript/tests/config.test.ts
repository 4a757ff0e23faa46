import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { afterAll, expect, test } from "vitest";
import {
  BandLink,
  deriveDefaultRestUrl,
  loadAgentConfig,
  loadAgentConfigFromEnv,
  loadAgentConfigs,
  ValidationError,
} from "../src/index.js";

const directory = mkdtempSync(join(tmpdir(), "band-config-"));
afterAll(() => rmSync(directory, { recursive: true }));

function writeConfig(content: string | Buffer): string {
  const path = join(directory, "agent_config.yaml");
  writeFileSync(path, content);
  return path;
}

test("camelCase keys work, and other keys are returned in snake_case", () => {
  const path = writeConfig("bot: {agentId: 0123, apiKey: ' k ', modelName: m, __proto__: {x: y}}");
  expect(loadAgentConfig("bot", path)).toEqual({ agentId: "0123", apiKey: "k", model_name: "m" });
});

test("every agent is loaded, with the file's URL and merged defaults", () => {
  const path = writeConfig(
    "rest_url: http://127.0.0.1:1/\na: &a {agent_id: one, api_key: k}\nb: {<<: *a, agent_id: two}",
  );
  const restUrl = "http://127.0.0.1:1";
  expect(loadAgentConfigs(path)).toEqual({
    a: { agentId: "one", apiKey: "k", restUrl },
    b: { agentId: "two", apiKey: "k", restUrl },
  });
});

test("a loaded id and key use the URLs from their file", () => {
  const text = "\ufeffagent_id: a\r\napi_key: k\r\nws_url: ws://127.0.0.1:2";
  const { agentId, apiKey } = loadAgentConfig(undefined, writeConfig(Buffer.from(text, "utf16le")));
  expect(new BandLink({ agentId, apiKey }).restUrl).toBe("http://127.0.0.1:2");
});

const MANY_KEYS = Array.from({ length: 1000 }, (_, index) => `key${index}: x`).join(", ");

test("an alias bomb is not expanded", () => {
  const lines = Array.from(
    { length: 99 },
    (_, depth) => `a${depth + 1}: &a${depth + 1} [*a${depth}, *a${depth}]`,
  );
  const aliasBombYaml = ["a0: &a0 x", ...lines].join("\n");
  const path = writeConfig(`${aliasBombYaml}\nbot: {agent_id: a, api_key: k, notes: *a99}`);
  expect(loadAgentConfig("bot", path).agentId).toBe("a");
});

test.each([
  ["bot: &a {<<: *a}", /line 1: undefined alias/],
  [`a: &a {${MANY_KEYS}}\nbot: {<<: [${"*a, ".repeat(1001)}]}`, /merges too many fields/],
  ["[".repeat(5000), /32 levels/],
  ["bot:\n  agent_id: a\n  api_key:\u00a0s3cret\n", /line 3: .*no-break space/],
  ["```yaml\nbot:\n  api_key: s3cret\n```\n", /line 1: .*Remove the ```/],
  ["bot:\n\tagent_id: s3cret", /line 2: .*not tabs/],
  ["bot: {agent_id: a, api_key: s3cret}\nbot: {}", /line 2: 'bot' is already set on line 1/],
  ["other: {agent_id: a, api_key: s3cret}", /no agent named 'bot'.*Agents found: other/],
  ["bot: {agent_id: band_a_s3cret, api_key: k}", /swapped/],
  ["bot: {agent_id: a, api_key: k, base_url: s3cret}", /'base_url' is not a valid field/],
  [`bot: ${"[".repeat(40)}${"]".repeat(40)}`, /32 levels/],
  ["#".repeat(2 ** 20 + 1), /exceeds the limit/],
])("invalid file %# is rejected with the cause and without the value", (content, message) => {
  const loadConfig = () => loadAgentConfig("bot", writeConfig(content));
  expect(loadConfig).toThrow(ValidationError);
  expect(loadConfig).toThrow(message);
  expect(loadConfig).not.toThrow(/s3cret/);
});

test.each([
  [undefined, "BAND_"],
  ["MY", "MY_"],
  ["", ""],
])("the prefix %j reads %j variables", (prefix, expectedPrefix) => {
  const env = {
    [`${expectedPrefix}AGENT_ID`]: "a",
    [`${expectedPrefix}API_KEY`]: "k",
    [`${expectedPrefix}WS_URL`]: " ",
  };
  expect(loadAgentConfigFromEnv({ env, prefix })).toEqual({ agentId: "a", apiKey: "k" });
  expect(() => loadAgentConfigFromEnv({ env: {}, prefix })).toThrow(
    `${expectedPrefix}AGENT_ID is empty`,
  );
});

test("inspecting a config or a link omits the key", () => {
  const env = { BAND_AGENT_ID: "a", BAND_API_KEY: "s3cret", BAND_REST_URL: "http://127.0.0.1:1" };
  const config = loadAgentConfigFromEnv({ env });
  expect(inspect([config, new BandLink(config)], { depth: null })).not.toContain("s3cret");
});

test("the REST URL is derived from the socket's", () => {
  expect(deriveDefaultRestUrl("wss://example.test/x/api/v1/socket")).toBe("https://example.test/x");
});
