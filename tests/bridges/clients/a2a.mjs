// Calls the A2A agent at the URL in argv, with a current client and a 0.3 client.
// Prints the results as JSON.
import { randomUUID } from "node:crypto";
import { SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { LegacyJsonRpcTransport } from "@a2a-js/sdk/compat/v0_3/client";

const url = process.argv[2];

function buildRequest(text, contextId, configuration) {
  const message = { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }], contextId };
  return SendMessageRequest.fromJSON({ message, configuration });
}

async function runScenario(client) {
  const completedTask = await client.sendMessage(buildRequest("one", undefined, {}));
  const streamEvents = [];
  for await (const event of client.sendMessageStream(
    buildRequest("two", completedTask.contextId),
  )) {
    streamEvents.push(StreamResponse.toJSON(event));
  }
  const fetchedTask = await client.getTask({ id: completedTask.id });
  const pendingTask = await client.sendMessage(
    buildRequest("wait", undefined, { returnImmediately: true }),
  );
  const cancelledTask = await client.cancelTask({ id: pendingTask.id });
  return {
    sent: Task.toJSON(completedTask),
    streamed: streamEvents,
    fetched: Task.toJSON(fetchedTask),
    cancelled: Task.toJSON(cancelledTask),
  };
}

const currentResults = await runScenario(await new ClientFactory().createFromUrl(`${url}/`));
const legacyResults = await runScenario(new LegacyJsonRpcTransport({ endpoint: url }));
console.log(JSON.stringify({ current: currentResults, legacy: legacyResults }));
