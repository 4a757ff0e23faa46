/** Escapes a participant's text so that no part of it reads as a speaker label or a delimiter. */

import * as texts from "../generated/texts.js";
import { compilePattern } from "./patterns.js";

/** Escapes `characters` for a character class in a pattern with the `u` or `v` flag. */
export function toClassBody(characters: string): string {
  return Array.from(
    characters,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  ).join("");
}

const LINE_SEPARATORS = toClassBody(texts.LINE_SEPARATORS);
const OPENING_BRACKETS = toClassBody(texts.OPENING_BRACKETS);
const CLOSING_BRACKETS = toClassBody(texts.CLOSING_BRACKETS);
const COLON_CHARACTERS = toClassBody(texts.COLONS);
// Matches possibly invisible characters: all except letters, digits and printable ASCII.
const NON_TEXT_PATTERN = String.raw`[^\p{L}\p{N}!-~${LINE_SEPARATORS}${OPENING_BRACKETS}]`;
const PADDING_PATTERN = `[${NON_TEXT_PATTERN}${texts.BLANK_LETTERS}]`;
// The padding pattern stops at the next closing bracket, so that matching takes linear time.
const LABEL_END =
  `[${CLOSING_BRACKETS}][${PADDING_PATTERN}--[${CLOSING_BRACKETS}${COLON_CHARACTERS}]]*` +
  `[${COLON_CHARACTERS}]`;
const LABEL_LINE =
  `([${LINE_SEPARATORS}])(${PADDING_PATTERN}*)` +
  String.raw`(\\*[${OPENING_BRACKETS}][^${LINE_SEPARATORS}]*?${LABEL_END}[^${LINE_SEPARATORS}]*)`;
const TAG_NAME_PATTERN = texts.DELIMITER_TAGS.replaceAll(" ", "|");
const TAG_PADDING = String.raw`[[\n${PADDING_PATTERN}]--＜]*`;
// An opening tag must be in lower case, so that `List<History>` is unchanged.
const DELIMITER_START =
  String.raw`[<＜](?=\\*${TAG_PADDING}` +
  `(?:/${TAG_PADDING}(?i:${TAG_NAME_PATTERN})|${TAG_NAME_PATTERN})` +
  String.raw`(?![\p{L}\p{N}_.\-]))`;
const CODE_LINE = /^([ \t]*)\[([ -Z^-~]{1,100})\]:(.*)$/;
const LINK_TARGET = /^[ \t]*(?:<[!-~]+>|[\w-]*[/.#:][!-~]+)(?:[ \t]+["'(].*["')])?[ \t]*$/;
// A capitalized name may belong to a user who is not in the roster, such as the owner.
const USER_NAME = /^(?!.*\.\w)[ ^]*[A-Z][a-z'][A-Za-z .'-]*$/;
const SENTENCE_START = /^[ \t]*(?:[A-Za-z']+[,.!]?[ \t]+){2}[A-Za-z0-9]/;
const RAW_SEPARATOR = new RegExp(`[${LINE_SEPARATORS}]`, "gv");

/**
 * Inserts a backslash before each `[label]:` that starts a line, and in each delimiter tag.
 * Existing backslashes are escaped too, so distinct inputs have distinct outputs. A line of
 * code whose label is in `codeLabels` is unchanged.
 */
export function escapeText(text: string, codeLabels: readonly string[] = []): string {
  const exemptLabels = new Set<string | undefined>(codeLabels);
  const escapeLine = (match: string, separator: string, padding: string, line: string) => {
    const isExempt = exemptLabels.size && exemptLabels.has(getCodeLabel(padding + line));
    return isExempt ? match : `${separator}${padding}\\${line}`;
  };
  return `\n${text}`
    .replace(compilePattern(LABEL_LINE, "gv"), escapeLine)
    .slice(1)
    .replace(compilePattern(DELIMITER_START, "gv"), "$&\\");
}

/** Yields the labels of the link definitions, footnotes and computed keys in `text`. */
export function* findCodeLabels(text: string): Generator<string> {
  if (!text.includes("]:")) return; // A substring search is far faster than `LABEL_LINE`.
  for (const [, , padding, line] of `\n${text}`.matchAll(compilePattern(LABEL_LINE, "gv"))) {
    const label = getCodeLabel(`${padding}${line}`);
    if (label) yield label;
  }
}

/** Returns `text` as a one-line JSON string, also escaping NEL, U+2028 and U+2029. */
export function quoteText(text: string): string {
  return JSON.stringify(text).replace(
    RAW_SEPARATOR,
    (separator) => `\\u${separator.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function getCodeLabel(line: string): string | undefined {
  const [, indentation, label, value = ""] = CODE_LINE.exec(line) ?? [];
  if (label === undefined || USER_NAME.test(label)) return undefined;
  const isComputedKey = indentation && /[;,{([]$/.test(value) && !SENTENCE_START.test(value);
  return isComputedKey || label.startsWith("^") || LINK_TARGET.test(value) ? label : undefined;
}
