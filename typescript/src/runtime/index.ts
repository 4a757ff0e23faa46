export { renderSystemPrompt } from "../core/prompt.js";
export { HistoryProvider } from "../core/types.js";
export * from "../generated/tools.js";
export {
  AgentTools,
  type AskOptions,
  type FailedPost,
  type Mentions,
  type ParticipantRecord,
  type ToolExecutorError,
  type ToolSchemaOptions,
} from "../tools/agent-tools.js";
export type { TurnRecord, TurnVerdict } from "../tools/effects.js";
export type { ContactTools, PaginatedResponse } from "../tools/methods.js";
export { getToolDescription, mcpToolNames, NO_REPLY_TOOL_NAME } from "../tools/names.js";
export { Agent, type AgentCreateOptions, type AgentStatus, type RunOptions } from "./agent.js";
export type { AgentConfig, SessionConfig } from "./config.js";
export type { ContactEventConfig, ContactEventStrategy } from "./contacts.js";
export {
  GracefulShutdown,
  type GracefulShutdownOptions,
  runWithGracefulShutdown,
} from "./shutdown.js";
