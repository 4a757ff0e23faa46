import type { ToolUse } from "../core/transcript.js";
import { MessageConverter, type Role } from "../engines/rendering.js";
import type { Json } from "../protocol/json.js";
import { getCallArguments, type ToolResult } from "../tools/calls.js";

export type AnthropicMessage = { role: Role; content: string | Json[] };

/** Converts room history to Anthropic Messages API messages. */
export class AnthropicHistoryConverter extends MessageConverter<AnthropicMessage> {
  protected renderText(role: Role, content: string): AnthropicMessage {
    return { role, content };
  }

  protected renderToolUse({ results, native }: ToolUse): AnthropicMessage[] {
    return [
      { role: "assistant", content: (native as Json[] | undefined) ?? results.map(toCallBlock) },
      { role: "user", content: results.map(toResultBlock) },
    ];
  }
}

function toCallBlock({ call }: ToolResult): Json {
  return { type: "tool_use", id: call.id, name: call.name, input: getCallArguments(call) };
}

function toResultBlock({ call, text, images, isError }: ToolResult): Json {
  const imageBlocks = images.map(({ mediaType, base64 }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data: base64 },
  }));
  const content = imageBlocks.length ? imageBlocks : text;
  return { type: "tool_result", tool_use_id: call.id, content, ...(isError && { is_error: true }) };
}
