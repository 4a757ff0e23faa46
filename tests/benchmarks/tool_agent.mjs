// Executes the tool calls that stub_agent.py sends: the TypeScript equivalent of tool_agent.py.

import { connect } from "node:net";
import { createInterface } from "node:readline";
import { Agent, GenericAdapter, loadAgentConfigFromEnv } from "@band-ai/sdk";

function getCpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function callTool(tools, { name, arguments: input, copies }) {
  // `repeat` returns a lazy string, and `trimStart` flattens it before the timer starts.
  if (copies) input.content = input.content.repeat(copies).trimStart();
  const startCpuMs = getCpuMs();
  const value = await tools.executeToolCall(name, input);
  return { cpu: getCpuMs() - startCpuMs, ok: value?.ok !== false, value };
}

let lastTurnEndMs = 0;

const adapter = new GenericAdapter(async ({ message, tools }) => {
  const arrivalReport = {
    cpu: getCpuMs() - lastTurnEndMs,
    ok: true,
    value: message.content.length,
  };
  const socket = connect(Number(process.env.CONTROL_PORT), "127.0.0.1");
  const sendReport = (fields) => socket.write(`${JSON.stringify(fields)}\n`);
  sendReport(arrivalReport);
  for await (const command of createInterface(socket))
    sendReport(await callTool(tools, JSON.parse(command)));
  await tools.executeToolCall("band_no_reply");
  lastTurnEndMs = getCpuMs();
});

const linkOptions = { capabilities: { files: true, tasks: true } };
const agent = Agent.create({ adapter, linkOptions, config: loadAgentConfigFromEnv() });
console.log("starting");
await agent.run();
