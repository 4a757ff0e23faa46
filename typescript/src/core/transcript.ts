/** A room's conversation history as typed entries, with parsing, repair and a size limit. */

import * as texts from "../generated/texts.js";
import { isObject, parseJson, toJson } from "../protocol/json.js";
import { formatMessage, quoteValue, SpeakerDirectory } from "../protocol/speakers.js";
import { countCharacters, truncateMiddle } from "../protocol/truncation.js";
import { createErrorResult, createResult, type ToolCall, type ToolResult } from "../tools/calls.js";
import { explainMasks } from "../tools/replay.js";
import type { HistoryItem } from "./types.js";

export const MAX_TRANSCRIPT_CHARACTERS = 200_000;
const MIN_TRANSCRIPT_CHARACTERS = 2000;
const OMISSION_NOTICE_CHARACTERS = 100;
// A base64 image uses far fewer tokens than text of the same length.
const IMAGE_SIZE_DIVISOR = 50;
// Estimated characters of roles, ids and JSON keys that a request adds per message and per call.
const MESSAGE_OVERHEAD = 50;
const CALL_OVERHEAD = 250;
const MAX_CALL_ID_CHARACTERS = 40; // OpenAI rejects longer tool call ids.

/** A text entry from a participant, the system or, if `own` is true, this agent. */
export interface Said {
  readonly kind: "said";
  readonly text: string;
  readonly speaker: string;
  readonly own: boolean;
  readonly codeLabels?: readonly string[];
}

/** A model response with tool calls. Each result references its call, so none is orphaned. */
export interface ToolUse {
  readonly kind: "toolUse";
  readonly results: readonly ToolResult[];
  readonly text: string;
  /** The provider's original response, including signatures, to resend in later requests. */
  readonly native?: unknown;
}

export type Entry = Said | ToolUse;

export function createSaid(
  text: string,
  { speaker = texts.SYSTEM_SPEAKER, own = false } = {},
): Said {
  return { kind: "said", text, speaker, own };
}

export function createToolUse(
  results: readonly ToolResult[],
  text = "",
  native?: unknown,
): ToolUse {
  return { kind: "toolUse", results, text, native };
}

export function formatAttributed({ speaker, text, codeLabels }: Said): string {
  return formatMessage(speaker, text, codeLabels);
}

/**
 * Joins `messages` into at most `limit` characters, omitting the middle ones if necessary.
 * Text is truncated before it is escaped and labelled: truncating afterwards could move a label to
 * the start of a line, or attribute one speaker's text to another.
 */
export function joinMessages(messages: readonly Said[], limit: number): string {
  const fullText = messages.map(formatAttributed).join("\n");
  if (countCharacters(fullText) < limit) return fullText;
  // Escaping adds at most 25%, so each truncated message fits in half of `limit`.
  const maxCharacters = Math.floor(limit / 3);
  const lines = messages.map((message) =>
    formatAttributed({ ...message, text: truncateMiddle(message.text, maxCharacters) }),
  );
  const lineLengths = lines.map((line) => countCharacters(line) + 1);
  const characterBudget = limit - OMISSION_NOTICE_CHARACTERS;
  const headEndIndex = countSizesWithinBudget(lineLengths, Math.floor(characterBudget / 2));
  const tailBudget = characterBudget - sumBy(lineLengths.slice(0, headEndIndex), Number);
  const tailStartIndex =
    lines.length - countSizesWithinBudget(lineLengths.slice(headEndIndex).reverse(), tailBudget);
  const omissionNotice = createSaid(
    texts
      .truncationMarker({ count: sumBy(lineLengths.slice(headEndIndex, tailStartIndex), Number) })
      .trim(),
  );
  if (headEndIndex < tailStartIndex)
    lines.splice(headEndIndex, tailStartIndex - headEndIndex, formatAttributed(omissionNotice));
  return lines.join("\n");
}

/** Returns the length of the longest prefix of `sizes` whose sum is at most `characterBudget`. */
function countSizesWithinBudget(sizes: readonly number[], characterBudget: number): number {
  let totalSize = 0;
  for (const [index, size] of sizes.entries()) {
    totalSize += size;
    if (totalSize > characterBudget) return index;
  }
  return sizes.length;
}

export function createUnknownResult(call: ToolCall): ToolResult {
  return createErrorResult(call, texts.OUTCOME_UNKNOWN);
}

/** Converts a raw history `item` to `Said`. `speakers` supplies a missing `sender_label`. */
export function parseTextItem(
  item: Partial<HistoryItem>,
  agentName = "",
  speakers?: SpeakerDirectory,
): Said {
  const speaker =
    item.sender_label ||
    (speakers ?? new SpeakerDirectory()).getLabel(
      item.sender_id ?? "",
      item.sender_name,
      item.sender_type ?? "",
    );
  // The runtime sets `is_own` by id. For a manually built `item`, compare its role and name.
  const isOwn = item.is_own ?? (item.role === "assistant" && item.sender_name === agentName);
  const attachmentEntries = item.attachments?.map(({ name, id }) =>
    texts.attachmentEntry({ name: quoteValue(name ?? ""), id }),
  );
  const attachmentText = attachmentEntries?.length
    ? `\n${texts.attachments({ files: attachmentEntries.join(", ") })}`
    : "";
  const message = createSaid((item.text || item.content || "") + attachmentText, {
    speaker,
    own: isOwn,
  });
  return item.code_labels?.length ? { ...message, codeLabels: item.code_labels } : message;
}

function isForeignEvent({ is_own, sender_name }: Partial<HistoryItem>, agentName: string): boolean {
  return !(is_own ?? (!agentName || !sender_name || sender_name === agentName));
}

function indexSpeakers(
  historyItems: readonly Partial<HistoryItem>[],
  agentName: string,
): SpeakerDirectory {
  const speakerDirectory = new SpeakerDirectory();
  speakerDirectory.add(texts.SPEAKER_SELF, agentName);
  for (const item of historyItems) speakerDirectory.add(item.sender_id ?? "", item.sender_name);
  return speakerDirectory;
}

/** Parses `HistoryProvider.raw`. Drops orphaned tool results and adds missing ones as errors. */
export function parseHistory(raw: readonly Partial<HistoryItem>[], agentName = ""): Entry[] {
  const entries: Entry[] = [];
  const pendingCalls = new Map<string, { index: number; call: ToolCall }>();
  const usedIds = new Set<string>();
  const speakers = indexSpeakers(raw, agentName);
  for (const item of raw) {
    const messageType = item.message_type ?? "text";
    const textEntry = messageType === "text" ? parseTextItem(item, agentName, speakers) : undefined;
    if (textEntry?.text.trim()) entries.push(textEntry);
    if (isForeignEvent(item, agentName)) continue;
    const event = messageType.startsWith("tool_") && parseJson(item.content ?? "");
    if (!isObject(event) || typeof event.tool_call_id !== "string") continue;
    const { name, tool_call_id: id } = event;
    const pendingCall = pendingCalls.get(id);
    // A sent message is already in the history, so its `band_send_message` call is a duplicate.
    if (
      messageType === "tool_call" &&
      typeof name === "string" &&
      name &&
      name !== "band_send_message"
    ) {
      const call = {
        id: sanitizeCallId(id),
        name: sanitizeToolName(name),
        input: event.args || {},
      };
      // Some providers reuse tool call ids across turns.
      if (!id || usedIds.has(call.id)) call.id = sanitizeCallId(`call_${entries.length}_${id}`);
      usedIds.add(call.id);
      pendingCalls.set(id, { index: entries.length, call });
      entries.push(createToolUse([explainMasks(createUnknownResult(call))]));
    } else if (messageType === "tool_result" && pendingCall) {
      pendingCalls.delete(id);
      const result = createResult(pendingCall.call, event.output, Boolean(event.is_error));
      entries[pendingCall.index] = createToolUse([explainMasks(result)]);
    }
  }
  return entries;
}

/** Replaces characters that providers reject. `name` may come from a different provider. */
export function sanitizeToolName(name: string): string {
  return name.replace(/[^A-Za-z0-9_-]/gu, "_").slice(0, 64);
}

function sanitizeCallId(id: string): string {
  return sanitizeToolName(id).slice(0, MAX_CALL_ID_CHARACTERS);
}

/** Returns whether `entry` can start a conversation: it is text from another speaker. */
export function isExchangeStart(entry: Entry): boolean {
  return entry.kind === "said" && !entry.own;
}

function sumBy<Item>(items: readonly Item[], getValue: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + getValue(item), 0);
}

function estimateSize(entry: Entry): number {
  if (entry.kind === "said") return countCharacters(entry.text + entry.speaker) + MESSAGE_OVERHEAD;
  const { results, text, native } = entry;
  const callSize = countCharacters(text + results.map(({ call }) => toJson(call.input)).join(""));
  const nativeSize = native ? toJson(native).length : 0; // `native` includes reasoning blocks.
  const imageSize = sumBy(results, (result) =>
    sumBy(result.images, (image) => image.base64.length),
  );
  const resultSize = sumBy(results, (result) => countCharacters(result.text) + CALL_OVERHEAD);
  return Math.max(callSize, nativeSize) + resultSize + Math.floor(imageSize / IMAGE_SIZE_DIVISOR);
}

/**
 * A list of entries that is trimmed to half of `limit` when its size exceeds `limit`.
 * Infrequent trimming keeps the provider's prompt cache valid between trims.
 */
export class Transcript implements Iterable<Entry> {
  #entries: Entry[];
  #totalSize: number;
  #turnStart: number;
  #rosterEntry?: Said;
  readonly #configuredLimit: number;

  constructor(
    entries: readonly Entry[] = [],
    public limit = MAX_TRANSCRIPT_CHARACTERS,
  ) {
    this.#configuredLimit = limit;
    this.#entries = [...entries];
    this.#totalSize = sumBy(entries, estimateSize);
    this.#turnStart = entries.length;
  }

  [Symbol.iterator](): Iterator<Entry> {
    return this.#entries.values();
  }

  /** The entries before the current turn. */
  get previous(): Entry[] {
    return this.#entries.slice(0, this.#turnStart);
  }

  /** The current turn's entries: notices, the incoming message, tool calls and replies. */
  get current(): Entry[] {
    return this.#entries.slice(this.#turnStart);
  }

  beginTurn(entries: readonly Said[], roster?: string | null): void {
    this.#turnStart = this.#entries.length;
    const rosterEntries = roster ? [createSaid(roster)] : [];
    this.#rosterEntry = rosterEntries[0] ?? this.#rosterEntry;
    this.add(...rosterEntries, ...entries);
  }

  add(...entries: Entry[]): void {
    this.#entries.push(...entries);
    this.#totalSize += sumBy(entries, estimateSize);
    if (this.#totalSize > this.limit) this.#trim(Math.floor(this.limit / 2));
  }

  /** Removes `entries`, compared by identity, from the previous turns. */
  removeEntries(entries: readonly Entry[]): void {
    if (!entries.length) return;
    const removedEntries = new Set(entries);
    const retainedEntries = this.previous.filter((entry) => !removedEntries.has(entry));
    this.#setEntries(retainedEntries, this.current);
  }

  /** If previous turns have more than `count` entries, trims them to about `count / 2`. */
  limitPreviousEntries(count: number): void {
    if (this.#turnStart <= count) return;
    this.#trim(sumBy(this.#entries.slice(this.#turnStart - Math.floor(count / 2)), estimateSize));
  }

  /** Halves the transcript after a context overflow. Returns whether its size decreased. */
  shrink(): boolean {
    const initialSize = this.#totalSize;
    this.limit = Math.max(Math.floor((initialSize * 3) / 4), MIN_TRANSCRIPT_CHARACTERS);
    this.#trim(Math.floor(initialSize / 2));
    if (this.#totalSize >= initialSize && initialSize > MIN_TRANSCRIPT_CHARACTERS) {
      this.#setEntries([], this.current.map(halveEntry));
    }
    // Nothing was removed, so the transcript did not cause the overflow: restore `limit`.
    if (this.#totalSize >= initialSize) this.limit = this.#configuredLimit;
    return this.#totalSize < initialSize;
  }

  #trim(targetSize: number): void {
    const { previous, current } = this;
    let excessSize = this.#totalSize - targetSize;
    let startIndex = 0;
    // Remove complete exchanges, so that the first remaining entry is another speaker's message.
    for (const entry of previous) {
      if (excessSize <= 0 && isExchangeStart(entry)) break;
      excessSize -= estimateSize(entry);
      startIndex += 1;
    }
    for (const toolUseEntry of current.filter((entry) => entry.kind === "toolUse").slice(0, -1)) {
      if (excessSize <= 0) break;
      current.splice(current.indexOf(toolUseEntry), 1);
      excessSize -= estimateSize(toolUseEntry);
    }
    this.#setEntries(previous.slice(startIndex), current);
  }

  #setEntries(previousEntries: Entry[], currentEntries: Entry[]): void {
    const rosterEntry = this.#rosterEntry;
    if (
      rosterEntry &&
      !previousEntries.includes(rosterEntry) &&
      !currentEntries.includes(rosterEntry)
    )
      previousEntries.unshift(rosterEntry);
    this.#entries = [...previousEntries, ...currentEntries];
    this.#turnStart = previousEntries.length;
    this.#totalSize = sumBy(this.#entries, estimateSize);
  }
}

function halveEntry(entry: Entry): Entry {
  const halveText = (text: string) =>
    truncateMiddle(
      text,
      Math.floor(Math.max(countCharacters(text), MIN_TRANSCRIPT_CHARACTERS) / 2),
    );
  if (entry.kind === "said") return { ...entry, text: halveText(entry.text) };
  const results = entry.results.map((result) => ({
    ...result,
    text: halveText(result.text),
    images: [],
  }));
  return { ...entry, results };
}
