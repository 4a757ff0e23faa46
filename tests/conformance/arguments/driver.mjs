// The TypeScript SDK's driver: one JSON request per line in, one JSON response per line out.
// It is copied into the directory of a fresh package build, and runs there.

import { createInterface } from "node:readline";
import * as sdk from "@band-ai/sdk";
import * as limits from "./typescript/dist/generated/limits.js";
import * as texts from "./typescript/dist/generated/texts.js";

function filterExports(module, pattern) {
  return Object.fromEntries(Object.entries(module).filter(([name]) => pattern.test(name)));
}

function describeExports() {
  return {
    version: sdk.VERSION,
    server: sdk.MCP_SERVER_NAME,
    prefix: sdk.MCP_TOOL_PREFIX,
    flags: sdk.CAPABILITY_FLAGS,
    defaults: sdk.CAPABILITY_DEFAULTS,
    sets: filterExports(sdk, /_NAMES$/),
    limits,
    texts: filterExports(texts, /^[A-Z]/),
    tools: Object.entries(sdk.TOOL_MODELS).map(([name, { description, ...schema }]) => {
      const { category, capability, effect, writes, roomScoped } = sdk.TOOLS[name];
      const traits = [category, capability, effect, writes, roomScoped];
      return { name, description, input_schema: { type: "object", ...schema }, traits };
    }),
  };
}

function parseRequest(request) {
  try {
    return { value: sdk.parseArguments(sdk.TOOLS[request.tool], request.arguments) };
  } catch (error) {
    if (error instanceof sdk.ToolArgumentsError) return { error: error.message };
    throw error;
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const response = request.tool ? parseRequest(request) : describeExports();
  console.log(
    JSON.stringify(response, (_, item) => (item instanceof Set ? [...item].sort() : item)),
  );
}
