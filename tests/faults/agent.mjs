// The TypeScript agent under test. See agent.py, its Python equivalent, for the script format.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, ProviderUnavailableError, SimpleAdapter } from "@band-ai/sdk";
import "../../typescript/tests/fail-on-warning.ts";

class ScriptedAdapter extends SimpleAdapter {
  async onMessage(message, tools, history) {
    const [label, script = ""] = message.text.split(/: (.*)/s);
    console.log(`turn ${message.id}`);

    const sendReply = (text) => tools.sendMessage(`${label} ${text}`, [message.senderId]);
    const buildJobs = (count, args) =>
      Array.from(
        { length: count },
        (_, index) => `job${index}: ${args.join(" ").replaceAll(",", ";")}`,
      );
    const steps = {
      say: sendReply,
      try: (text) => Promise.allSettled([sendReply(text)]),
      think: () => tools.sendEvent(label, "thought"),
      look: () => tools.lookupPeers(),
      model() {
        if (existsSync("provider-down"))
          throw new ProviderUnavailableError("The model provider is unavailable.");
      },
      raise() {
        throw new Error("scripted");
      },
      die: () => process.kill(process.pid, "SIGKILL"),
      sleep: (seconds) => sleep(seconds * 1000),
      freeze(seconds) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
      },
      async spin() {
        for (;;) await tools.executeToolCall("band_no_reply", {});
      },
      recall: () => sendReply(history.raw.at(-1)?.content.split(" ").at(-1) ?? "nothing"),
      async ask(peer, count, ...args) {
        for (const jobText of buildJobs(count, args))
          await sendReply(await tools.ask(peer, jobText));
      },
      async hand(peer, count, ...args) {
        for (const jobText of buildJobs(count, args)) await tools.sendMessage(jobText, [peer]);
      },
      relay: (nextPeer, ...remainingPeers) =>
        tools.sendMessage(`${label}: relay ${remainingPeers.join(" ")} ${nextPeer}`, [nextPeer]),
      // A reply from a worker agent contains no script steps.
      "": () => tools.sendMessage(`got ${label}`, ["you"]),
    };

    for (const step of script.split("; ")) {
      const [name, ...args] = step.split(" ");
      await steps[name](...args);
    }
  }

  async onIdle(roomId) {
    console.log(`idle ${roomId}`);
    return true;
  }
}

function renameKeys(object, rename) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));
}

const toCamelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const toSnakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const discardLog = () => {};

const { env } = process;
const settings = renameKeys(JSON.parse(env.FAULTS_SETTINGS), toCamelCase);
const { shutdownSeconds = 30, ...sessionConfig } = settings;
const agent = Agent.create({
  adapter: new ScriptedAdapter(),
  agentId: env.BAND_AGENT_ID,
  apiKey: env.BAND_API_KEY,
  wsUrl: env.BAND_WS_URL,
  restUrl: env.BAND_REST_URL,
  sessionConfig,
  shutdownTimeoutMs: shutdownSeconds * 1000,
  logger: { debug: discardLog, info: discardLog, warn: console.error, error: console.error },
});
process.on("SIGUSR2", () => {
  globalThis.gc();
  globalThis.gc(); // Run GC twice: memory usage includes freed buffers until the second collection.
  const { heapUsed, external } = process.memoryUsage();
  const status = { ...renameKeys(agent.status, toSnakeCase), memory: heapUsed + external };
  console.log("status", JSON.stringify(status));
});
await agent.run();
