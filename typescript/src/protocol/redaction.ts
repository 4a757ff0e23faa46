/** Redacts secrets from data sent to rooms, bridges and logs. See `docs/redaction.md`. */

import * as table from "../generated/redaction.js";
import * as texts from "../generated/texts.js";
import { removeHeldSecrets } from "./held-secrets.js";
import { isObject, type Json, mapStrings } from "./json.js";
import { findSecrets, getValuePattern, isFullMatch, isSecretValue } from "./secret-shapes.js";

// A smaller integer under a key such as `secret` is treated as a count or flag, and not redacted.
const MIN_SECRET_NUMBER = 1000;

/** Masks held secrets and secret-like patterns in text that the SDK sends automatically. */
export function redact(sourceText: string): string {
  const text = removeHeldSecrets(sourceText);
  let redactedText = "";
  let index = 0;
  for (const [startIndex, endIndex] of findSecrets(text)) {
    if (startIndex >= index) redactedText += text.slice(index, startIndex) + texts.REDACTED;
    index = Math.max(index, endIndex);
  }
  return redactedText + text.slice(index);
}

/** Redacts JSON data, in which a key or a preceding name can also mark a value as secret. */
export function redactData<T>(value: T): T {
  const unmaskedStrings = new Set<string>();
  const maskedValue = maskNamedValues(value, "", unmaskedStrings) as T;
  const redactedByText = new Map(
    selectCandidates([...unmaskedStrings]).map((text) => [text, redact(text)]),
  );
  return redactedByText.size
    ? mapStrings(maskedValue, (text) => redactedByText.get(text) ?? text)
    : maskedValue;
}

/** Copies `value`, stored under `name`, masking secrets. Collects the `unmaskedStrings`. */
function maskNamedValues(value: unknown, name: string, unmaskedStrings: Set<string>): unknown {
  if (typeof value === "string") {
    if (name && isSecretValue(name, value)) return texts.REDACTED;
    unmaskedStrings.add(value);
  } else if (typeof value === "number") {
    const isCandidate = name && Number.isInteger(value) && value >= MIN_SECRET_NUMBER;
    if (isCandidate && isSecretValue(name, String(value))) return texts.REDACTED;
  } else if (Array.isArray(value)) {
    return value.map((element, index) =>
      maskNamedValues(element, name || getListName(value[index - 1], element), unmaskedStrings),
    );
  } else if (isObject(value)) {
    const maskedRecord = { ...value };
    for (const key of Object.keys(maskedRecord)) {
      unmaskedStrings.add(key);
      maskedRecord[key] = maskNamedValues(
        maskedRecord[key],
        getFieldName(value, key, name),
        unmaskedStrings,
      );
    }
    return maskedRecord;
  }
  return value;
}

/** Returns the name that classifies `record[key]`, or "" if it does not indicate a secret. */
function getFieldName(record: Json, key: string, recordName: string): string {
  if (key.length >= 5 && /values?$/i.test(key) && isFullMatch(table.PAIR_VALUE_KEY, key)) {
    const nameEntry = Object.entries(record).find(
      ([nameKey, name]) =>
        typeof name === "string" &&
        getValuePattern(name) &&
        isFullMatch(table.PAIR_NAME_KEY, nameKey),
    );
    return (nameEntry?.[1] as string | undefined) ?? recordName;
  }
  if (getValuePattern(key)) return key;
  const isCollection =
    recordName && isFullMatch(table.COLLECTION_NAME, recordName) && !("name" in record);
  return isCollection ? recordName : "";
}

/** Returns `previousItem` if it names `element`, as in a header pair or a command's arguments. */
function getListName(previousItem: unknown, element: unknown): string {
  if (typeof previousItem !== "string" || typeof element !== "string") return "";
  if (!/^[\w-]+$/.test(previousItem) || !getValuePattern(previousItem)) return "";
  const isValue = previousItem.startsWith("--")
    ? !element.startsWith("-")
    : !isFullMatch(table.FIELD_NAME, element);
  return isValue ? previousItem : "";
}

/** Returns the `unmaskedStrings` that may contain a secret. Joins them for a faster scan. */
function selectCandidates(unmaskedStrings: string[]): string[] {
  const joinedText = unmaskedStrings.join("\n");
  const hasHeldSecret = removeHeldSecrets(joinedText) !== joinedText;
  const secretSpans = findSecrets(joinedText);
  let spanIndex = 0;
  let endIndex = -1;
  return unmaskedStrings.filter((text) => {
    const startIndex = endIndex + 1;
    endIndex = startIndex + text.length;
    while ((secretSpans[spanIndex]?.[1] ?? Infinity) < startIndex) spanIndex += 1;
    if ((secretSpans[spanIndex]?.[0] ?? Infinity) <= endIndex) return true;
    return hasHeldSecret && removeHeldSecrets(text) !== text;
  });
}
