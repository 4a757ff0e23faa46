/** A subset of the Claude Agent SDK's types. The package is too large to install for types only. */

import { importPeer } from "../../peers.js";
import type { Json } from "../../protocol/json.js";

export const PACKAGE = "@anthropic-ai/claude-agent-sdk";

export interface ClaudeQuery extends AsyncIterable<unknown> {
  initializationResult?(): Promise<object>;
  interrupt?(): Promise<unknown>;
  close?(): void;
}

export interface ClaudeSdk {
  query(params: { prompt: string | AsyncIterable<object>; options?: object }): ClaudeQuery;
}

export type Block =
  | { type: "text"; text: string }
  | { type: "thinking"; thinking: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | {
      type: "tool_result";
      tool_use_id: string;
      content?: string | { text?: string }[];
      is_error?: boolean;
    };

export interface ResultMessage {
  type: "result";
  subtype: string;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  api_error_status?: number | null;
  usage?: Partial<Record<string, number>>;
  user_message_uuid?: string;
  user_message_uuids?: string[];
  origin?: unknown;
}

export interface ConversationMessage {
  type: "assistant" | "user";
  message: { content: string | Block[] };
  parent_tool_use_id?: string | null;
  error?: string;
}

export interface SystemMessage {
  type: "system";
  claude_code_version?: string;
}

export interface ToolUseEvent {
  tool_name: string;
  tool_input: { file_path?: string; notebook_path?: string; path?: string; pattern?: string };
}

export interface AskedQuestion {
  question: string;
  options: { label: string }[];
  multiSelect?: boolean;
}

export type PermissionResult =
  { behavior: "allow"; updatedInput: Json } | { behavior: "deny"; message: string };

export function loadSdk(): Promise<ClaudeSdk> {
  return importPeer(PACKAGE, import(PACKAGE));
}
