/** Finds secret-like text with the patterns in `schema/redaction.yaml`. */

import * as table from "../generated/redaction.js";
import { compilePattern } from "./patterns.js";

export type Span = [start: number, end: number];

const MAX_NAME_LENGTH = 80;
const MAX_CACHED_NAMES = 4096;
const NAME_BEFORE_INDEX = `(?<=(\\\\?)([\\w-]{0,${MAX_NAME_LENGTH}}))`;
const KEYWORD_PATTERN = table.KEYWORDS.map((keyword) => keyword.replaceAll(".", "\\.")).join("|");
const NAME_KEYWORD = table.NAME_KEYWORDS.join("|");
const NAME_KEYWORDS = new Set<string>(table.NAME_KEYWORDS);
const SHAPES_BY_KEYWORD = Map.groupBy(table.SHAPES, ([keyword]): string => keyword);
const BODY_BY_PREFIX = new Map<string, string>(
  table.TOKENS.flatMap(([body, prefixes]) => prefixes.map((prefix) => [prefix, body] as const)),
);

const valuePatternByName = new Map<string, string>();

/** Matches `patternSource` in `text` from `index`. Compiles lazily: most patterns are unused. */
function executePattern(
  patternSource: string,
  flags: string,
  text: string,
  index = 0,
): RegExpExecArray | null {
  const pattern = compilePattern(patternSource, flags);
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function isFullMatch(source: string, text: string): boolean {
  return executePattern(`(?:${source})$`, "y", text) !== null;
}

/** Returns the sorted start and end indexes of the secrets in `text`. Spans may overlap. */
export function findSecrets(text: string): Span[] {
  const paddedText = ` ${text}`; // `TOKEN_PREFIX` consumes the character before a token.
  return [...findTokens(paddedText), ...findAfterKeywords(paddedText)]
    .map(([startIndex, endIndex]): Span => [startIndex - 1, endIndex - 1])
    .sort((leftSpan, rightSpan) => leftSpan[0] - rightSpan[0] || leftSpan[1] - rightSpan[1]);
}

/** Whether `value` is a secret, given that it is stored under `name`. */
export function isSecretValue(name: string, value: string): boolean {
  const valuePattern = getValuePattern(name);
  return Boolean(valuePattern && executePattern(valuePattern, "y", value)) && !isReference(value);
}

/** Returns the pattern of a secret value under `name`, or "" if `name` indicates no secret. */
export function getValuePattern(name: string): string {
  if (valuePatternByName.size > MAX_CACHED_NAMES) valuePatternByName.clear();
  return valuePatternByName.getOrInsertComputed(name.slice(-MAX_NAME_LENGTH), classifyName);
}

function classifyName(name: string): string {
  if (!executePattern(NAME_KEYWORD, "i", name)) return "";
  const nameSegments = name.split(/(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+/);
  const snakeCase = nameSegments.filter(Boolean).join("_").toLowerCase();
  return (
    table.NAME_RULES.find(([namePattern]) => executePattern(namePattern, "", snakeCase))?.[1] ?? ""
  );
}

function isReference(value: string): boolean {
  return executePattern(table.REFERENCE, "y", value) !== null;
}

function findTokens(text: string): Span[] {
  const secretSpans: Span[] = [];
  for (let index = 0; ;) {
    const match = executePattern(table.TOKEN_PREFIX, "g", text, index);
    if (!match) return secretSpans;
    const prefix = match[1] as string;
    index = getMatchEndIndex(match) - prefix.length;
    const bodyMatch = executePattern(
      BODY_BY_PREFIX.get(prefix) as string,
      "y",
      text,
      getMatchEndIndex(match),
    );
    if (bodyMatch) {
      secretSpans.push([index, getMatchEndIndex(bodyMatch)]);
      index = getMatchEndIndex(bodyMatch);
    }
  }
}

function findAfterKeywords(text: string): Span[] {
  const secretSpans: Span[] = [];
  // The next index to scan for each shape and name keyword. Rescanning a match would be quadratic.
  const resumeIndexes = new Map<unknown, number>();
  for (let index = 0; ;) {
    const keywordMatch = executePattern(KEYWORD_PATTERN, "gi", text, index);
    if (!keywordMatch) return secretSpans;
    index = keywordMatch.index + 1;
    const keyword = keywordMatch[0].toLowerCase();
    for (const shapeRule of SHAPES_BY_KEYWORD.get(keyword) ?? []) {
      if (keywordMatch.index < (resumeIndexes.get(shapeRule) ?? 0)) continue;
      const match = executePattern(shapeRule[1], "dy", text, getMatchEndIndex(keywordMatch));
      if (!match) continue;
      const secretSpan = getSecretSpan(match);
      if (!isReference(text.slice(...secretSpan))) secretSpans.push(secretSpan);
      resumeIndexes.set(shapeRule, getMatchEndIndex(match));
    }
    if (NAME_KEYWORDS.has(keyword) && keywordMatch.index >= (resumeIndexes.get(keyword) ?? 0)) {
      resumeIndexes.set(keyword, readAssignment(text, getMatchEndIndex(keywordMatch), secretSpans));
    }
  }
}

/** Adds the secret after the keyword ending at `index` to `secretSpans`. Returns the next index. */
function readAssignment(text: string, index: number, secretSpans: Span[]): number {
  const nameEnd = executePattern(table.NAME_END, "y", text, index);
  if (!nameEnd) return index;
  const endIndex = getMatchEndIndex(nameEnd);
  const name = readName(text, endIndex);
  if (!getValuePattern(name)) return endIndex;
  const match =
    (name.startsWith("--") && executePattern(table.FLAG_VALUE, "dy", text, endIndex)) ||
    executePattern(table.ASSIGNED_VALUE, "dy", text, endIndex);
  if (!match) return endIndex;
  const secretSpan = getSecretSpan(match);
  if (isSecretValue(name, text.slice(...secretSpan))) secretSpans.push(secretSpan);
  // A non-secret value may contain another assignment.
  else if (`"'`.includes(text.charAt(secretSpan[0] - 1))) return secretSpan[0];
  return secretSpan[1];
}

function readName(text: string, endIndex: number): string {
  const [, backslash = "", name = ""] =
    executePattern(NAME_BEFORE_INDEX, "y", text, endIndex) ?? [];
  return name.slice(backslash.length); // Exclude the "n" of a "\n" escape sequence from the name.
}

function getMatchEndIndex(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/** Returns the span from the first matched group to the last. */
function getSecretSpan({ indices = [] as never }: RegExpExecArray): Span {
  const groupSpans = indices.slice(1).filter(Boolean) as Span[];
  return [(groupSpans[0] as Span)[0], (groupSpans.at(-1) as Span)[1]];
}
