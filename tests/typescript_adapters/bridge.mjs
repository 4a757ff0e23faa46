// Runs agents for bridge.py, which documents the JSON Lines protocol.

import { createInterface } from "node:readline";
import { Agent, ValidationError } from "@band-ai/sdk";
import * as z from "zod";
import "../../typescript/tests/fail-on-warning.ts";
import { ADAPTERS } from "./adapters.mjs";

const writeMessage = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
const noop = () => {};
const logger = { debug: noop, info: noop, warn: console.error, error: console.error };
const toolCalls = [];
let agent;

function createTestTool({ name, description, parameters }) {
  const handler = (input) =>
    new Promise((resolve, reject) => {
      writeMessage({ tool: name, input, id: toolCalls.push({ resolve, reject }) - 1 });
    });
  // JSON Schema allows additional properties by default, whereas `z.object` does not.
  const strictSchema = JSON.parse(JSON.stringify(parameters), (_key, node) =>
    node?.properties ? { ...node, additionalProperties: false } : node,
  );
  return { name, description, schema: z.fromJSONSchema(strictSchema), handler };
}

const COMMANDS = {
  async start({ adapter: name, url, options, tools, capabilities, credentials }) {
    const customTools = tools.map(createTestTool);
    const adapter = await ADAPTERS[name](url, { ...options, customTools });
    const nextAgent = Agent.create({
      adapter,
      logger,
      linkOptions: { capabilities },
      ...credentials,
    });
    await agent?.stop();
    agent = nextAgent;
    await agent.start();
    return adapter.constructor.SUPPORTED_EMIT;
  },
  stop: () => agent?.stop(0),
};

for await (const line of createInterface(process.stdin)) {
  const { command, id, value, error, ...fields } = JSON.parse(line);
  if (command) {
    Promise.resolve(COMMANDS[command](fields)).then(
      (result) => writeMessage({ value: result ?? null }),
      (commandError) =>
        writeMessage({
          error: commandError.stack,
          isConfigError: commandError instanceof ValidationError,
        }),
    );
  } else if (error) {
    toolCalls[id].reject(Object.assign(new Error(error.message), { name: error.name }));
  } else {
    toolCalls[id].resolve(value);
  }
}
process.exit();
