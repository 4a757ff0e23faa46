export type { ApprovalMode } from "../engines/approvals/requests.js";
export { createRoomWorkspaceResolver } from "../engines/backend/workspaces.js";
export type {
  FinishReason,
  ModelMessage,
  ToolCallingModel,
  ToolCallingModelRequest,
  ToolCallingResponse,
  ToolRound,
} from "../engines/model.js";
export {
  ToolCallingAdapter,
  type ToolCallingAdapterOptions,
  type ToolLoopOptions,
} from "../engines/tool-loop.js";
export { ACPClientAdapter } from "./acp-client/adapter.js";
export type { ACPClientAdapterOptions, ACPPermissionRequest } from "./acp-client/options.js";
export { AnthropicAdapter, type AnthropicAdapterOptions } from "./anthropic.js";
export {
  type ClaudePermissionMode,
  ClaudeSDKAdapter,
  type ClaudeSDKAdapterOptions,
} from "./claude-sdk/adapter.js";
export { GeminiAdapter, type GeminiAdapterOptions } from "./gemini.js";
export { GenericAdapter, type GenericAdapterHandler, type GenericAdapterInput } from "./generic.js";
export {
  LangGraphAdapter,
  type LangGraphAdapterOptions,
  type LangGraphGraph,
} from "./langgraph/adapter.js";
export { OpenAIAdapter, type OpenAIAdapterOptions } from "./openai.js";
export { VercelAISDKAdapter, type VercelAISDKAdapterOptions } from "./vercel-ai.js";
