/** Accessors for a stored message's timestamp, recipients and kind. */

import { NOTICE_MARKER, QUESTION_MARKER, RESUME_KEYS } from "../generated/limits.js";
import type { Message } from "../generated/platform.js";
import { isObject, type Json } from "./json.js";
import { parseMentionedIds, splitLeadingMentions } from "./mentions.js";

/** Microseconds since the Unix epoch. `Date` lacks the precision to order a claim and a post. */
export type Time = number;

export const MIN_TIME: Time = 0;

/** A message with defaults for the fields that the platform may omit. */
export type StoredMessage = Message &
  Required<Pick<Message, "content" | "message_type" | "sender_id" | "sender_type">>;

export function toStoredMessage(message: Message): StoredMessage {
  return { content: "", message_type: "text", sender_id: "", sender_type: "", ...message };
}

/** The platform has no reply-to field, so questions and notices carry a text marker. */
export type Kind = "plain" | "question" | "notice";

const MARKER_BY_KIND = {
  plain: "",
  question: `${QUESTION_MARKER} `,
  notice: `${NOTICE_MARKER} `,
};

export function addMarker(kind: Kind, text: string): string {
  return MARKER_BY_KIND[kind] + text;
}

/** Returns the kind of `message` and its content without the marker, if an agent sent it. */
export function parseKind(message: StoredMessage): { kind: Kind; content: string } {
  if (message.sender_type === "Agent" && message.message_type === "text") {
    const [leadingMentions, body] = splitLeadingMentions(message.content);
    for (const messageKind of ["question", "notice"] as const) {
      if (body.startsWith(MARKER_BY_KIND[messageKind])) {
        return {
          kind: messageKind,
          content: leadingMentions + body.slice(MARKER_BY_KIND[messageKind].length),
        };
      }
    }
  }
  return { kind: "plain", content: message.content };
}

/** Parses an ISO 8601 timestamp, as UTC if it has no zone. Returns NaN if `text` is invalid. */
export function parseTime(text: string | null | undefined): Time {
  if (!text) return MIN_TIME;
  const [, dateTime, fraction = "", zone] = /^(.{19})(\.\d+)?(.*)$/.exec(text) ?? [];
  return Date.parse(`${dateTime}${zone || "Z"}`) * 1000 + Math.round(Number(fraction) * 1e6);
}

export function getSentTime(message: Message): Time {
  return parseTime(message.inserted_at);
}

/** Whether an event metadata key holds state that the agent trusts after a restart. */
export function isReservedKey(key: string): boolean {
  return key.startsWith("band_") || RESUME_KEYS.has(key.split(":", 1)[0] ?? "");
}

type MentionEntry = Json & { id: string };

export function getMessageMentions(message: StoredMessage): MentionEntry[] {
  const mentions = message.metadata?.mentions;
  if (!Array.isArray(mentions)) return parseMentionedIds(message.content).map((id) => ({ id }));
  return mentions.filter((mention) => isObject(mention) && typeof mention.id === "string");
}

/** Returns the ids that `message` is delivered to, excluding mentions of kind `reference`. */
export function getRecipientIds(message: StoredMessage): string[] {
  return getMessageMentions(message)
    .filter((mention) => mention.kind !== "reference")
    .map((mention) => mention.id);
}

export function isAddressedTo(message: StoredMessage, agentId: string): boolean {
  return (
    message.message_type === "text" &&
    message.sender_id !== agentId &&
    getRecipientIds(message).includes(agentId)
  );
}
