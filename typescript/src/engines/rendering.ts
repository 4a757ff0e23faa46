/** Converts transcript entries to a provider's message format. */

import {
  createSaid,
  type Entry,
  formatAttributed,
  isExchangeStart,
  parseHistory,
  type Said,
  type ToolUse,
} from "../core/transcript.js";
import type { HistoryConverter, HistoryItem } from "../core/types.js";
import * as texts from "../generated/texts.js";
import { TOOLS } from "../generated/tools.js";
import { getCallArguments, type Image } from "../tools/calls.js";

export type Role = "user" | "assistant";

/** Renders other senders as named `user` messages, and each tool call with its result. */
export abstract class MessageConverter<Message> implements HistoryConverter<Message[]> {
  constructor(private agentName = "") {}

  setAgentName(name: string): void {
    this.agentName = name;
  }

  convert(rawHistory: readonly Partial<HistoryItem>[]): Message[] {
    return this.renderEntries(parseHistory(rawHistory, this.agentName));
  }

  renderEntries(entries: Iterable<Entry>): Message[] {
    const messages: Message[] = [];
    for (const message of ensureUserFirst(entries).flatMap((entry) => this.#renderEntry(entry))) {
      const lastMessage = messages.at(-1);
      const mergedMessage = lastMessage && this.merge?.(lastMessage, message);
      if (mergedMessage) messages.pop();
      messages.push(mergedMessage ?? message);
    }
    return messages;
  }

  protected abstract renderText(role: Role, text: string): Message;

  /** Renders the tool calls of one response, followed by their results. */
  protected abstract renderToolUse(toolUse: ToolUse): Message[];

  /** Merges adjacent messages if the provider requires it; otherwise returns undefined. */
  protected merge?(first: Message, second: Message): Message | undefined;

  #renderEntry(entry: Entry): Message[] {
    if (entry.kind === "toolUse") return this.renderToolUse(entry);
    return [
      entry.own
        ? this.renderText("assistant", entry.text)
        : this.renderText("user", formatAttributed(entry)),
    ];
  }
}

/** Prepends a user entry if needed, since providers require the first role to be `user`. */
export function ensureUserFirst(sourceEntries: Iterable<Entry>): Entry[] {
  const entries = [...sourceEntries];
  if (entries[0] && !isExchangeStart(entries[0]))
    entries.unshift(createSaid(texts.LOOP_HISTORY_INTRO));
  return entries;
}

/** Returns `entry` if it is text, or else its successful `band_send_message` calls as text. */
export function getTextEntries(entry: Entry): Said[] {
  if (entry.kind === "said") return [entry];
  return entry.results
    .filter(({ call, isError }) => call.name === TOOLS.band_send_message.name && !isError)
    .map(({ call }) => createSaid(String(getCallArguments(call).content), { own: true }));
}

/** Returns a round's images, if any, as a `user` message, the only role most APIs allow. */
export function buildImageMessage<Part>({ results }: ToolUse, toPart: (image: Image) => Part) {
  const content = results.flatMap((result) => result.images.map(toPart));
  return content.length ? [{ role: "user" as const, content }] : [];
}

export function toImageUrlPart({ mediaType, base64 }: Image) {
  return { type: "image_url", image_url: { url: `data:${mediaType};base64,${base64}` } };
}
