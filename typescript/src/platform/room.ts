import type { AgentProfile } from "../generated/platform.js";
import type { Capabilities } from "./link.js";
import { RoomLog } from "./log.js";
import { Outbox } from "./outbox.js";
import type { RestClient } from "./rest.js";
import { Roster } from "./roster.js";

/** One agent's client for one room: its roster, history and outbox. */
export class RoomClient {
  readonly agentId: string;
  readonly path: string;
  readonly roster: Roster;
  readonly log: RoomLog;
  readonly outbox: Outbox;

  constructor(
    readonly rest: RestClient,
    readonly profile: AgentProfile,
    readonly capabilities: Readonly<Capabilities>,
    readonly id: string,
  ) {
    this.agentId = profile.id;
    this.path = `/agent/chats/${encodeURIComponent(id)}`;
    this.roster = new Roster(rest, this.path, profile.id);
    this.log = new RoomLog(rest, this.path);
    this.outbox = new Outbox(rest, this.path, profile.id, this.log);
  }
}
