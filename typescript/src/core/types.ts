/** The input types that an adapter receives for a turn. */

import type { Attachment } from "../generated/platform.js";
import type { Json } from "../protocol/json.js";
import { removeMention, renderMentions, splitLeadingMentions } from "../protocol/mentions.js";
import {
  getMessageMentions,
  getSentTime,
  parseKind,
  type StoredMessage,
} from "../protocol/messages.js";
import { formatMessage, SpeakerDirectory } from "../protocol/speakers.js";
import type { AgentTools } from "../tools/agent-tools.js";

/** The types of a handler's `tools`. `FakeAgentTools` is compatible with them. */
export type TurnTools = AgentTools;
export type AdapterToolsProtocol = AgentTools;
export type AgentToolsProtocol = AgentTools;

/** An incoming message. In `content` and `text`, mentions are rendered as @handles. */
export interface PlatformMessage {
  id: string;
  roomId: string;
  content: string;
  senderId: string;
  senderType: string;
  senderName: string | null;
  messageType: string;
  metadata: Json;
  createdAt: Date;
  /** `content` without the leading mention of this agent. Other whitespace is preserved. */
  text?: string;
  attachments?: readonly Attachment[];
  /** The sender's label in model input, unique among the room's speakers. */
  senderLabel?: string | null;
  /** The labels of link definitions and other code in the content that need no escape. */
  codeLabels?: readonly string[];
}

/** A `PlatformMessage` with every optional field set, as the runtime provides it. */
export type ReceivedMessage = Required<PlatformMessage>;

export function toReceivedMessage(message: PlatformMessage): ReceivedMessage {
  return { text: message.content, attachments: [], senderLabel: null, codeLabels: [], ...message };
}

/** Returns a copy of `message` with `senderLabel` and `codeLabels` resolved from `speakers`. */
export function resolveLabels(
  message: ReceivedMessage,
  speakers: SpeakerDirectory,
): ReceivedMessage {
  return {
    ...message,
    senderLabel: speakers.getLabel(message.senderId, message.senderName, message.senderType),
    codeLabels: speakers.listCodeLabels(message.text),
  };
}

/** Returns `[sender]: content`, escaped to prevent spoofing another speaker's message. */
export function formatForLlm(message: PlatformMessage): string {
  const { senderId, senderName, senderType, senderLabel } = message;
  const speakerLabel =
    senderLabel || new SpeakerDirectory().getLabel(senderId, senderName, senderType);
  return formatMessage(speakerLabel, message.content, message.codeLabels);
}

/** Converts a stored `message` for an adapter. `roster` maps participant ids to handles. */
export function toPlatformMessage(
  message: StoredMessage,
  room: { id: string; agentId: string },
  roster: ReadonlyMap<string, string>,
): ReceivedMessage {
  const nonRosterHandles = getMessageMentions(message)
    .filter(({ id, handle }) => handle && !roster.has(id))
    .map(({ id, handle }) => [id, String(handle)] as const);
  const handlesById = nonRosterHandles.length ? new Map([...nonRosterHandles, ...roster]) : roster;
  const { content } = parseKind(message);
  const [leadingMentions, body] = splitLeadingMentions(content);
  return {
    id: message.id,
    roomId: room.id,
    content: renderMentions(content, handlesById),
    text: renderMentions(removeMention(leadingMentions, room.agentId) + body, handlesById),
    senderId: message.sender_id,
    senderType: message.sender_type,
    senderName: message.sender_name ?? null,
    messageType: message.message_type,
    metadata: message.metadata ?? {},
    createdAt: new Date(getSentTime(message) / 1000),
    attachments: message.attachments ?? [],
    senderLabel: null,
    codeLabels: [],
  };
}

/** One item of `HistoryProvider.raw`. */
export type HistoryItem = {
  role: "assistant" | "user";
  content: string;
  sender_name: string | null;
  sender_type: string;
  message_type: string;
  metadata: Json;
  id: string;
  sender_id: string;
  is_own: boolean;
  text: string;
  sender_label?: string | null;
  code_labels?: readonly string[];
  attachments: readonly Attachment[];
};

export function toHistoryItem(message: ReceivedMessage, agentId: string): HistoryItem {
  return {
    role: message.senderType === "Agent" ? "assistant" : "user",
    content: message.content,
    sender_name: message.senderName,
    sender_type: message.senderType,
    message_type: message.messageType,
    metadata: message.metadata,
    id: message.id,
    sender_id: message.senderId,
    is_own: message.senderId === agentId,
    text: message.text,
    sender_label: message.senderLabel,
    code_labels: message.codeLabels,
    attachments: message.attachments,
  };
}

export interface HistoryConverter<Converted> {
  convert(raw: HistoryItem[]): Converted;
  setAgentName?(name: string): void;
}

/** The history before the current message, oldest first. A `raw` function is called lazily. */
export class HistoryProvider {
  #itemsOrLoader: HistoryItem[] | (() => HistoryItem[]);

  constructor(raw: HistoryItem[] | (() => HistoryItem[]) = []) {
    this.#itemsOrLoader = raw;
  }

  get raw(): HistoryItem[] {
    if (typeof this.#itemsOrLoader === "function") this.#itemsOrLoader = this.#itemsOrLoader();
    return this.#itemsOrLoader;
  }

  get length(): number {
    return this.raw.length;
  }

  convert<Converted>(converter: HistoryConverter<Converted>): Converted {
    return converter.convert(this.raw);
  }
}

export interface AgentInput {
  message: PlatformMessage;
  tools: TurnTools;
  history: HistoryProvider;
  /** The roster notice, or null if the roster has not changed. */
  participantsMessage: string | null;
  contactsMessage: string | null;
  /** Whether this is the room's first turn in this process. */
  isSessionBootstrap: boolean;
  roomId: string;
}

/** Token counts reported by the provider. `outputTokens` includes reasoning tokens. */
export interface TurnUsage {
  inputTokens?: number;
  outputTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}
