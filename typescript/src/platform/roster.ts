/** The participants of a room. */

import { MentionError } from "../errors.js";
import type { Participant } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import { Directory, findParticipant, getMentionLabel, listHandles } from "../protocol/mentions.js";
import type { RestClient } from "./rest.js";

/** A participant's id, handle or name, as a string or as an object field. */
export type Mention =
  string | { id?: string; handle?: string | null; name?: string | null; username?: string | null };

/** A cached list of participants, updated by platform events and by the agent's own changes. */
export class Roster {
  isCurrent = false;
  #byId = new Map<string, Participant>();
  #directory?: Directory<Participant>;
  #changeCount = 0;

  constructor(
    private readonly rest: RestClient,
    private readonly roomPath: string,
    private readonly agentId: string,
  ) {}

  get participants(): Participant[] {
    return [...this.#byId.values()];
  }

  get labels(): Map<string, string> {
    return new Map(
      this.participants.map((participant) => [participant.id, getMentionLabel(participant)]),
    );
  }

  get availableHandles(): string {
    return listHandles(this.participants.filter((participant) => participant.id !== this.agentId));
  }

  get(id: string): Participant | undefined {
    return this.#byId.get(id);
  }

  add(participant: Participant): void {
    this.#byId.set(participant.id, participant);
    this.#directory = undefined;
    this.#changeCount += 1;
  }

  remove(id: string): void {
    this.#byId.delete(id);
    this.#directory = undefined;
    this.#changeCount += 1;
  }

  clear(): void {
    this.#byId.clear();
    this.#directory = undefined;
    this.isCurrent = false;
  }

  async refresh(signal?: AbortSignal): Promise<Participant[]> {
    const changeCount = this.#changeCount;
    const path = `${this.roomPath}/participants`;
    const { data: participants } = await this.rest
      .withSignal(signal)
      .get<{ data: Participant[] }>(path);
    this.#byId = new Map(participants.map((participant) => [participant.id, participant]));
    this.#directory = undefined;
    // A change pushed during the request may be missing from the response.
    this.isCurrent = changeCount === this.#changeCount;
    return this.participants;
  }

  /** Returns the participant that `name` identifies. On a cache miss, refreshes the roster once. */
  async findParticipant(name: string, signal?: AbortSignal): Promise<Participant | undefined> {
    this.#directory ??= new Directory(this.participants);
    return this.#directory.find(name) ?? findParticipant(name, await this.refresh(signal));
  }

  /** Resolves `mentions` to unique participants, excluding the agent. Throws `MentionError`. */
  async resolveMentions(
    mentions: readonly Mention[],
    signal?: AbortSignal,
  ): Promise<Participant[]> {
    const recipientsById = new Map<string, Participant>();
    for (const mention of mentions) {
      const participant = await this.#resolveMention(mention, signal);
      if (participant.id !== this.agentId) recipientsById.set(participant.id, participant);
    }
    if (recipientsById.size) return [...recipientsById.values()];
    throw new MentionError(texts.mentionRequired({ handles: this.availableHandles }));
  }

  async #resolveMention(mention: Mention, signal?: AbortSignal): Promise<Participant> {
    const mentionFields = typeof mention === "string" ? { name: mention } : mention;
    if (mentionFields.id)
      return this.get(mentionFields.id) ?? { id: mentionFields.id, handle: mentionFields.handle };
    const name = mentionFields.handle || mentionFields.username || mentionFields.name || "";
    const participant = await this.findParticipant(name, signal);
    if (participant) return participant;
    throw new MentionError(texts.mentionUnknown({ name, handles: this.availableHandles }));
  }
}
