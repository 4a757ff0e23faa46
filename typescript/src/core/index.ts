export {
  AgentAlreadyRunningError,
  AskError,
  AskTimeoutError,
  AuthenticationError,
  BandApiError,
  BandSdkError,
  BandToolError,
  LimitError,
  MentionError,
  ProviderUnavailableError,
  RoomExecutionStoppedError,
  RuntimeStateError,
  ToolArgumentsError,
  TransportError,
  TurnError,
  TurnInterruptedError,
  UnknownOutcomeError,
  UnsupportedFeatureError,
  ValidationError,
} from "../errors.js";
export { ConsoleLogger, type LogContext, type Logger, NoopLogger } from "../logger.js";
export { getCallArguments, type ToolCall, type ToolResult, toolCall } from "../tools/calls.js";
export { AgentFailure, agentFailure } from "../tools/failure.js";
export {
  type CustomToolContext,
  type CustomToolDef,
  defineTool,
  type Tool,
} from "../tools/tool.js";
export type { ToolFilter, Toolset } from "../tools/toolset.js";
export type { AdapterFeatures, Emit, FeatureOptions } from "./features.js";
export { renderSystemPrompt, type SystemPromptOptions } from "./prompt.js";
export type { FrameworkAdapter, Host, Preprocessor } from "./protocols.js";
export { deliverNotice, deliverReply, relayReply } from "./replies.js";
export { Room } from "./room.js";
export { type Respond, RoomAdapter, type RoomAdapterOptions } from "./room-adapter.js";
export { SimpleAdapter, type SimpleAdapterOptions, type TurnContext } from "./simple-adapter.js";
export {
  type Entry,
  formatAttributed,
  parseHistory,
  type Said,
  type ToolUse,
  Transcript,
} from "./transcript.js";
export { Turn } from "./turn.js";
export {
  type AdapterToolsProtocol,
  type AgentInput,
  type AgentToolsProtocol,
  formatForLlm,
  type HistoryConverter,
  type HistoryItem,
  HistoryProvider,
  type PlatformMessage,
  type ReceivedMessage,
  type TurnTools,
  type TurnUsage,
} from "./types.js";
