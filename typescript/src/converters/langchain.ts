import type { ToolUse } from "../core/transcript.js";
import {
  buildImageMessage,
  MessageConverter,
  type Role,
  toImageUrlPart,
} from "../engines/rendering.js";
import type { Json } from "../protocol/json.js";
import { getCallArguments, type ToolResult } from "../tools/calls.js";

/** A plain object that LangChain accepts as a message. */
export type LangChainMessage = Json & {
  role: Role | "tool";
  content: string | (Json & { type: string })[];
};

/** Converts room history to LangChain messages. */
export class LangChainHistoryConverter extends MessageConverter<LangChainMessage> {
  protected renderText(role: Role, content: string): LangChainMessage {
    return { role, content };
  }

  protected renderToolUse(toolUse: ToolUse): LangChainMessage[] {
    const toolCalls = toolUse.results.map(({ call }) => ({
      type: "tool_call",
      id: call.id,
      name: call.name,
      args: getCallArguments(call),
    }));
    return [
      { role: "assistant", content: toolUse.text, tool_calls: toolCalls },
      ...toResultMessages(toolUse),
    ];
  }
}

export function toResultMessages(toolUse: ToolUse): LangChainMessage[] {
  const resultMessages = toolUse.results.map((result) => ({
    role: "tool" as const,
    ...toResultFields(result),
  }));
  return [...resultMessages, ...buildImageMessage(toolUse, toImageUrlPart)];
}

export function toResultFields({ call, text, isError }: ToolResult) {
  const status = isError ? ("error" as const) : ("success" as const);
  return { content: text, tool_call_id: call.id, name: call.name, status };
}
