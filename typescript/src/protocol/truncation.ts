/** Truncates text and JSON to the platform's length limits, which count code points. */

import * as texts from "../generated/texts.js";
import { type Json, mapStrings, toJson } from "./json.js";

const SURROGATE_PATTERN = /[\ud800-\udfff]/;

/** Whether the platform accepts `text` as content: it needs a letter, digit, mark or symbol. */
export function isVisible(text: string): boolean {
  return /[\p{L}\p{N}\p{P}\p{S}]/u.test(text);
}

/** Whether the character at `index` is a UTF-16 surrogate pair. */
function isSurrogatePair(text: string, index: number): boolean {
  return (text.codePointAt(index) ?? 0) > 0xffff;
}

export function countCharacters(text: string): number {
  if (!SURROGATE_PATTERN.test(text)) return text.length;
  let characterCount = 0;
  for (let index = 0; index < text.length; index += isSurrogatePair(text, index) ? 2 : 1)
    characterCount += 1;
  return characterCount;
}

export function getFirstCharacters(text: string, count: number): string {
  if (text.length <= count) return text;
  let endIndex = 0;
  for (let characterIndex = 0; characterIndex < count; characterIndex += 1)
    endIndex += isSurrogatePair(text, endIndex) ? 2 : 1;
  return text.slice(0, endIndex);
}

function getLastCharacters(text: string, characterCount: number): string {
  let startIndex = text.length;
  for (let characterIndex = 0; characterIndex < characterCount; characterIndex += 1)
    startIndex -= isSurrogatePair(text, startIndex - 2) ? 2 : 1;
  return text.slice(Math.max(startIndex, 0));
}

/** Truncates `text` to `limit` characters. Removes the middle, usually the least informative. */
export function truncateMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const characterCount = countCharacters(text);
  if (characterCount <= limit) return text;
  const retainedLength = Math.max(
    limit - texts.truncationMarker({ count: characterCount }).length,
    0,
  );
  const prefix = getFirstCharacters(text, Math.ceil(retainedLength / 2));
  const suffix = getLastCharacters(text, Math.floor(retainedLength / 2));
  return getFirstCharacters(
    prefix + texts.truncationMarker({ count: characterCount - retainedLength }) + suffix,
    limit,
  );
}

/** Serializes `record` in `limit` characters, truncating only `field` to keep the JSON valid. */
export function truncateJson(record: Json, field: string, limit: number): string {
  const value = record[field];
  let jsonText = toJson(record);
  let maxStringLength = limit;
  while (countCharacters(jsonText) > limit && maxStringLength > 64) {
    maxStringLength = Math.floor((maxStringLength * 3) / 4);
    jsonText = toJson({
      ...record,
      [field]: mapStrings(value, (text) => truncateMiddle(text, maxStringLength)),
    });
  }
  if (countCharacters(jsonText) <= limit) return jsonText;
  // `value` has many short strings, so truncate its JSON instead.
  return toJson({
    ...record,
    [field]: { clipped: truncateMiddle(toJson(value), Math.floor(limit / 4)) },
  });
}
