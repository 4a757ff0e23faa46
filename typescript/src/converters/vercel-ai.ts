import type { ToolUse } from "../core/transcript.js";
import { buildImageMessage, MessageConverter, type Role } from "../engines/rendering.js";
import type { Json } from "../protocol/json.js";
import { getCallArguments, type ToolResult } from "../tools/calls.js";

export type VercelAISDKMessage = { role: Role | "tool"; content: string | Json[] };

/** Converts room history to AI SDK model messages. */
export class VercelAISDKHistoryConverter extends MessageConverter<VercelAISDKMessage> {
  protected renderText(role: Role, content: string): VercelAISDKMessage {
    return { role, content };
  }

  protected renderToolUse(toolUse: ToolUse): VercelAISDKMessage[] {
    const { results, native } = toolUse;
    return [
      { role: "assistant", content: (native as Json[] | undefined) ?? results.map(toCallPart) },
      { role: "tool", content: results.map(toResultPart) },
      ...buildImageMessage(toolUse, ({ mediaType, base64 }) => ({
        type: "image",
        image: base64,
        mediaType,
      })),
    ];
  }
}

function toCallPart({ call }: ToolResult): Json {
  return {
    type: "tool-call",
    toolCallId: call.id,
    toolName: call.name,
    input: getCallArguments(call),
  };
}

function toResultPart({ call, text, isError }: ToolResult): Json {
  const output = { type: isError ? "error-text" : "text", value: text };
  return { type: "tool-result", toolCallId: call.id, toolName: call.name, output };
}
