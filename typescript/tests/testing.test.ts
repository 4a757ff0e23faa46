import { expect, test } from "vitest";
import { agentFailure, relayReply } from "../src/index.js";
import { FakeAgentTools, Lab } from "../src/testing/index.js";

test("FakeAgentTools records a handler's calls", async () => {
  const tools = new FakeAgentTools({ answers: { helper: "42" } });
  expect(await tools.sendMessage("hi")).toEqual({ id: "msg-0", status: "sent" });
  expect(await tools.sendEvent("hm", "thought")).toEqual({ id: "evt-0", status: "sent" });
  expect(await tools.executeToolCall("search", { q: 1 })).toEqual({ status: "ok" });
  expect(await tools.ask("helper", "why?")).toBe("42");
  expect((await tools.listContacts?.())?.data).toEqual([]);
  expect([await tools.getParticipants(), tools.getToolSchemas("openai")]).toEqual([[], []]);
  await tools.addParticipant("Ana");
  await tools.removeParticipant("Bo");

  expect(tools).toMatchObject({
    messagesSent: [{ content: "hi" }],
    eventsSent: [{ content: "hm", messageType: "thought" }],
    participantsAdded: [{ name: "Ana", role: "member" }],
    participantsRemoved: ["Bo"],
    toolCalls: [{ toolName: "search", arguments: { q: 1 } }, { toolName: "band_list_contacts" }],
  });
});

test("FakeAgentTools computes the same turn verdict as AgentTools", async () => {
  const tools = new FakeAgentTools();
  await tools.sendNotice("On it");
  expect(tools.turn.verdict()).toBe("missing_reply");
  await tools.sendFailure(agentFailure("mine", "It broke."));
  expect(tools.turn.verdict()).toBe("complete");
  await tools.executeToolCall("band_no_reply", {});
  expect(await relayReply(tools, "late", ["ana"])).toBe(false);
});

test("methods named in failOn throw", async () => {
  const tools = new FakeAgentTools({
    failOn: ["sendMessage", "getMemory"],
    errorFactory: (method) => new Error(`no ${method}`),
  });
  await expect(tools.sendMessage("hi")).rejects.toThrow("no sendMessage");
  await expect(tools.getMemory?.("id")).rejects.toThrow("no getMemory");
  expect(tools.messagesSent).toEqual([]);
});

test("Lab.start rejects with the install command if the executable is missing", async () => {
  await expect(Lab.start({ command: "band-is-not-installed" })).rejects.toThrow(/pip install/);
});
