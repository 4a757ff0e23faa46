/** Events that the platform pushes to an agent over the WebSocket. */

import type * as wire from "../generated/platform.js";
import { isObject, type Json } from "../protocol/json.js";
import { getSentTime, type StoredMessage, toStoredMessage } from "../protocol/messages.js";
import { JOINED, LOST, REJECTED } from "./socket.js";

export const MESSAGES = "chat_room";
export const PARTICIPANTS = "room_participants";
export const ROOMS = "agent_rooms";
export const CONTACTS = "agent_contacts";
export const CONTROL = "agent_control";

interface EventOf<Type extends string, Payload> {
  type: Type;
  payload: Payload;
  roomId: string | null;
}

export type MessageEvent = EventOf<"message_created", StoredMessage>;

export type ContactEvent =
  | EventOf<"contact_request_received", wire.ContactRequestPayload>
  | EventOf<"contact_request_updated", wire.ContactRequestPayload>
  | EventOf<"contact_added", wire.ContactPayload>
  | EventOf<"contact_removed", wire.ContactPayload>;

export type PlatformEvent =
  | MessageEvent
  | ContactEvent
  | EventOf<"room_added", wire.Room>
  | EventOf<"room_removed", wire.Room>
  | EventOf<"participant_added", wire.ParticipantPayload>
  | EventOf<"participant_removed", wire.ParticipantPayload>
  | EventOf<"agent.control", wire.ControlSignal>
  /** The channel named by `payload` was joined. Earlier events are not replayed. */
  | EventOf<"subscribed", string>
  /** The channel named by `payload` is unsubscribed until its next `subscribed` event. */
  | EventOf<"subscription_lost", string>;

const TEXT_FIELDS = ["name", "handle", "sender_name", "room_id", "inserted_at"];

/** Decodes the event in a frame. Returns undefined if `name` is not a known event. */
export function decodeEvent(
  topic: string,
  name: string,
  rawPayload: Json,
): PlatformEvent | "malformed" | undefined {
  const [channel = "", id = ""] = topic.split(":");
  const roomId = channel === MESSAGES || channel === PARTICIPANTS ? id : null;
  const isValid = TEXT_FIELDS.every((field) => typeof (rawPayload[field] ?? "") === "string");
  const payload =
    isValid && typeof rawPayload.id === "string" ? { ...rawPayload, id: rawPayload.id } : undefined;
  switch (name) {
    case JOINED:
      return { type: "subscribed", payload: channel, roomId };
    case LOST:
      return { type: "subscription_lost", payload: channel, roomId };
    case REJECTED:
      return roomId ? { type: "room_removed", payload: { id }, roomId } : undefined;
    case "message_created":
    case "event_created": {
      const message = payload && toStoredMessage(payload);
      if (!message || !isValidMessage(message)) return "malformed";
      return { type: "message_created", payload: message, roomId };
    }
    case "room_added":
    case "room_removed":
    case "room_deleted": {
      const eventType = name === "room_added" ? name : "room_removed";
      return payload ? { type: eventType, payload, roomId: payload.id } : "malformed";
    }
    case "participant_added":
    case "participant_removed":
    case "contact_request_received":
    case "contact_request_updated":
    case "contact_added":
    case "contact_removed":
      return payload ? { type: name, payload, roomId } : "malformed";
    case "agent.control": {
      if (!isValid || typeof rawPayload.mode !== "string") return "malformed";
      const signal: wire.ControlSignal = { ...rawPayload, mode: rawPayload.mode };
      return { type: name, payload: signal, roomId: signal.room_id ?? null };
    }
    default:
      return undefined;
  }
}

function isValidMessage(message: StoredMessage): boolean {
  const { content, message_type, sender_id, sender_type, metadata, attachments } = message;
  return (
    [content, message_type, sender_id, sender_type].every((field) => typeof field === "string") &&
    isObject(metadata ?? {}) &&
    (attachments == null || (Array.isArray(attachments) && attachments.every(isObject))) &&
    !Number.isNaN(getSentTime(message))
  );
}
