import type { FeatureOptions } from "../core/features.js";
import { SimpleAdapter, type TurnContext } from "../core/simple-adapter.js";
import {
  type AgentInput,
  type HistoryProvider,
  type PlatformMessage,
  type ReceivedMessage,
  type TurnTools,
  toReceivedMessage,
} from "../core/types.js";
import { ValidationError } from "../errors.js";

export interface GenericAdapterInput extends AgentInput {
  message: ReceivedMessage;
  agentName: string;
  agentDescription: string;
  /** Aborts when the turn is cancelled. */
  signal: AbortSignal;
}

export type GenericAdapterHandler = (input: GenericAdapterInput) => unknown;

/** An adapter that calls `handler` for each message. */
export class GenericAdapter extends SimpleAdapter {
  readonly #handler: GenericAdapterHandler;

  constructor(handler: GenericAdapterHandler, options?: FeatureOptions) {
    super(options);
    if (typeof handler !== "function") {
      throw new ValidationError(`\`handler\` must be a function, got ${typeof handler}.`);
    }
    this.#handler = handler;
  }

  async onMessage(
    message: PlatformMessage,
    tools: TurnTools,
    history: HistoryProvider,
    participantsMessage: string | null,
    contactsMessage: string | null,
    context: TurnContext,
  ): Promise<void> {
    await this.#handler({
      message: toReceivedMessage(message),
      tools,
      history,
      participantsMessage,
      contactsMessage,
      ...context,
      agentName: this.agentName,
      agentDescription: this.agentDescription,
      signal: tools.signal,
    });
  }
}
