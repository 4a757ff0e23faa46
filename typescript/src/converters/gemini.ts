import type { ToolUse } from "../core/transcript.js";
import { MessageConverter, type Role } from "../engines/rendering.js";
import type { Json } from "../protocol/json.js";
import { getCallArguments, type ToolResult } from "../tools/calls.js";

export interface GeminiPart {
  text?: string;
  thoughtSignature?: string;
  functionCall?: { id?: string; name?: string; args?: Json };
  functionResponse?: { id?: string; name?: string; response: Json };
  inlineData?: { mimeType: string; data: string };
}

export type GeminiMessage = { role: "user" | "model"; parts: GeminiPart[] };

// The API accepts this `thoughtSignature` on calls that the model did not generate.
const PLACEHOLDER_SIGNATURE = btoa("skip_thought_signature_validator");

/** Converts room history to Gemini contents. */
export class GeminiHistoryConverter extends MessageConverter<GeminiMessage> {
  protected renderText(role: Role, text: string): GeminiMessage {
    return { role: role === "assistant" ? "model" : role, parts: [{ text }] };
  }

  protected renderToolUse({ results, native }: ToolUse): GeminiMessage[] {
    const modelParts = (native as GeminiPart[] | undefined) ?? results.map(toCallPart);
    const functionCalls = modelParts.flatMap((part) => part.functionCall ?? []);
    const responseParts = results.map(({ text, isError }, index) => {
      const { id, name } = functionCalls[index] ?? {}; // Only some models assign call IDs.
      return { functionResponse: { id, name, response: { [isError ? "error" : "output"]: text } } };
    });
    const imageParts = results
      .flatMap((result) => result.images)
      .map(({ mediaType, base64 }) => ({ inlineData: { mimeType: mediaType, data: base64 } }));
    const contents: GeminiMessage[] = [
      { role: "model", parts: modelParts },
      { role: "user", parts: responseParts },
      { role: "user", parts: imageParts },
    ];
    return contents.filter((content) => content.parts.length);
  }

  /** Merges `model` contents, since a function call must directly follow a `user` content. */
  protected override merge(first: GeminiMessage, second: GeminiMessage) {
    if (first.role !== "model" || second.role !== "model") return undefined;
    return { ...first, parts: [...first.parts, ...second.parts] };
  }
}

function toCallPart({ call }: ToolResult): GeminiPart {
  return {
    functionCall: { name: call.name, args: getCallArguments(call) },
    thoughtSignature: PLACEHOLDER_SIGNATURE,
  };
}
