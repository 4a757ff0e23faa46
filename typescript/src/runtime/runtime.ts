/** Keeps a worker for each room that an agent is in, and routes the platform's events to them. */

import {
  CancelScope,
  Semaphore,
  sleep,
  startTimer,
  Tasks,
  waitForCompletion,
} from "../concurrency.js";
import { AuthenticationError, BandApiError, ignoreErrors } from "../errors.js";
import type { AgentProfile, ParticipantPayload, Room } from "../generated/platform.js";
import { KEEP_ALIVE_MS } from "../platform/connections.js";
import {
  CONTACTS,
  CONTROL,
  MESSAGES,
  PARTICIPANTS,
  type PlatformEvent,
  ROOMS,
} from "../platform/event.js";
import type { BandLink } from "../platform/link.js";
import { PERSIST_DELAY_MS } from "../platform/outbox.js";
import type { RestClient } from "../platform/rest.js";
import type { AgentConfig } from "./config.js";
import { type ContactEventConfig, ContactEvents } from "./contacts.js";
import type { AgentContext } from "./context.js";
import { RoomWorker } from "./worker.js";

// Fewer than the client's connections, so that catching up never holds up a turn.
const INBOX_READS_AT_ONCE = 32;
const FLUSH_MS = 5000;
const CALLBACKS_MS = 1000;

export interface RuntimeOptions {
  agentConfig?: AgentConfig;
  contactConfig?: ContactEventConfig;
  /** Which rooms to serve. By default, all. */
  roomFilter?(room: Room): boolean;
  onParticipantAdded?(roomId: string, participant: ParticipantPayload): unknown;
  onParticipantRemoved?(roomId: string, participantId: string): unknown;
}

/** Leaves three connections open: a room's first turn sends its claim and two reads together. */
export async function fetchProfileAndWarmUp(
  link: BandLink,
  signal: AbortSignal,
): Promise<AgentProfile> {
  const fetch = () => link.fetchProfile(signal);
  const [profile] = await Promise.all([fetch(), fetch(), fetch()]);
  return profile;
}

export class Runtime {
  readonly workers = new Map<string, RoomWorker>();
  /** The link's client, until the runtime stops. */
  readonly rest: RestClient;
  readonly #ended = Promise.withResolvers<Error | undefined>();
  readonly #outOfTime = Promise.withResolvers<void>();
  readonly #lifetime = new CancelScope();
  readonly #inboxReads = new Semaphore(INBOX_READS_AT_ONCE);
  readonly #contacts: ContactEvents;
  readonly #upkeep: Tasks;
  readonly #leaving: Tasks;
  #ignoredRooms?: Set<string>;
  #hasStarted = false;
  #hasEnded = false;
  #isStopping = false;

  constructor(
    readonly link: BandLink,
    readonly context: AgentContext,
    private readonly options: RuntimeOptions,
  ) {
    this.rest = link.rest.withSignal(this.#lifetime.signal);
    this.#contacts = new ContactEvents(this, options.contactConfig);
    this.#upkeep = new Tasks(link.logger);
    this.#leaving = new Tasks(link.logger);
    if (options.agentConfig?.autoSubscribeExistingRooms ?? true) this.#ignoredRooms = new Set();
  }

  /** Resolves when the agent cannot go on: to the error, or to nothing if it was superseded. */
  get ended(): Promise<Error | undefined> {
    return this.#ended.promise;
  }

  /** The rooms in which the adapter has had a turn. */
  get visitedRooms(): string[] {
    return [...this.workers].filter(([, { room }]) => room.session.hasBegun).map(([id]) => id);
  }

  /** Resolves when every room's channel is joined. Their backlogs follow. */
  async start(): Promise<void> {
    const { link } = this;
    link.listener = (event) => this.#dispatch(event);
    await Promise.all([link.connect(), link.subscribeAgentRooms()]);
    this.#watchLink();
    this.#hasStarted = true;
    await Promise.all([this.#findRooms(), this.#contacts.start()]);
    await Promise.all(this.workers.keys().map((id) => link.subscribeRoom(id)));
    this.#keep(this.#resyncForever());
    this.#keep(this.#stayWarm());
  }

  /** The socket stays up while turns finish, because they may be waiting for answers. */
  async stop(timeoutMs: number): Promise<boolean> {
    this.#isStopping = true;
    const workers = [...this.workers.values()];
    const finishing = Promise.all(workers.map((each) => each.finish()));
    await waitForCompletion(
      timeoutMs,
      Promise.race([finishing, this.#outOfTime.promise, this.ended]),
    );
    const isOurs = !this.#hasEnded;
    const flushMs = isOurs ? FLUSH_MS : PERSIST_DELAY_MS / 2;
    const closed = await Promise.all(workers.map((each) => each.close(flushMs, { isOurs })));
    await this.#leaving.wait();
    await waitForCompletion(Math.min(timeoutMs, CALLBACKS_MS), this.context.background.wait());
    this.#lifetime.cancel();
    return closed.every(Boolean);
  }

  /** Has a stop that is under way wait no more than `timeoutMs` from now. */
  hurry(timeoutMs: number): void {
    startTimer(timeoutMs, this.#outOfTime.resolve).unref();
  }

  /** The room's worker, new if need be. There is none once the runtime is stopping. */
  enter(roomId: string): RoomWorker | undefined {
    if (!this.workers.has(roomId) && !this.#isStopping) {
      const onFatal = (error: Error) =>
        error instanceof AuthenticationError ? this.#end(error) : this.#leave(roomId);
      this.workers.set(roomId, new RoomWorker(this.context, roomId, onFatal));
      this.link.joinRoom(roomId);
    }
    return this.workers.get(roomId);
  }

  #dispatch({ type, payload, roomId }: PlatformEvent): void {
    const worker = this.workers.get(roomId ?? "");
    const { context, options } = this;
    switch (type) {
      case "message_created":
        worker?.receive(payload);
        break;
      case "subscribed":
        this.#onSubscribed(payload, worker);
        break;
      case "subscription_lost":
        if (payload === MESSAGES) worker?.setOnline(false);
        break;
      case "room_added":
        this.#enterIfWanted(payload);
        break;
      case "room_removed":
        this.#leave(payload.id);
        break;
      case "agent.control": {
        const isForAll = roomId === null && payload.scope !== "room";
        for (const each of isForAll ? this.workers.values() : [worker]) each?.control(payload.mode);
        break;
      }
      case "participant_added":
        if (!worker || !roomId) break;
        worker.room.client.roster.add(payload);
        context.callBack(() => options.onParticipantAdded?.(roomId, payload));
        break;
      case "participant_removed":
        if (!worker || !roomId) break;
        worker.room.client.roster.remove(payload.id);
        context.callBack(() => options.onParticipantRemoved?.(roomId, payload.id));
        break;
      default:
        this.#contacts.receive({ type, payload, roomId });
    }
  }

  /** Nothing is replayed on a join, so each one is followed by a read. */
  #onSubscribed(channel: string, worker: RoomWorker | undefined): void {
    if (channel === MESSAGES && worker) {
      worker.setOnline(true);
      this.#keep(this.#inboxReads.run(() => worker.catchUp()));
    } else if (channel === PARTICIPANTS && worker) {
      worker.room.client.roster.isCurrent = false;
    } else if (channel === ROOMS && this.#hasStarted) {
      this.#keep(this.#findRooms());
    } else if (channel === CONTACTS) {
      this.#keep(this.#contacts.catchUp());
    } else if (channel === CONTROL) {
      this.context.resumeAfter = performance.now() + PERSIST_DELAY_MS;
    }
  }

  #enterIfWanted(room: Room): void {
    if (this.options.roomFilter?.(room) ?? true) this.enter(room.id);
  }

  #leave(roomId: string): void {
    const worker = this.workers.get(roomId);
    if (!worker || this.#isStopping) return;
    this.workers.delete(roomId);
    this.link.unsubscribeRoom(roomId);
    const cleanUp = async () => {
      await worker.close(0, { isOurs: false });
      if (worker.room.session.hasBegun) await this.context.adapter.onCleanup(roomId);
    };
    this.#leaving.spawn(cleanUp());
  }

  #end(error?: Error): void {
    this.#hasEnded = true;
    this.#ended.resolve(error);
  }

  /** Runs upkeep in the background. A refused key there ends the agent. */
  #keep(work: Promise<unknown>): void {
    this.#upkeep.spawn(work).catch((error: unknown) => {
      if (error instanceof AuthenticationError) this.#end(error);
    });
  }

  #watchLink(): void {
    const onClosed = () => {
      if (this.link.wasSuperseded) {
        this.link.logger.warn(
          "Another process has connected as this agent, so this one is stopping.",
        );
      }
      this.#end();
    };
    this.link.runForever().then(onClosed, (error: Error) => this.#end(error));
  }

  /** Rooms that we have left show themselves when their channel or inbox is refused. */
  async #findRooms(): Promise<void> {
    const rooms = await this.rest.listAll<Room>("/agent/chats");
    this.#ignoredRooms ??= new Set(rooms.map((room) => room.id));
    for (const room of rooms) if (!this.#ignoredRooms.has(room.id)) this.#enterIfWanted(room);
  }

  /** A push can go missing on a healthy socket, so everything is read now and then. */
  async #resyncForever(): Promise<never> {
    const { idleResyncSeconds, idleResyncMaxSeconds } = this.context.config;
    for (let seconds = idleResyncSeconds; ;) {
      await sleep(seconds * 1000, this.#lifetime.signal);
      seconds = Math.max(Math.min(seconds * 2, idleResyncMaxSeconds), seconds);
      await this.#findRooms().catch(ignoreErrors(BandApiError));
      for (const worker of [...this.workers.values()])
        await worker.catchUp({ evenIfCurrent: true });
    }
  }

  async #stayWarm(): Promise<never> {
    const { signal } = this.#lifetime;
    for (;;) {
      await sleep(KEEP_ALIVE_MS / 2, signal);
      await fetchProfileAndWarmUp(this.link, signal).catch(ignoreErrors(BandApiError));
    }
  }
}
