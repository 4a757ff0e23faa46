/** A registry of this process's keys and passwords, which are redacted from outgoing data. */

import { PLACEHOLDER } from "../generated/redaction.js";
import * as texts from "../generated/texts.js";
import { mapStrings, toJson } from "./json.js";
import { isFullMatch } from "./secret-shapes.js";

// Secrets shorter than `MIN_SECRET_LENGTH` are ignored: redacting them would corrupt normal text.
const MIN_SECRET_LENGTH = 8;

// Maps each secret to a regex for its escaped forms, or to the secret itself if it has none.
const patternBySecret = new Map<string, RegExp | string>();

/** Registers a key or password, so that it is redacted from this process's outgoing data. */
export function holdSecret(value: string | null | undefined): void {
  const secret = value?.trim() ?? "";
  if (secret.length < MIN_SECRET_LENGTH) return;
  const pattern = /^[\w-]+$/.test(secret)
    ? secret
    : new RegExp([...secret].map(buildCharacterPattern).join(""), "g");
  patternBySecret.set(secret, pattern);
}

/** Registers `key` as a secret, unless it is a placeholder for a server that accepts any key. */
export function holdProviderKey(key: string | null | undefined): void {
  if (key && !isFullMatch(PLACEHOLDER, key)) holdSecret(key);
}

/** Registers the provider keys in `process.env`, which frameworks read directly. */
export function holdEnvironmentKeys(): void {
  for (const [name, value] of Object.entries(process.env)) {
    if (name.endsWith("API_KEY")) holdProviderKey(value);
  }
}

/** Unregisters a secret that is no longer valid. */
export function releaseSecret(secret: string): void {
  patternBySecret.delete(secret);
}

/** Masks registered secrets only: a reply may legitimately contain secret-like text. */
export function removeHeldSecrets(text: string): string {
  if (text.length < MIN_SECRET_LENGTH) return text;
  // Replace the longest secret first, because one secret may contain another.
  return findHeldSecrets(text)
    .sort(([leftSecret], [rightSecret]) => rightSecret.length - leftSecret.length)
    .reduce((maskedText, [, pattern]) => maskedText.replaceAll(pattern, texts.REDACTED), text);
}

/** Applies `removeHeldSecrets` to each key and string of `document`, keeping it valid JSON. */
export function removeHeldSecretsFromJson(document: string): string {
  if (!findHeldSecrets(document).length) return document;
  try {
    return toJson(mapStrings(JSON.parse(document), removeHeldSecrets));
  } catch {
    // An uploaded file may have a JSON content type but invalid JSON.
    return removeHeldSecrets(document);
  }
}

function findHeldSecrets(text: string): [string, RegExp | string][] {
  return [...patternBySecret].filter(([, pattern]) =>
    typeof pattern === "string" ? text.includes(pattern) : text.search(pattern) >= 0,
  );
}

/** Returns a regex for `character`: literal, percent-encoded or JSON-escaped, even repeatedly. */
function buildCharacterPattern(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const percentEncoded = Buffer.from(character).toString("hex").replace(/../g, "%(?:25)?$&");
  const unicodeEscaped = Buffer.from(character, "utf16le")
    .swap16()
    .toString("hex")
    .replace(/.{4}/g, "\\\\{1,8}u$&");
  const encodingPatterns = [
    `\\\\{0,7}${RegExp.escape(character)}`,
    `(?i:${percentEncoded}|${unicodeEscaped})`,
  ];
  if ("\b\f\n\r\t".includes(character))
    encodingPatterns.push(`\\\\{1,8}${JSON.stringify(character)[2]}`);
  if (character === " ") encodingPatterns.push("\\+");
  return `(?:${encodingPatterns.join("|")})`;
}
