/** Builds speaker labels that a participant cannot spoof with a display name. */

import * as texts from "../generated/texts.js";
import { escapeText, findCodeLabels, quoteText, toClassBody } from "./escaping.js";
import { compilePattern } from "./patterns.js";
import { getFirstCharacters } from "./truncation.js";

const MAX_NAME_CHARACTERS = 100;

const BRACKET_CHARACTERS = toClassBody(texts.OPENING_BRACKETS + texts.CLOSING_BRACKETS);
const UNSAFE_IN_LABEL = new RegExp(
  `[${BRACKET_CHARACTERS}${toClassBody(texts.LINE_SEPARATORS)}]`,
  "gu",
);
const RESERVED_CHARACTERS = toClassBody(
  texts.COLONS + texts.RESERVED_IN_NAMES + texts.BLANK_LETTERS,
);
// A colon inside a word, as in `slack:U1`, cannot end a label.
const UNSAFE_IN_NAME = new RegExp(
  "(?!(?<=[A-Za-z0-9]):[A-Za-z0-9])" +
    String.raw`[\p{C}\p{Z}${BRACKET_CHARACTERS}${RESERVED_CHARACTERS}]`,
  "gu",
);
const HOMOGLYPH_TABLE = new Map(
  texts.HOMOGLYPHS.split(" ").map((homoglyphPair) => [homoglyphPair[0], homoglyphPair[1]]),
);
const LATIN_LIKE = new RegExp(`[${texts.LATIN_LIKE_RANGES}]`, "u");
// Matches an ASCII letter adjacent to a letter that is neither Latin nor East Asian.
const OTHER_LETTER = String.raw`[[\p{L}\p{Nl}\p{No}]--[\x00-\u017f\u2e80-\ud7ff]]`;
const MIXED_SCRIPTS = `[A-Za-z]${OTHER_LETTER}|${OTHER_LETTER}[A-Za-z]`;
const PRINTABLE_ASCII = /^[ -~]*$/;
const WORD_PATTERN = /[\p{L}\p{N}]+/gu;
const PLAIN_WORD = String.raw`[\p{L}\p{N}_'/-]+(?:\.[\p{L}\p{N}_'/-]+)*`;
const PLAIN_VALUE = `^${PLAIN_WORD}(?: ${PLAIN_WORD}){0,2}$`;
const SYSTEM_SKELETON = texts.SYSTEM_SPEAKER.toLowerCase();

/** Returns `[label]: text`, escaped so that it parses as exactly one message. */
export function formatMessage(label: string, text: string, codeLabels?: readonly string[]): string {
  return texts.speakerLine({
    label: label.replace(UNSAFE_IN_LABEL, " "),
    text: escapeText(text, codeLabels),
  });
}

/** Returns `name` on one line, without control characters or label punctuation. */
export function sanitizeName(name: string): string {
  const normalizedName = getFirstCharacters(name, MAX_NAME_CHARACTERS).normalize("NFKC");
  return normalizedName.replace(UNSAFE_IN_NAME, " ").replace(/ +/g, " ").trim();
}

/** Quotes a file name or title for a notice, unless `value` is at most 3 plain words. */
export function quoteValue(value: string): string {
  return compilePattern(PLAIN_VALUE, "u").test(value) ? value : quoteText(value);
}

/** Sanitizes and quotes a participant's name or handle for use in a notice. */
export function quoteName(name: string): string {
  return name && quoteValue(sanitizeName(name));
}

/** The current and previous participants of a room, indexed by confusable skeleton. */
export class SpeakerDirectory {
  readonly #entries = new Set<string>();
  readonly #handleById = new Map<string, string>();
  readonly #idsBySkeleton = new Map<string, Set<string>>();
  readonly #reservedWords = new Set([SYSTEM_SKELETON, getSkeleton(texts.SPEAKER_SELF)]);

  add(id: string, name?: string | null, handle?: string | null): void {
    if (handle && this.#handleById.get(id) !== handle) {
      this.#handleById.set(id, handle);
      for (const word of listSkeletons(handle)) this.#reservedWords.add(word);
    }
    if (name && !this.#entries.has(`${id} ${name}`)) {
      this.#entries.add(`${id} ${name}`);
      const skeleton = getSkeleton(name);
      this.#idsBySkeleton.set(skeleton, (this.#idsBySkeleton.get(skeleton) ?? new Set()).add(id));
      for (const word of listSkeletons(name)) this.#reservedWords.add(word);
    }
  }

  /** Returns the sender's name, with its handle and kind if the name alone is ambiguous. */
  getLabel(id: string, senderName: string | null | undefined, senderType: string): string {
    if (senderType === texts.SYSTEM_SPEAKER) return texts.SYSTEM_SPEAKER;
    const name = senderName || senderType || texts.UNKNOWN_SPEAKER;
    const sanitizedName = sanitizeName(name);
    const skeleton = getSkeleton(name);
    const senderIds = this.#idsBySkeleton.get(skeleton);
    const isAmbiguous =
      senderIds?.values().some((otherId) => otherId !== id) ||
      !skeleton ||
      skeleton.includes(SYSTEM_SKELETON) ||
      sanitizedName !== name ||
      LATIN_LIKE.test(name) ||
      (!PRINTABLE_ASCII.test(name) && compilePattern(MIXED_SCRIPTS, "v").test(removeMarks(name)));
    if (!isAmbiguous) return name;
    return texts.speakerWithHandle({
      name: sanitizedName || texts.UNKNOWN_SPEAKER,
      handle: sanitizeName(this.#handleById.get(id) || id) || texts.UNKNOWN_SPEAKER,
      kind: senderType === "Agent" ? texts.ROSTER_KIND_AGENT : texts.ROSTER_KIND_PERSON,
    });
  }

  /** Returns the code labels in `text` that match no speaker and so need no escaping. */
  listCodeLabels(text: string): string[] {
    const isReserved = (word: string) => this.#reservedWords.has(word);
    return [...new Set(findCodeLabels(text))].filter(
      (label) => !label.includes("@") && !listSkeletons(label).some(isReserved),
    );
  }
}

function removeMarks(name: string): string {
  return getFirstCharacters(name, MAX_NAME_CHARACTERS).normalize("NFKD").replace(/\p{M}/gu, "");
}

function replaceHomoglyphs(text: string): string {
  return Array.from(text, (character) => HOMOGLYPH_TABLE.get(character) ?? character).join("");
}

function splitWords(name: string): string[] {
  return (
    replaceHomoglyphs(replaceHomoglyphs(removeMarks(name)).toLowerCase()).match(WORD_PATTERN) ?? []
  );
}

/** Returns a key that is equal for visually confusable names, based on Unicode TR39. */
function getSkeleton(name: string): string {
  return splitWords(name).join("").replaceAll("rn", "m");
}

/** Returns the skeletons of `name` and its words, except single characters as in `Agent 1`. */
function listSkeletons(name: string): string[] {
  const words = splitWords(name).filter((word) => word.length > 1);
  return [getSkeleton(name), ...words.map((word) => word.replaceAll("rn", "m"))];
}
