/** Prepares a stored tool call for replay, so that a model does not reuse a redaction marker. */

import * as texts from "../generated/texts.js";
import { toJson } from "../protocol/json.js";
import { getCallArguments, type ToolResult } from "./calls.js";

/**
 * Returns `result` and its call without masks, and with a note on what the history omits.
 * A model copies its previous arguments, so masked ones are moved from the call to the note.
 */
export function explainMasks(result: ToolResult): ToolResult {
  const entries = Object.entries(getCallArguments(result.call));
  const maskedEntries = entries.filter(hasMask);
  const omissionNotes: string[] = [];
  if (maskedEntries.length) {
    omissionNotes.push(
      texts.replayOmittedArguments({ args: toJson(Object.fromEntries(maskedEntries)) }),
    );
  }
  if (result.text.includes(texts.REDACTED)) omissionNotes.push(texts.REPLAY_OMITTED_OUTPUT);
  if (!omissionNotes.length) return result;
  const text = [result.text, ...omissionNotes]
    .join("\n")
    .replaceAll(texts.REDACTED, texts.REPLAY_OMISSION);
  const unmaskedArguments = Object.fromEntries(entries.filter((entry) => !hasMask(entry)));
  return { ...result, call: { ...result.call, input: unmaskedArguments }, text, value: undefined };
}

function hasMask(entry: [string, unknown]): boolean {
  return entry[1] === texts.FILE_PLACEHOLDER || toJson(entry).includes(texts.REDACTED);
}
