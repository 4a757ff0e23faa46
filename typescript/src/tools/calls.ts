/** A tool call, its result, and the events that record them in a room. */

import { randomBytes } from "node:crypto";
import { MAX_EVENT_CHARACTERS } from "../generated/limits.js";
import * as texts from "../generated/texts.js";
import { isObject, type Json, parseJson, toJson } from "../protocol/json.js";
import { redact, redactData } from "../protocol/redaction.js";
import { getFirstCharacters, truncateJson, truncateMiddle } from "../protocol/truncation.js";

const MAX_RESULT_CHARACTERS = 50_000;
const MAX_NAME_CHARACTERS = 200;
// Limits redaction time. A secret split at this limit is outside the text that an event retains.
const MAX_REDACTED_CHARACTERS = 1_000_000;

export interface ToolCall {
  id: string;
  name: string;
  /** The model's raw arguments: usually an object, sometimes JSON text. */
  input: unknown;
}

export interface Image {
  mediaType: string;
  base64: string;
}

export interface ToolResult {
  call: ToolCall;
  /** The result text that is sent to the model. */
  text: string;
  isError: boolean;
  images: readonly Image[];
  /** The tool's return value. */
  value?: unknown;
  /** The error that the tool threw. */
  error?: unknown;
  /** `text` before truncation, if it was truncated. Redaction cannot match a split secret. */
  fullText?: string;
}

export function toolCall(name: string, input: unknown = {}, id?: string): ToolCall {
  return { id: id ?? `call_${randomBytes(8).toString("hex")}`, name, input };
}

/** Returns a call's arguments for display and replay, or `{}` if they are not an object. */
export function getCallArguments({ input }: ToolCall): Json {
  const value = typeof input === "string" ? parseJson(input) : input;
  return isObject(value) ? { ...value } : {};
}

export function createResult(call: ToolCall, value: unknown, isError = false): ToolResult {
  const image = extractImage(value);
  if (image) return { call, text: texts.IMAGE_PLACEHOLDER, isError, images: [image], value };
  const text = typeof value === "string" ? value : toJson(value);
  return { call, ...truncateText(text), isError, images: [], value };
}

export function createErrorResult(call: ToolCall, text: string, error?: unknown): ToolResult {
  return { call, ...truncateText(text), isError: true, images: [], error };
}

function truncateText(fullText: string): Pick<ToolResult, "text" | "fullText"> {
  const text = truncateMiddle(fullText, MAX_RESULT_CHARACTERS);
  return text === fullText ? { text } : { text, fullText };
}

function extractImage(value: unknown): Image | undefined {
  const contentParts: unknown[] =
    isObject(value) && Array.isArray(value.content) ? value.content : [];
  const [part] = contentParts;
  if (contentParts.length !== 1 || !isObject(part) || part.type !== "image") return undefined;
  const { data, mimeType } = part;
  if (typeof data !== "string" || typeof mimeType !== "string") return undefined;
  return { mediaType: mimeType, base64: data };
}

export function formatCallEvent(call: ToolCall): string {
  const args = getCallArguments(call);
  if (call.name === "band_send_room_file" && "content" in args) {
    args.content = texts.FILE_PLACEHOLDER;
  }
  try {
    const name = getFirstCharacters(redact(call.name), MAX_NAME_CHARACTERS);
    const eventPayload = { name, args: redactData(args), tool_call_id: call.id };
    return truncateJson(eventPayload, "args", MAX_EVENT_CHARACTERS);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return formatCallEvent({ ...call, input: {} }); // The arguments are nested too deeply.
  }
}

export function formatResultEvent(result: ToolResult): string {
  const { call, isError } = result;
  const name = getFirstCharacters(redact(call.name), MAX_NAME_CHARACTERS);
  const eventPayload = {
    name,
    output: redactOutput(result),
    tool_call_id: call.id,
    is_error: isError,
  };
  return truncateJson(eventPayload, "output", MAX_EVENT_CHARACTERS);
}

function redactOutput({ value, text, fullText = text }: ToolResult): string {
  const output = truncateMiddle(fullText, MAX_REDACTED_CHARACTERS);
  if (value === undefined || typeof value === "string") return redact(output);
  try {
    // Parse the text again: `value` may hold objects that only `toJson` converts.
    return toJson(redactData(JSON.parse(output)));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    return redact(output);
  }
}
