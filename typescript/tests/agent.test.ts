import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  Agent,
  type AgentCreateOptions,
  BandLink,
  deliverNotice,
  GenericAdapter,
  type GenericAdapterInput,
  relayReply,
  SimpleAdapter,
  TurnInterruptedError,
  ValidationError,
} from "../src/index.js";
import type { LabAgentOptions } from "../src/testing/index.js";
import { lab, useLab } from "./lab.js";

useLab();

/** Starts an agent, in a new room, that replies with the JSON result of `inspectInput`. */
async function startJsonAgent(
  inspectInput: (input: GenericAdapterInput) => unknown,
  options?: LabAgentOptions,
) {
  const adapter = new GenericAdapter(async (input) => {
    await input.tools.sendMessage(JSON.stringify(await inspectInput(input)), [
      input.message.senderId,
    ]);
  });
  const agent = await lab.agent(adapter, options);
  const room = await lab.room(agent);
  return { agent, room, ask: async (text = "hi") => JSON.parse(await room.ask(text)) };
}

test("a provider key from the environment is redacted", async () => {
  const apiKey = crypto.randomUUID();
  vi.stubEnv("MISTRAL_API_KEY", apiKey).stubEnv("OLLAMA_API_KEY", "anything");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { ask } = await startJsonAgent(() => `${apiKey} or anything`);
  expect(await ask()).toBe("[redacted] or anything");
});

test("every turn receives history, and cached history equals uncached history", async () => {
  const inspectInput = async ({ history, tools }: GenericAdapterInput) => {
    await tools.sendEvent("thinking", "thought");
    const itemSummaries = history.raw.map(({ role, message_type, is_own }) => [
      role,
      message_type,
      is_own,
    ]);
    return [itemSummaries, history.raw[0]?.text, history.raw[2]?.content.replace(/ .*/, "")];
  };
  const cachedAgent = await startJsonAgent(inspectInput);
  const uncachedAgent = await startJsonAgent(inspectInput, {
    sessionConfig: { enableContextCache: false },
  });
  for (const text of ["one", "two"])
    await Promise.all([cachedAgent.ask(text), uncachedAgent.ask(text)]);

  const cachedResult = await cachedAgent.ask();
  expect(cachedResult[0]).toHaveLength(6);
  expect(cachedResult[1]).toBe("one");
  expect(cachedResult).toEqual(await uncachedAgent.ask());
});

test("history is truncated to the newest messages", async () => {
  const { ask } = await startJsonAgent(
    ({ history }) =>
      history.raw.map((historyItem) => (historyItem.is_own ? "own" : historyItem.text)),
    {
      sessionConfig: { maxContextMessages: 2 },
    },
  );
  for (const text of ["a", "b", "c"]) await ask(text);
  expect(await ask()).toEqual(["c", "own"]);
});

test("a disabled capability removes its methods and tools", async () => {
  const { ask } = await startJsonAgent(
    async ({ tools }) => ({
      availableMethods: [
        "lookupPeers",
        "listContacts",
        "listMemories",
        "listTasks",
        "readRoomFile",
      ].filter((name) => name in tools),
      toolError: await tools.executeToolCall("band_list_contacts", {}),
    }),
    { linkOptions: { capabilities: { contacts: false, tasks: true } } },
  );
  expect(await ask()).toMatchObject({
    availableMethods: ["lookupPeers", "listMemories", "listTasks"],
    toolError: { ok: false, errorType: "ToolNotFoundError", toolName: "band_list_contacts" },
  });
});

test("methods return camelCase keys, and tool calls return the wire format", async () => {
  const { ask } = await startJsonAgent(async ({ tools }) => ({
    method: (await tools.lookupPeers?.(1, 7))?.metadata,
    call: await tools.executeToolCall("band_lookup_peers", { page_size: 7 }),
    invalid: await tools.executeToolCall("band_send_message", { content: "x" }),
    keys: Object.keys((await tools.getParticipants())[0] ?? {}),
  }));
  expect(await ask()).toMatchObject({
    method: { page: 1, pageSize: 7, totalPages: expect.any(Number) },
    call: { metadata: { page_size: 7 } },
    invalid: {
      errorType: "ToolArgumentsValidationError",
      details: { validationErrors: ["mentions: is required"] },
    },
    keys: ["id", "name", "type", "handle"],
  });
});

test("a notice does not count as a reply, and relayReply sends only the first reply", async () => {
  const relayResults: boolean[] = [];
  const adapter = new GenericAdapter(async ({ message, tools }) => {
    await deliverNotice(tools, "On it", [message.senderId]);
    for (const text of [" ", "first", "second"]) {
      relayResults.push(await relayReply(tools, text, [{ id: message.senderId }]));
    }
  });
  const room = await lab.room(await lab.agent(adapter));
  expect(await room.ask("hi")).toBe("first");
  expect(relayResults).toEqual([false, true, false]);
});

test("an interrupt aborts the signal, and later sends are rejected", async () => {
  let lateSendResult: Promise<unknown> | undefined;
  const adapter = new GenericAdapter(async ({ message, tools, signal }) => {
    await tools.sendEvent("started", "thought");
    await once(signal, "abort");
    lateSendResult = tools.sendMessage("too late", [message.senderId]).catch((error) => error);
    await new Promise(() => {});
  });
  const agent = await lab.agent(adapter);
  const room = await lab.room(agent);
  await room.say("hi");
  await room.until((lines) => lines.length === 2);
  await lab.user.interrupt(agent.link.agentId);

  expect((await room.quiet()).map((line) => line.text)).toEqual(["hi", "started"]);
  expect(await lateSendResult).toBeInstanceOf(TurnInterruptedError);
});

test("an agent can be stopped and started again, and its hooks run in order", async () => {
  const hookCalls: string[] = [];
  class RecordingAdapter extends SimpleAdapter<number> {
    async onMessage(
      ...[message, tools, historyLength]: Parameters<SimpleAdapter<number>["onMessage"]>
    ) {
      await tools.sendMessage(`${this.agentName} saw ${historyLength}`, [message.senderId]);
    }
    override async onCleanup() {
      hookCalls.push("room");
    }
    override async onRuntimeStop() {
      hookCalls.push("adapter");
    }
  }
  const adapter = new RecordingAdapter({
    historyConverter: { convert: (rawHistory) => rawHistory.length },
  });
  const agent = await lab.agent(adapter, { identity: { name: "Ada" } });
  const room = await lab.room(agent);
  expect(agent.start()).toBe(agent.start());
  expect(await room.ask("one")).toBe("Ada saw 0");
  expect(agent.status).toMatchObject({ connection: "connected", rooms: 1, lastError: null });

  expect(await agent.stop()).toBe(true);
  expect(hookCalls).toEqual(["room", "adapter"]);
  expect([agent.isRunning, agent.status.connection]).toEqual([false, "stopped"]);
  expect(await agent.withLifecycle(() => room.ask("two"))).toBe("Ada saw 2");
});

test("roomFilter excludes rooms that do not match", async () => {
  const { agent, ask } = await startJsonAgent(() => "here", { roomFilter: (room) => !room.title });
  await lab.user.createRoom("Titled", [agent.link.agentId]);
  const newRoom = await lab.room(agent);
  expect([await ask(), await newRoom.ask("hi")]).toEqual(["here", '"here"']);
  expect(agent.status.rooms).toBe(2);
});

test("a link with no listener is iterated until it is disconnected", async () => {
  const credentials = await lab.register("Listener");
  const link = new BandLink(credentials);
  const room = await lab.room(credentials);
  await link.connect();
  await link.subscribeRoom(room.id);
  const id = await room.say("hi");

  const messageIds: string[] = [];
  for await (const event of link) {
    if (event.type !== "message_created") continue;
    messageIds.push(event.payload.id);
    await link.disconnect();
  }
  expect(messageIds).toEqual([id]);
});

test.each<[Partial<AgentCreateOptions>, RegExp]>([
  [{ apiKey: " " }, /apiKey is empty/],
  [{ sessionConfig: { maxContextMessages: 101 } }, /maxContextMessages must be a whole number/],
  [{ sessionConfig: { workingKeepAliveSeconds: 5 } }, /must be below 5/],
  [{ sessionConfig: { maxCycle: 1 } as never }, /maxCycle is not one of/],
  [{ linkOptions: { capabilities: { task: true } as never } }, /Unknown capability task\./],
  [{ contactConfig: { strategy: "callback" } }, /needs onEvent/],
  [{ adapter: GenericAdapter as never }, /an instance/],
])("create rejects %j", (options, message) => {
  const config = { agentId: "id", apiKey: "key", restUrl: "http://127.0.0.1:1" };
  const createAgent = () =>
    Agent.create({ adapter: new GenericAdapter(() => {}), config, ...options });
  expect(createAgent).toThrow(ValidationError);
  expect(createAgent).toThrow(message);
});
