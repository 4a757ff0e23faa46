import { sanitizeToolName, type ToolUse } from "../core/transcript.js";
import {
  buildImageMessage,
  MessageConverter,
  type Role,
  toImageUrlPart,
} from "../engines/rendering.js";
import { type Json, toJson } from "../protocol/json.js";
import { getCallArguments } from "../tools/calls.js";

export type OpenAIMessage = {
  role: Role | "tool";
  content: string | Json[];
  tool_calls?: Json[];
  tool_call_id?: string;
};

/** Converts room history to Chat Completions API messages. */
export class OpenAIHistoryConverter extends MessageConverter<OpenAIMessage> {
  protected renderText(role: Role, content: string): OpenAIMessage {
    return { role, content };
  }

  protected renderToolUse(toolUse: ToolUse): OpenAIMessage[] {
    // Servers parse tool calls in the history, so sanitize the name and the arguments.
    const toolCalls = toolUse.results.map(({ call }) => ({
      id: call.id,
      type: "function",
      function: { name: sanitizeToolName(call.name), arguments: toJson(getCallArguments(call)) },
    }));
    const resultMessages = toolUse.results.map(
      ({ call, text }): OpenAIMessage => ({ role: "tool", tool_call_id: call.id, content: text }),
    );
    return [
      {
        ...(toolUse.native as Json),
        role: "assistant",
        content: toolUse.text,
        tool_calls: toolCalls,
      },
      ...resultMessages,
      ...buildImageMessage(toolUse, toImageUrlPart),
    ];
  }

  /** Merges same-role messages, since many chat templates require alternating roles. */
  protected override merge(first: OpenAIMessage, second: OpenAIMessage) {
    const messageContents = [first.content, second.content];
    const isSameRole = first.role === second.role && first.role !== "tool";
    if (!isSameRole || messageContents.some(Array.isArray)) return undefined;
    return { ...second, content: messageContents.filter(Boolean).join("\n\n") };
  }
}
