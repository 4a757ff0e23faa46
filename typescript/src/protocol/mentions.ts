/** Resolves names to participants, and parses and renders `@[[id]]` mention markers. */

import { MentionError } from "../errors.js";
import * as texts from "../generated/texts.js";
import { removeHeldSecrets } from "./held-secrets.js";

const MARKER_PATTERN = /@\[\[([\w-]{1,64})\]\]/g;
const LEADING_MARKERS = new RegExp(`^(?:${MARKER_PATTERN.source} ?)*`);

export interface Named {
  id: string;
  name?: string | null;
  handle?: string | null;
}

export function removeAtPrefix(handle: string): string {
  return handle.replace(/^@+/, "");
}

function replaceWhitespace(text: string, separator: string): string {
  return text.trim().replace(/\s+/g, separator);
}

/** Returns the text after the @ in a mention of `participant`. */
export function getMentionLabel(participant: Named): string {
  return removeAtPrefix(
    participant.handle || replaceWhitespace(participant.name || participant.id, "-"),
  );
}

export function listHandles(participants: readonly Named[]): string {
  return (
    participants.map((participant) => `@${getMentionLabel(participant)}`).join(", ") ||
    texts.NO_HANDLES
  );
}

/** An index of participants by id, handle, name and slug, for repeated lookups. */
export class Directory<NamedT extends Named> {
  readonly #byIdOrHandle = new Map<string, NamedT[]>();
  readonly #byName = new Map<string, NamedT[]>();
  readonly #bySlug = new Map<string, NamedT[]>();

  constructor(participants: Iterable<NamedT>) {
    for (const participant of participants) {
      const addToIndex = (index: Map<string, NamedT[]>, alias: string) => {
        const entries = index.get(alias.toLowerCase());
        if (!entries) index.set(alias.toLowerCase(), [participant]);
        else if (entries.at(-1) !== participant) entries.push(participant);
      };
      addToIndex(this.#byIdOrHandle, participant.id);
      addToIndex(this.#byIdOrHandle, removeAtPrefix(participant.handle ?? ""));
      addToIndex(this.#byName, replaceWhitespace(participant.name ?? "", "-"));
      addToIndex(this.#bySlug, getMentionLabel(participant).split("/").at(-1) ?? "");
    }
  }

  /**
   * Looks up `name` as an id, a handle, a display name or an agent's slug, ignoring case.
   * Earlier forms take precedence. Throws `MentionError` if one form has several matches.
   */
  find(name: string): NamedT | undefined {
    const lookupKey = removeAtPrefix(name.trim().replace(MARKER_PATTERN, "$1")).toLowerCase();
    if (!lookupKey) return undefined;
    const matchingParticipants =
      this.#byIdOrHandle.get(lookupKey) ??
      this.#byName.get(replaceWhitespace(lookupKey, "-")) ??
      this.#bySlug.get(lookupKey);
    if (!matchingParticipants || matchingParticipants.length === 1)
      return matchingParticipants?.[0];
    const candidateList = matchingParticipants
      .map((participant) => (participant.handle ? `@${participant.handle}` : participant.id))
      .join(", ");
    throw new MentionError(texts.nameAmbiguous({ name, candidates: candidateList }));
  }
}

export function findParticipant<NamedT extends Named>(
  name: string,
  participants: readonly NamedT[],
): NamedT | undefined {
  return new Directory(participants).find(name);
}

export function parseMentionedIds(content: string): string[] {
  return Array.from(content.matchAll(MARKER_PATTERN), ([, id]) => id as string);
}

/** Replaces each marker in `content` with its @handle. Ids not in `labels` are unchanged. */
export function renderMentions(content: string, labels: ReadonlyMap<string, string>): string {
  return content.replace(MARKER_PATTERN, (marker, id) =>
    labels.has(id) ? `@${labels.get(id)}` : marker,
  );
}

/** Prepends a marker for each recipient that `content` does not mention, as the platform does. */
export function addLeadingMentions(content: string, recipients: readonly Named[]): string {
  const lowercaseContent = content.toLowerCase();
  const isNamed = ({ id, handle, name }: Named) =>
    [`[[${id}]]`, handle, name].some(
      (alias) => alias && lowercaseContent.includes(`@${alias.toLowerCase()}`),
    );
  const missingMarkers = recipients
    .filter((participant) => !isNamed(participant))
    .map((participant) => `@[[${participant.id}]] `);
  return missingMarkers.join("") + content;
}

/** Splits `content` into its leading mention markers and the remaining text. */
export function splitLeadingMentions(content: string): [leading: string, body: string] {
  const leadingMarkers = LEADING_MARKERS.exec(content)?.[0] ?? "";
  return [leadingMarkers, content.slice(leadingMarkers.length)];
}

export function removeMention(markers: string, id: string): string {
  return markers.replaceAll(`@[[${id}]] `, "").replaceAll(`@[[${id}]]`, "");
}

/** Whether two texts are equal, ignoring mentions and held secrets, which sending rewrites. */
export function isSameText(
  firstText: string,
  secondText: string,
  participants: readonly Named[],
): boolean {
  const namePatterns = participants
    .flatMap((participant) => [participant.handle || [], participant.name || []].flat())
    .sort((leftName, rightName) => rightName.length - leftName.length)
    .map((name) => `@${RegExp.escape(name)}`);
  // The platform may replace only the owner's handle with a marker, leaving `/slug` after it.
  const mentionRegex = new RegExp(
    `(?:${[MARKER_PATTERN.source, ...namePatterns].join("|")})(?:/[\\w-]+)?`,
    "gi",
  );
  const normalizeText = (text: string) =>
    replaceWhitespace(removeHeldSecrets(text).replace(mentionRegex, ""), " ");
  return normalizeText(firstText) === normalizeText(secondText);
}
