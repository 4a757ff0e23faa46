/** The interface between the tool loop and a model provider. */

import { type Entry, formatAttributed, type Said, type Transcript } from "../core/transcript.js";
import type { TurnUsage } from "../core/types.js";
import type { ToolCall } from "../tools/calls.js";
import type { SchemaFormat, ToolSchemas } from "../tools/toolset.js";
import { ensureUserFirst, getTextEntries } from "./rendering.js";

/** The model's finish reason. Tool calls run only if the value is "finished". */
export type FinishReason = "finished" | "length" | "malformed" | "refusal" | "context_too_long";

export type ModelMessage = { role: "user" | "assistant"; content: string };

/** The tool calls of a previous response in this turn, and their results. */
export interface ToolRound {
  toolCalls: ToolCall[];
  toolResults: { toolCallId: string; name: string; output: string; isError: boolean }[];
}

/** A model request. `entries` holds the same conversation as `messages` plus `toolRounds`. */
export interface ToolCallingModelRequest {
  systemPrompt?: string;
  /** The text messages, oldest first. */
  messages: ModelMessage[];
  toolRounds?: ToolRound[];
  /** All entries in order, including previous turns' tool calls, images and `native` values. */
  entries: readonly Entry[];
  tools: ToolSchemas[SchemaFormat][];
  /** Aborts when the turn is cancelled. */
  signal: AbortSignal;
}

export interface ToolCallingResponse {
  text?: string;
  toolCalls?: readonly ToolCall[];
  /** Defaults to "finished". */
  ending?: FinishReason;
  usage?: TurnUsage;
  /** The response in the provider's format. Later requests include it in `entries`. */
  native?: unknown;
}

export interface ToolCallingModel {
  /** The model's name, for traces. */
  readonly name?: string;
  /**
   * Calls the model once. Throw `ProviderUnavailableError` for a failure that affects every
   * message, and `TurnError` for one whose text can be posted to the room.
   */
  complete(request: ToolCallingModelRequest): Promise<ToolCallingResponse>;
}

type Conversation = Pick<ToolCallingModelRequest, "messages" | "toolRounds" | "entries">;

export function buildConversation(transcript: Transcript): Conversation {
  const entries = ensureUserFirst(transcript);
  const toolUses = transcript.current.filter((entry) => entry.kind === "toolUse");
  const roundEntries = new Set<Entry>(toolUses);
  const textEntries = entries.filter((entry) => !roundEntries.has(entry)).flatMap(getTextEntries);
  return {
    entries,
    messages: textEntries.map(toModelMessage),
    toolRounds: toolUses.map(({ results }) => ({
      toolCalls: results.map(({ call }) => call),
      toolResults: results.map(({ call, text, isError }) => ({
        toolCallId: call.id,
        name: call.name,
        output: text,
        isError,
      })),
    })),
  };
}

function toModelMessage(entry: Said): ModelMessage {
  if (entry.own) return { role: "assistant", content: entry.text };
  return { role: "user", content: formatAttributed(entry) };
}
