// Factories for the adapters under test. `url` is the base URL of the scripted model.

import * as band from "@band-ai/sdk";

const apiKey = "scripted-model-key";

async function createChatModel(url) {
  const { ChatAnthropic } = await import("@langchain/anthropic");
  return new ChatAnthropic({ model: "scripted", anthropicApiUrl: url, apiKey, maxRetries: 0 });
}

/** Converts `customTools` to LangChain `additionalTools` if `nativeTools` is set. */
async function buildLangChainOptions({ nativeTools, customTools, ...options }) {
  if (!nativeTools) return { ...options, customTools };
  const { tool } = await import("@langchain/core/tools");
  const additionalTools = customTools.map(({ handler, ...fields }) => tool(handler, fields));
  return { ...options, additionalTools };
}

function createAcpAdapter(_url, { resolvesTo, onlyWorkspace, asMcpTools, ...options }) {
  const resolvePermission = resolvesTo === undefined ? undefined : () => resolvesTo;
  const workspaceForRoom = onlyWorkspace && (() => onlyWorkspace);
  const additionalMcpTools = (asMcpTools ? options.customTools.splice(0) : []).map(
    ({ schema, handler, ...tool }) => ({
      ...tool,
      inputSchema: schema.toJSONSchema(),
      execute: async (args) => ({ content: [{ type: "text", text: await handler(args) }] }),
    }),
  );
  return new band.ACPClientAdapter({
    resolvePermission,
    workspaceForRoom,
    additionalMcpTools,
    ...options,
  });
}

async function createClaudeAdapter(_url, { cliPath, ...options }) {
  const sdkPath = "../integrations/coding/node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs";
  const { query } = await import(sdkPath);
  const queryFn = ({ prompt, options }) =>
    query({ prompt, options: { ...options, pathToClaudeCodeExecutable: cliPath } });
  return new band.ClaudeSDKAdapter({ queryFn, ...options });
}

const createAnthropicAdapter = (baseUrl, options) =>
  new band.AnthropicAdapter({ baseUrl, apiKey, ...options });

const createGeminiAdapter = (baseUrl, options) =>
  new band.GeminiAdapter({ baseUrl, apiKey, ...options });

const createOpenAIAdapter = (url, options) =>
  new band.OpenAIAdapter({ baseUrl: `${url}/v1`, apiKey, strictTools: true, ...options });

async function createVercelAdapter(url, options) {
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  const model = createAnthropic({ baseURL: `${url}/v1`, apiKey })("claude-sonnet-4-6");
  return new band.VercelAISDKAdapter({ model, ...options });
}

async function createLangGraphAdapter(url, options) {
  const llm = await createChatModel(url);
  return new band.LangGraphAdapter({ llm, ...(await buildLangChainOptions(options)) });
}

async function createLangGraphWithCheckpointer(url, options) {
  const { MemorySaver } = await import("@langchain/langgraph");
  return createLangGraphAdapter(url, { checkpointer: new MemorySaver(), ...options });
}

async function createLangGraphWithFactory(url, options) {
  const { createReactAgent } = await import("@langchain/langgraph/prebuilt");
  const llm = await createChatModel(url);
  const graphFactory = (tools) => createReactAgent({ llm, tools });
  return new band.LangGraphAdapter({ graphFactory, ...(await buildLangChainOptions(options)) });
}

/** The graph has a native tool that bypasses the adapter and returns immediately. */
async function createLangGraphWithNativeTool(url, options) {
  const { tool } = await import("@langchain/core/tools");
  const { createReactAgent } = await import("@langchain/langgraph/prebuilt");
  const tideTool = tool(() => "High", {
    name: "tide",
    schema: { type: "object", properties: {} },
  });
  const llm = await createChatModel(url);
  const graphFactory = (tools) => createReactAgent({ llm, tools: [...tools, tideTool] });
  return new band.LangGraphAdapter({ graphFactory, ...options });
}

/** The tool node starts a response's tool calls in reverse order. */
async function createLangGraphWithReversedCalls(url, options) {
  const { createReactAgent, ToolNode } = await import("@langchain/langgraph/prebuilt");
  class ReversedToolNode extends ToolNode {
    run({ messages }, config) {
      const [response] = messages.slice(-1);
      const toolResults = response.tool_calls
        .toReversed()
        .map((call) => this.runTool(call, config));
      return Promise.all(toolResults.toReversed()).then((messages) => ({ messages }));
    }
  }
  const llm = await createChatModel(url);
  const graphFactory = (tools) => createReactAgent({ llm, tools: new ReversedToolNode(tools) });
  return new band.LangGraphAdapter({ graphFactory, ...options });
}

async function createLangGraphWithCompiledGraph(url, options) {
  const { MemorySaver } = await import("@langchain/langgraph");
  const { createReactAgent } = await import("@langchain/langgraph/prebuilt");
  const { additionalTools: tools, ...adapterOptions } = await buildLangChainOptions(options);
  const llm = await createChatModel(url);
  const graph = createReactAgent({ llm, tools, checkpointer: new MemorySaver() });
  return new band.LangGraphAdapter({ graph, ...adapterOptions });
}

export const ADAPTERS = {
  acp: createAcpAdapter,
  claude: createClaudeAdapter,
  anthropic: createAnthropicAdapter,
  gemini: createGeminiAdapter,
  openai: createOpenAIAdapter,
  vercel: createVercelAdapter,
  langgraph: createLangGraphAdapter,
  langgraph_checkpointer: createLangGraphWithCheckpointer,
  langgraph_factory: createLangGraphWithFactory,
  langgraph_native_tool: createLangGraphWithNativeTool,
  langgraph_reversed: createLangGraphWithReversedCalls,
  langgraph_graph: createLangGraphWithCompiledGraph,
};
