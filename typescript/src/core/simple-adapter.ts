/** The base class of every adapter. */

import type { Cleanup } from "../concurrency.js";
import { TurnError } from "../errors.js";
import * as texts from "../generated/texts.js";
import {
  type AdapterFeatures,
  type Emit,
  type FeatureOptions,
  getFilterWarnings,
  resolveFeatures,
} from "./features.js";
import type { FrameworkAdapter, Host } from "./protocols.js";
import type {
  AgentInput,
  HistoryConverter,
  HistoryProvider,
  PlatformMessage,
  TurnTools,
} from "./types.js";

export const CONTACT_HUB_SENDER = "contact-events";

export interface SimpleAdapterOptions<History> extends FeatureOptions {
  historyConverter?: HistoryConverter<History>;
}

export type TurnContext = Pick<AgentInput, "isSessionBootstrap" | "roomId">;

/** Base adapter class. Subclasses implement `onMessage`. */
export abstract class SimpleAdapter<History = HistoryProvider, Tools = TurnTools>
  implements FrameworkAdapter
{
  static readonly SUPPORTED_EMIT: readonly Emit[] = [];

  readonly features: AdapterFeatures;
  /** If true, the adapter stores the conversation, so only a room's first turn loads history. */
  readonly keepsHistory: boolean = false;
  /** The provider name in the adapter's failure reports. */
  protected readonly provider: string = this.constructor.name;
  protected readonly historyConverter?: HistoryConverter<History>;
  protected agentName = "";
  protected agentDescription = "";
  protected host?: Host;
  readonly #cleanupCallbacks: Cleanup[] = [];

  constructor(options: SimpleAdapterOptions<History> = {}) {
    this.historyConverter = options.historyConverter;
    this.features = resolveFeatures(new.target.name, new.target.SUPPORTED_EMIT, options);
  }

  /** Handles one message. `tools.signal` aborts if the turn is cancelled. */
  abstract onMessage(
    message: PlatformMessage,
    tools: Tools,
    history: History,
    participantsMessage: string | null,
    contactsMessage: string | null,
    context: TurnContext,
  ): Promise<void>;

  async onStarted(agentName: string, agentDescription: string): Promise<void> {
    this.agentName = agentName;
    this.agentDescription = agentDescription;
    this.historyConverter?.setAgentName?.(agentName);
  }

  /** Converts the history, calls `onMessage`, and throws `TurnError` if the turn is incomplete. */
  async onEvent(input: AgentInput): Promise<void> {
    const { message, tools, history, isSessionBootstrap, roomId } = input;
    tools.filter = this.features;
    await this.onMessage(
      message,
      tools as Tools,
      this.historyConverter ? history.convert(this.historyConverter) : (history as History),
      input.participantsMessage,
      input.contactsMessage,
      { isSessionBootstrap, roomId },
    );
    const { turn } = tools;
    if (!this.judgesTurns || message.senderId === CONTACT_HUB_SENDER) turn.settle();
    if (turn.verdict() !== "complete" && !turn.isDetached) throw new TurnError(texts.MISSING_REPLY);
  }

  /** Called when a user interrupts or stops the room, after turn cancellation has begun. */
  async onInterrupt(_roomId: string, _mode: "interrupt" | "stop"): Promise<void> {}

  /** Called on the room's idle timeout. Return true to start a new session on its next turn. */
  async onIdle(_roomId: string): Promise<boolean> {
    return false;
  }

  /** Called when the agent leaves the room or stops. */
  async onCleanup(_roomId: string): Promise<void> {}

  /** Called when the agent stops, after `onCleanup` has run for every room. */
  async onRuntimeStop(): Promise<void> {}

  /** Registers `cleanup` to be awaited when the agent stops, in reverse registration order. */
  addCleanup(cleanup: Cleanup): void {
    this.#cleanupCallbacks.push(cleanup);
  }

  popCleanups(): Cleanup[] {
    return this.#cleanupCallbacks.splice(0);
  }

  /** Called before `onStarted`. */
  attach(host: Host): void {
    this.host = host;
    for (const warning of getFilterWarnings(this.features)) host.logger.warn(warning);
  }

  /** Whether a turn that neither replies, declines nor acts is reported as a failure. */
  protected get judgesTurns(): boolean {
    return true;
  }
}
