/** A room on the local platform, in which a test acts as the user. */

import { sleep } from "../concurrency.js";
import type { HumanClient } from "../platform/human.js";
import type { Json } from "../protocol/json.js";
import { splitLeadingMentions } from "../protocol/mentions.js";
import { getRecipientIds, type StoredMessage } from "../protocol/messages.js";
import { truncateMiddle } from "../protocol/truncation.js";

const DEFAULT_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 15;

/** A message or an event. */
export interface Line {
  id: string;
  /** `text`, or the event's type. */
  kind: string;
  sender: string;
  senderId: string;
  /** The content without its leading mentions. */
  text: string;
  /** The recipient ids. */
  to: string[];
  /** The delivery status by agent id: delivered, processing, processed or failed. */
  delivery: Record<string, string>;
  metadata: Json;
}

function toLine(message: StoredMessage): Line {
  const metadata = message.metadata ?? {};
  const deliveryStates = Object.entries<{ status: string }>({
    ...(metadata.delivery_status as object),
  });
  return {
    id: message.id,
    kind: message.message_type,
    sender: message.sender_name ?? "",
    senderId: message.sender_id,
    text: splitLeadingMentions(message.content)[1],
    to: getRecipientIds(message),
    delivery: Object.fromEntries(deliveryStates.map(([id, { status }]) => [id, status])),
    metadata,
  };
}

function formatTimeline(timeline: readonly Line[]): string {
  const formattedLines = timeline.map(({ sender, kind, text, delivery }) =>
    [`${sender} (${kind}): ${truncateMiddle(text, 2000)}`, ...Object.values(delivery)].join("  "),
  );
  return formattedLines.join("\n");
}

export class LabRoom {
  /** The id of the last line when `ask` last found the room idle. `ask` reads only later lines. */
  #lastIdleLineId?: string;

  constructor(
    private readonly user: HumanClient,
    readonly id: string,
    private readonly agentIds: readonly string[],
  ) {}

  /** Returns every message and event, oldest first. */
  async timeline(): Promise<Line[]> {
    return (await this.user.listMessages(this.id)).map(toLine);
  }

  /** Sends `text` to the agent ids in `to` (default: the first agent). Returns the message id. */
  say(text: string, to = this.agentIds.slice(0, 1)): Promise<string> {
    return this.user.send(this.id, text, to);
  }

  /** Sends `text`, waits until the room is idle, and returns the last reply to the user. */
  async ask(text: string, to?: string[]): Promise<string> {
    const afterId = this.#lastIdleLineId;
    const id = await this.say(text, to);
    const lines = await this.#pollTimeline(this.#isIdle, DEFAULT_TIMEOUT_MS, afterId);
    this.#lastIdleLineId = lines.at(-1)?.id;
    const [sentLine, ...laterLines] = lines.slice(lines.findIndex((line) => line.id === id));
    const reply = laterLines.findLast((line) => line.to.includes(sentLine?.senderId ?? ""));
    if (reply) return reply.text;
    throw new Error(
      `The room became idle with no reply to ask().\n${formatTimeline(await this.timeline())}`,
    );
  }

  /** Waits until every message to an agent is `processed` or `failed`. */
  quiet(timeoutMs?: number): Promise<Line[]> {
    return this.until(this.#isIdle, timeoutMs);
  }

  /** Waits until the timeline meets `condition`, and returns it. */
  until(condition: (timeline: Line[]) => boolean, timeoutMs = DEFAULT_TIMEOUT_MS): Promise<Line[]> {
    return this.#pollTimeline(condition, timeoutMs);
  }

  readonly #isIdle = (lines: Line[]) =>
    lines.every(({ to, delivery }) =>
      to
        .filter((id) => this.agentIds.includes(id))
        .every((id) => delivery[id] === "processed" || delivery[id] === "failed"),
    );

  async #pollTimeline(condition: (lines: Line[]) => boolean, timeoutMs: number, afterId?: string) {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const lines = (await this.user.listMessages(this.id, afterId)).map(toLine);
      if (condition(lines)) return lines;
      if (performance.now() > deadline) {
        const timeline = formatTimeline(await this.timeline());
        throw new Error(`Timed out after ${timeoutMs / 1000} s.\n${timeline}`);
      }
      await sleep(POLL_INTERVAL_MS);
    }
  }
}
