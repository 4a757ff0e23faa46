/** Tests adapter construction and startup: API keys, clients and options. */

import type Anthropic from "@anthropic-ai/sdk";
import type { GoogleGenAI } from "@google/genai";
import type { StructuredTool } from "@langchain/core/tools";
import type { createReactAgent } from "@langchain/langgraph/prebuilt";
import type { generateText, tool } from "ai";
import type OpenAI from "openai";
import { afterEach, expect, expectTypeOf, test, vi } from "vitest";
import {
  AnthropicHistoryConverter,
  LangChainHistoryConverter,
  OpenAIHistoryConverter,
} from "../src/converters/index.js";
import {
  AnthropicAdapter,
  type AnthropicAdapterOptions,
  GeminiAdapter,
  type GeminiAdapterOptions,
  LangGraphAdapter,
  type LangGraphAdapterOptions,
  OpenAIAdapter,
  type OpenAIAdapterOptions,
  type ToolCallingModelRequest,
  type VercelAISDKAdapterOptions,
} from "../src/index.js";
import { lab, useLab } from "./lab.js";

useLab();
afterEach(() => vi.unstubAllEnvs());

// Compile-time checks: the option types import no SDK types but must accept the SDKs' values.
type Graph = ReturnType<typeof createReactAgent>;
expectTypeOf<{ clientFactory(): Anthropic }>().toExtend<AnthropicAdapterOptions>();
expectTypeOf<{ clientFactory(): GoogleGenAI }>().toExtend<GeminiAdapterOptions>();
expectTypeOf<{ clientFactory(): OpenAI }>().toExtend<OpenAIAdapterOptions>();
expectTypeOf<{
  graph: Graph;
  graphFactory(tools: StructuredTool[]): Graph;
}>().toExtend<LangGraphAdapterOptions>();
expectTypeOf<{
  model: string;
  generateText: typeof generateText;
  toolFactory: typeof tool;
}>().toExtend<VercelAISDKAdapterOptions>();

test.each(Object.entries({ AnthropicAdapter, GeminiAdapter, OpenAIAdapter }))(
  "%s does not start without a key",
  async (_name, Adapter) => {
    const variableNames = Object.keys(process.env).filter((name) =>
      /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE)_/.test(name),
    );
    for (const name of variableNames) vi.stubEnv(name, undefined);
    await expect(new Adapter().onStarted("Bot", "")).rejects.toThrow(/Missing API key.*apiKey/);
  },
);

test("a custom client is used, and by default only usage is reported", async () => {
  const createCompletion = async () => ({ choices: [{ message: { content: "Mine." } }] });
  const adapter = new OpenAIAdapter({
    clientFactory: () => ({ chat: { completions: { create: createCompletion } } }),
  });
  expect(await (await lab.room(await lab.agent(adapter))).ask("Hello")).toBe("Mine.");
  expect(adapter.features.emit).toEqual(["usage"]);
});

test("a custom model receives tools in the provider's format", async () => {
  const complete = async ({ tools }: ToolCallingModelRequest) => ({
    text: Object.keys(tools[0] ?? {}).join(),
  });
  const agent = await lab.agent(new AnthropicAdapter({ model: { complete } }), { name: "Own" });
  expect(await (await lab.room(agent)).ask("Hello")).toBe("name,description,input_schema");
});

test("invalid options are rejected at construction", () => {
  const graph = { invoke: async () => ({}) };
  expect(() => new OpenAIAdapter({ model: "gpt" as never })).toThrow(/openAIModel/);
  expect(() => new GeminiAdapter({ maxRetries: -1 })).toThrow(/maxRetries/);
  expect(() => new LangGraphAdapter()).toThrow(/one of `llm`/);
  expect(() => new LangGraphAdapter({ graph, checkpointer: {} })).toThrow(/requires `llm`/);
  expect(() => new LangGraphAdapter({ graph, additionalTools: [{ name: "x" }] })).toThrow(
    /Factory/,
  );
});

test.each(
  Object.entries({ AnthropicHistoryConverter, LangChainHistoryConverter, OpenAIHistoryConverter }),
)("%s starts with a user message and assigns roles by sender", (_name, Converter) => {
  const messages = new Converter("Bot").convert([
    { role: "assistant", sender_name: "Bot", content: "Hello." },
    { role: "assistant", sender_name: "Peer", content: "Hi." },
  ]);
  expect(messages).toMatchObject([
    { role: "user" },
    { role: "assistant", content: "Hello." },
    { role: "user", content: "[Peer]: Hi." },
  ]);
});
