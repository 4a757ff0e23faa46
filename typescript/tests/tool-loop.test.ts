import { trace } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import {
  defineTool,
  ProviderUnavailableError,
  ToolCallingAdapter,
  type ToolCallingModelRequest,
  type ToolCallingResponse,
  type ToolLoopOptions,
  toolCall,
} from "../src/index.js";
import { lab, useLab } from "./lab.js";

useLab();

const addTool = defineTool({
  name: "add",
  schema: z.object({ a: z.number(), b: z.number() }),
  handler: ({ a, b }) => ({ sum: a + b }),
});

const createCallResponse = (name: string, input?: unknown) => ({
  toolCalls: [toolCall(name, input)],
});

/** Starts an agent whose model returns the responses in order, then repeats the last. */
async function createScriptedModel(
  scriptedResponses: (ToolCallingResponse | Error)[],
  options?: ToolLoopOptions,
) {
  const requests: ToolCallingModelRequest[] = [];
  const complete = async (request: ToolCallingModelRequest) => {
    const response =
      scriptedResponses[Math.min(requests.push(request), scriptedResponses.length) - 1] ?? {};
    if (response instanceof Error) throw response;
    return response;
  };
  const model = { name: "scripted", complete };
  const room = await lab.room(await lab.agent(new ToolCallingAdapter({ model, ...options })));
  const getEvents = async () => (await room.quiet()).filter((line) => line.kind !== "text");
  return { room, requests, getEvents };
}

test("a tool's result is sent to the model, and the final text to the sender", async () => {
  const scriptedResponses = [createCallResponse("add", '{"a": 1, "b": 2}'), { text: "3" }];
  const { room, requests, getEvents } = await createScriptedModel(scriptedResponses, {
    customTools: [addTool],
  });

  expect(await room.ask("1 + 2?")).toBe("3");
  expect(requests[1]?.toolRounds?.[0]?.toolResults).toMatchObject([{ output: '{"sum":3}' }]);
  expect(requests[1]?.messages.at(-1)?.content).toMatch(/^\[.+\]: 1 \+ 2\?$/);
  expect(await getEvents()).toEqual([]);

  await room.ask("again");
  expect(requests[2]?.toolRounds).toEqual([]);
  expect(requests[2]?.messages.at(-2)).toEqual({ role: "assistant", content: "3" });
});

test.each<[ToolLoopOptions, number]>([
  [{}, 13],
  [{ includeMemoryTools: true }, 18],
  [{ includeCategories: ["chat"], excludeTools: ["band_no_reply"], customTools: [addTool] }, 8],
])("options %# determine the tool count", async (options, expectedCount) => {
  const { room, requests } = await createScriptedModel([{ text: "ok" }], options);
  await room.ask("hi");
  expect(requests[0]?.tools).toHaveLength(expectedCount);
});

test("calls and usage are reported when enabled, and error text is omitted", async () => {
  const handler = () => Promise.reject(new RangeError("hunter2"));
  const usage = { inputTokens: 5, outputTokens: 1 };
  const { room, getEvents } = await createScriptedModel(
    [
      { ...createCallResponse("fail"), usage },
      { text: "no", usage },
    ],
    {
      customTools: [{ name: "fail", schema: z.object({}), handler }],
      enableExecutionReporting: true,
    },
  );
  await room.say("go");

  const [call, result, usageEvent] = await getEvents();
  expect([call?.kind, result?.kind]).toEqual(["tool_call", "tool_result"]);
  expect(result?.text).toContain("RangeError");
  expect(result?.text).not.toContain("hunter2");
  expect(usageEvent?.metadata).toMatchObject({
    band_usage: { input_tokens: 10, output_tokens: 2 },
  });
});

test("unbounded tool calls fail after eight rounds", async () => {
  const { room, requests, getEvents } = await createScriptedModel([
    createCallResponse("band_get_participants"),
  ]);
  await room.say("go");
  expect((await getEvents()).map((line) => line.text)).toEqual([
    expect.stringContaining("8 rounds"),
  ]);
  expect(requests).toHaveLength(8);
});

test("band_no_reply requires one model call", async () => {
  const { room, requests } = await createScriptedModel([createCallResponse("band_no_reply")]);
  await room.say("thanks");
  const [line, ...remainingLines] = await room.quiet();
  expect([Object.values(line?.delivery ?? {}), remainingLines]).toEqual([["processed"], []]);
  expect(requests).toHaveLength(1);
});

test("a truncated call is not run, and the model receives a correction", async () => {
  const truncatedResponse = { ...createCallResponse("add"), ending: "length" } as const;
  const { room, requests } = await createScriptedModel([truncatedResponse, { text: "short" }], {
    customTools: [addTool],
  });
  expect(await room.ask("go")).toBe("short");
  expect(requests[1]?.toolRounds).toEqual([]);
  expect(requests[1]?.messages.at(-1)?.content).toContain("length limit");
});

test("a context overflow halves the context and retries", async () => {
  const { room, requests } = await createScriptedModel([
    { ending: "context_too_long" },
    { text: "fits" },
  ]);
  expect(await room.ask("x".repeat(20_000))).toBe("fits");
  expect(requests[1]?.messages.at(-1)?.content.length).toBeLessThan(11_000);
});

test("a provider's outage is reported once and retried", async () => {
  const outageError = new ProviderUnavailableError("Down.");
  const { room, getEvents } = await createScriptedModel([
    outageError,
    outageError,
    { text: "back" },
  ]);
  expect(await room.ask("go")).toBe("back");
  expect(await getEvents()).toHaveLength(1);
});

test("a rejected message is excluded from later requests", async () => {
  const { room, requests } = await createScriptedModel([{ ending: "refusal" }, { text: "ok" }]);
  await room.say("forbidden");
  await room.ask("fine");
  expect(JSON.stringify(requests[1]?.messages)).not.toContain("forbidden");
});

test("turns, model calls and tool calls create spans when tracing is configured", async () => {
  const spanExporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(spanExporter)];
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
  onTestFinished(() => trace.disable());
  const scriptedResponses = [createCallResponse("add", { a: 1, b: 2 }), { text: "3" }];
  await (await createScriptedModel(scriptedResponses, { customTools: [addTool] })).room.ask("go");

  const spanNames = spanExporter.getFinishedSpans().map((span) => span.name);
  expect(spanNames).toEqual(["chat scripted", "execute_tool add", "chat scripted", "band.turn"]);
});

test("spans contain no error text and no secret", async () => {
  const spanExporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(spanExporter)];
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
  onTestFinished(() => trace.disable());
  const secret = `sk-${"a1B2".repeat(10)}`;
  const { room } = await createScriptedModel([
    createCallResponse(secret, {}),
    new RangeError("sensitive error text"),
  ]);
  await room.say("go");
  await room.quiet();

  const spans = spanExporter.getFinishedSpans();
  const serializedSpans = JSON.stringify(
    spans.map((span) => [span.name, span.attributes, span.status, span.events]),
  );
  expect(spans.map((span) => span.status.message)).toContain("RangeError");
  expect(serializedSpans).not.toContain("sensitive error text");
  expect(serializedSpans).not.toContain(secret);
});

test.each<[ToolLoopOptions, RegExp]>([
  [{ customTools: [addTool, addTool] }, /Another custom tool is already called add/],
  [{ customTools: [{ ...addTool, name: "band_no_reply" }] }, /A platform tool/],
  [{ customTools: [{ ...addTool, name: "two words" }] }, /Invalid tool name/],
  [
    { customTools: [{ ...addTool, schema: z.object({ at: z.date() }) } as never] },
    /has a non-JSON parameter type/,
  ],
  [{ emit: ["thoughts"] }, /does not support emit kind\(s\): thoughts/],
  [{ maxToolRounds: 0 }, /maxToolRounds/],
])("the constructor rejects options %#", (options, message) => {
  const model = { complete: async () => ({}) };
  expect(() => new ToolCallingAdapter({ model, ...options })).toThrow(message);
});
