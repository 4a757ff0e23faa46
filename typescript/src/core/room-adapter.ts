/** `RoomAdapter`: an adapter with one agent-level scope and one scope per room. */

import { awaitUnlessAborted } from "../concurrency.js";
import * as texts from "../generated/texts.js";
import { CAPABILITY_DEFAULTS, type Capability } from "../generated/tools.js";
import { resolveCapabilities } from "../platform/link.js";
import { toJson } from "../protocol/json.js";
import { truncateMiddle } from "../protocol/truncation.js";
import type { AgentTools } from "../tools/agent-tools.js";
import { type CustomToolDef, createCustomTools, type Tool } from "../tools/tool.js";
import { renderSystemPrompt, type SystemPromptOptions } from "./prompt.js";
import type { Awaitable } from "./protocols.js";
import { Room } from "./room.js";
import { SimpleAdapter, type SimpleAdapterOptions, type TurnContext } from "./simple-adapter.js";
import {
  createSaid,
  MAX_TRANSCRIPT_CHARACTERS,
  parseHistory,
  parseTextItem,
  Transcript,
} from "./transcript.js";
import { Turn } from "./turn.js";
import {
  HistoryProvider,
  type PlatformMessage,
  toHistoryItem,
  toReceivedMessage,
} from "./types.js";

const MAX_QUOTED_CHARACTERS = 500;

/** Runs one turn and returns its final text, if any. */
// biome-ignore lint/suspicious/noConfusingVoidType: accepts a function with no `return`.
export type Respond = (turn: Turn) => Awaitable<string | null | undefined | void>;

export interface RoomAdapterOptions extends SimpleAdapterOptions<unknown> {
  customTools?: readonly CustomToolDef[];
  includeMemoryTools?: boolean;
  maxTranscriptCharacters?: number;
}

interface RoomContext {
  room: Room;
  joinPromise?: Promise<Respond>;
  lastMessageId?: string;
}

/**
 * Subclasses implement `join`, and override `serve` for resources shared between rooms.
 * This class maintains the transcript, builds the toolset, sends final text and reports usage.
 */
export abstract class RoomAdapter extends SimpleAdapter<unknown> {
  override readonly keepsHistory = true;
  readonly #customTools: Tool[];
  readonly #requestedCapabilities: Capability[];
  readonly #maxTranscriptCharacters: number;
  readonly #roomContexts = new Map<string, RoomContext>();

  constructor(options: RoomAdapterOptions = {}) {
    super(options);
    this.#customTools = createCustomTools(options.customTools ?? []);
    this.#requestedCapabilities = [...CAPABILITY_DEFAULTS.adapter];
    if (options.includeMemoryTools) this.#requestedCapabilities.push("memory");
    this.#maxTranscriptCharacters = options.maxTranscriptCharacters ?? MAX_TRANSCRIPT_CHARACTERS;
  }

  /** Called when the agent starts. Register resources to close with `this.addCleanup`. */
  protected serve(): Awaitable<void> {}

  /** Called on `room`'s first turn. Register resources to close with `room.addCleanup`. */
  protected abstract join(room: Room): Awaitable<Respond>;

  /** Returns the system prompt for this agent and its capabilities. */
  protected instructions(options: SystemPromptOptions = {}): string {
    const { agentName, agentDescription } = this;
    const isEnabled = this.host?.capabilities ?? resolveCapabilities();
    const enabledCapabilities = this.#requestedCapabilities.filter((name) => isEnabled[name]);
    return renderSystemPrompt({
      agentName,
      agentDescription,
      capabilities: enabledCapabilities,
      ...options,
    });
  }

  override async onStarted(agentName: string, agentDescription: string): Promise<void> {
    await super.onStarted(agentName, agentDescription);
    await this.serve();
  }

  async onMessage(
    message: PlatformMessage,
    tools: AgentTools,
    history: unknown,
    participantsMessage: string | null,
    contactsMessage: string | null,
    { roomId }: TurnContext,
  ): Promise<void> {
    const context =
      this.#roomContexts.get(roomId) ?? this.#createRoomContext(roomId, tools, history);
    const { room } = context;
    const turn = new Turn(toReceivedMessage(message), room, tools, this.features.emit);
    recordIncomingMessage(context, turn, participantsMessage, contactsMessage);
    room.activeTurn = turn;
    try {
      context.joinPromise ??= this.#joinRoom(context);
      const respond = await awaitUnlessAborted(context.joinPromise, turn.signal);
      await turn.close((await respond(turn)) ?? undefined);
    } finally {
      if (room.activeTurn === turn) room.activeTurn = undefined;
      turn.reportUsage();
    }
  }

  override async onIdle(roomId: string): Promise<boolean> {
    await this.#closeRoom(roomId);
    return true;
  }

  override onCleanup(roomId: string): Promise<void> {
    return this.#closeRoom(roomId);
  }

  #createRoomContext(roomId: string, tools: AgentTools, history: unknown): RoomContext {
    const isRaw = history instanceof HistoryProvider;
    const entries = isRaw ? parseHistory(history.raw, this.agentName) : [];
    const transcript = new Transcript(entries, this.#maxTranscriptCharacters);
    tools.filter = this.features;
    const toolset = tools.buildToolset(this.#requestedCapabilities, this.#customTools);
    const context = {
      room: new Room(tools.scope, toolset, transcript, isRaw ? undefined : history),
    };
    this.#roomContexts.set(roomId, context);
    return context;
  }

  /** Calls `join`. On failure, runs the room's cleanups so that the next turn can retry. */
  async #joinRoom(context: RoomContext): Promise<Respond> {
    try {
      return await this.join(context.room);
    } catch (error) {
      await context.room.close().finally(() => {
        context.joinPromise = undefined;
      });
      throw error;
    }
  }

  async #closeRoom(roomId: string): Promise<void> {
    const context = this.#roomContexts.get(roomId);
    this.#roomContexts.delete(roomId);
    await context?.room.close();
  }
}

function recordIncomingMessage(
  context: RoomContext,
  turn: Turn,
  rosterText: string | null,
  contactUpdates: string | null,
): void {
  const { message, tools } = turn;
  const { transcript } = context.room;
  // On a retry, `message` is already in the transcript, so skip `beginTurn`.
  if (context.lastMessageId !== message.id) {
    context.lastMessageId = message.id;
    const messageEntry = parseTextItem(toHistoryItem(message, tools.agentId));
    transcript.beginTurn(
      contactUpdates ? [createSaid(contactUpdates), messageEntry] : [messageEntry],
      rosterText,
    );
  }
  const sentTexts = tools.scope.alreadySent.map((text) =>
    truncateMiddle(text, MAX_QUOTED_CHARACTERS),
  );
  const resumeNotice = texts.resumed({ sent: toJson(sentTexts) });
  if (sentTexts.length && transcript.current.at(-1)?.text !== resumeNotice)
    transcript.add(createSaid(resumeNotice));
}
