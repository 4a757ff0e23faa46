/** What an agent does when its contacts change. */

import { randomUUID } from "node:crypto";
import { Semaphore } from "../concurrency.js";
import { UUID } from "../config/connection.js";
import { CONTACT_HUB_SENDER } from "../core/simple-adapter.js";
import { ValidationError } from "../errors.js";
import type { ContactRequest, Room } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import type { ContactEvent } from "../platform/event.js";
import { PAGE_SIZE } from "../platform/rest.js";
import { quoteText } from "../protocol/escaping.js";
import { RecentIds } from "../protocol/queue.js";
import { quoteName } from "../protocol/speakers.js";
import { type ContactTools, createContactTools } from "../tools/methods.js";
import type { Runtime } from "./runtime.js";

const REMEMBERED_REQUESTS = 10_000;
const STRATEGIES = ["disabled", "callback", "hub_room"] as const;

export type ContactEventStrategy = (typeof STRATEGIES)[number];

/** Ignore contact events, call `onEvent`, or put them to the adapter in a room of their own. */
export interface ContactEventConfig {
  strategy?: ContactEventStrategy;
  hubTaskId?: string;
  onEvent?(event: ContactEvent, tools: ContactTools): unknown;
  /** Tell every room's next turn of added and removed contacts, under any strategy. */
  broadcastChanges?: boolean;
}

export function checkContactConfig(config: ContactEventConfig = {}): void {
  const { strategy = "disabled", hubTaskId, onEvent } = config;
  if (!STRATEGIES.includes(strategy)) {
    throw new ValidationError(`The contact strategy is one of: ${STRATEGIES.join(", ")}.`);
  }
  if (strategy === "callback" && !onEvent) {
    throw new ValidationError("The callback strategy needs onEvent.");
  }
  if (hubTaskId != null && !UUID.test(hubTaskId)) {
    throw new ValidationError("hubTaskId must be a UUID.");
  }
}

function describe({ type, payload }: ContactEvent): string {
  switch (type) {
    case "contact_request_received":
      return texts.contactRequestReceived({
        id: payload.id,
        name: quoteName(payload.from_name ?? ""),
        handle: quoteName(payload.from_handle ?? ""),
        message: quoteText(payload.message ?? ""),
      });
    case "contact_request_updated":
      return texts.contactRequestUpdated({ id: payload.id, status: payload.status });
    case "contact_added":
      return texts.contactAdded({
        name: quoteName(payload.name ?? ""),
        handle: quoteName(payload.handle ?? ""),
      });
    case "contact_removed":
      return texts.contactRemoved({ id: payload.id });
  }
}

/** Handles contact events one at a time, in the order that they came. */
export class ContactEvents {
  readonly #strategy: ContactEventStrategy;
  readonly #turn = new Semaphore();
  readonly #requests = new RecentIds(REMEMBERED_REQUESTS);

  constructor(
    private readonly runtime: Runtime,
    private readonly config: ContactEventConfig = {},
  ) {
    this.#strategy = config.strategy ?? "disabled";
  }

  async start(): Promise<void> {
    const { context, link, rest } = this.runtime;
    if (this.#strategy === "hub_room") {
      const chat = { title: texts.CONTACT_HUB_TITLE, task_id: this.config.hubTaskId };
      context.hubRoomId = (await rest.post<Room>("/agent/chats", { chat })).id;
    }
    if (this.config.broadcastChanges || this.#strategy !== "disabled") {
      await link.subscribeAgentContacts();
    }
  }

  /** Requests that came while we were offline are not replayed, but they are still pending. */
  async catchUp(): Promise<void> {
    if (this.#strategy === "disabled") return;
    const tools = createContactTools(this.runtime.rest);
    const pending: ContactRequest[] = [];
    for (let page = 1; pending.length === (page - 1) * PAGE_SIZE; page += 1) {
      pending.push(...(await tools.listContactRequests({ page, pageSize: PAGE_SIZE })).received);
    }
    for (const payload of pending) {
      this.receive({ type: "contact_request_received", payload, roomId: null });
    }
  }

  receive(event: ContactEvent): void {
    const { type, payload } = event;
    const isRequest = type === "contact_request_received";
    if (isRequest && !this.#requests.add(`${payload.id} ${payload.inserted_at}`)) return;
    if (this.config.broadcastChanges && (type === "contact_added" || type === "contact_removed")) {
      for (const { room } of this.runtime.workers.values()) {
        room.session.noteContactNews(describe(event));
      }
    }
    this.runtime.context.background.spawn(this.#turn.run(() => this.#handle(event)));
  }

  async #handle(event: ContactEvent): Promise<void> {
    const { context, rest } = this.runtime;
    if (this.#strategy === "callback") {
      await this.config.onEvent?.(event, createContactTools(rest));
    } else if (context.hubRoomId) {
      await this.runtime.enter(context.hubRoomId)?.submit({
        id: randomUUID(),
        content: describe(event),
        message_type: "text",
        sender_id: CONTACT_HUB_SENDER,
        sender_type: "System",
        inserted_at: new Date().toISOString(),
      });
    }
  }
}
