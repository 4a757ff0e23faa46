// Runs the ACP agent command in argv, kills it, and resumes the session in a new process.
// Prints the results as JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";

const { initialize, session } = methods.agent;
const sessionParams = { cwd: "/home/ana/shop", mcpServers: [] };

async function runWithAgent(operation) {
  const [command, ...args] = process.argv.slice(2);
  const agentProcess = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const stream = ndJsonStream(
    Writable.toWeb(agentProcess.stdin),
    Readable.toWeb(agentProcess.stdout),
  );
  const sessionUpdates = [];
  try {
    return await client({ name: "test-editor" })
      .onNotification(methods.client.session.update, ({ params: { update } }) => {
        sessionUpdates.push([update.sessionUpdate, update.content.text]);
      })
      .connectWith(stream, async (agent) => {
        const initializeResult = await agent.request(initialize, {
          protocolVersion: PROTOCOL_VERSION,
        });
        const sendPrompt = (sessionId, text) =>
          agent.request(session.prompt, { sessionId, prompt: [{ type: "text", text }] });
        return {
          initializeResult,
          updates: sessionUpdates,
          ...(await operation(agent, sendPrompt)),
        };
      });
  } finally {
    const exitPromise = once(agentProcess, "exit");
    if (agentProcess.kill("SIGKILL")) await exitPromise;
  }
}

const firstRun = await runWithAgent(async (agent, sendPrompt) => {
  const { sessionId } = await agent.request(session.new, sessionParams);
  return { sessionId, response: await sendPrompt(sessionId, "@Echo one") };
});
const secondRun = await runWithAgent(async (agent, sendPrompt) => {
  const { sessionId } = firstRun;
  const listResult = await agent.request(session.list, {});
  await agent.request(session.load, { sessionId, ...sessionParams });
  const response = await sendPrompt(sessionId, "two");
  await agent.request(session.close, { sessionId });
  return {
    listed: listResult,
    response,
    errorCode: await sendPrompt(sessionId, "three").catch((error) => error.code),
  };
});
console.log(JSON.stringify({ first: firstRun, second: secondRun }));
