/** Calls a model and runs its tool calls until it returns a final response. */

import { awaitUnlessAborted } from "../concurrency.js";
import type { Emit } from "../core/features.js";
import type { Awaitable } from "../core/protocols.js";
import type { Room } from "../core/room.js";
import { type Respond, RoomAdapter, type RoomAdapterOptions } from "../core/room-adapter.js";
import { createSaid } from "../core/transcript.js";
import type { Turn } from "../core/turn.js";
import { LimitError, TurnError, ValidationError } from "../errors.js";
import * as texts from "../generated/texts.js";
import type { Logger } from "../logger.js";
import { isVisible } from "../protocol/truncation.js";
import type { ToolResult } from "../tools/calls.js";
import type { SchemaFormat, ToolSchemas } from "../tools/toolset.js";
import { runInSpan } from "../tracing.js";
import {
  buildConversation,
  type FinishReason,
  type ToolCallingModel,
  type ToolCallingResponse,
} from "./model.js";
import { hasCode, logCause } from "./provider-errors.js";
import { RejectionTracker } from "./rejection-tracker.js";

const MAX_TOOL_ROUNDS = 8;
const LENGTH_SETTING = "max_tokens";

/** Maps a finish reason to the correction prompt and the error text for a failed retry. */
const CORRECTIONS_BY_FINISH_REASON = {
  finished: [texts.LOOP_WAS_EMPTY, texts.MISSING_REPLY],
  length: [texts.LOOP_WAS_TRUNCATED, texts.loopLength({ setting: LENGTH_SETTING })],
  malformed: [texts.LOOP_WAS_MALFORMED, texts.LOOP_MALFORMED],
} as const;

/** Options shared by all model adapters. */
export interface ToolLoopOptions extends Omit<RoomAdapterOptions, "historyConverter"> {
  /** Overrides the default system prompt. To append text, use `customSection`. */
  systemPrompt?: string;
  customSection?: string;
  includeBaseInstructions?: boolean;
  /** Maximum model calls per turn. Defaults to 8. */
  maxToolRounds?: number;
  /** Maximum messages and tool rounds from previous turns. By default only size is limited. */
  maxHistoryMessages?: number;
  /** Logs the provider's error message when a call fails. Defaults to the agent's logger. */
  logger?: Logger;
  /** Whether the default `emit` includes `tool_calls`. */
  enableExecutionReporting?: boolean;
}

export interface ToolCallingAdapterOptions extends ToolLoopOptions {
  model: ToolCallingModel;
  /** The schema format of the tools passed to `model`. Defaults to "openai". */
  toolFormat?: SchemaFormat;
  /** The provider name used in errors and traces. */
  provider?: string;
}

/** Base class for model adapters. Subclasses implement `openModel`. */
export abstract class ToolLoopAdapter extends RoomAdapter {
  static override readonly SUPPORTED_EMIT: readonly Emit[] = ["tool_calls", "usage"];

  readonly #options: Partial<ToolCallingAdapterOptions>;
  #model?: ToolCallingModel;

  constructor(options: Partial<ToolCallingAdapterOptions>) {
    const { model, enableExecutionReporting } = options;
    super({ ...options, emit: options.emit ?? (enableExecutionReporting ? undefined : ["usage"]) });
    if (model !== undefined && typeof model?.complete !== "function") {
      throw new ValidationError(
        "`model` must be an object with a `complete` method. " +
          "Pass a model name in `anthropicModel`, `geminiModel` or `openAIModel`.",
      );
    }
    checkCount("maxToolRounds", options.maxToolRounds);
    checkCount("maxHistoryMessages", options.maxHistoryMessages);
    checkCount("maxTranscriptCharacters", options.maxTranscriptCharacters);
    this.#options = options;
  }

  protected abstract openModel(): Awaitable<ToolCallingModel>;

  /** Opens the model at startup, so that a missing key or package fails before any turn. */
  protected override async serve(): Promise<void> {
    this.#model = await this.openModel();
  }

  protected async join(room: Room): Promise<Respond> {
    const { systemPrompt, customSection, includeBaseInstructions, toolFormat } = this.#options;
    const { provider = this.provider, maxToolRounds = MAX_TOOL_ROUNDS } = this.#options;
    const { maxHistoryMessages = Infinity, logger = this.host?.logger } = this.#options;
    this.#model ??= await this.openModel();
    const toolLoop = new ToolLoop({
      model: this.#model,
      provider,
      maxToolRounds,
      logger,
      systemPrompt: systemPrompt || this.instructions({ customSection, includeBaseInstructions }),
      tools: room.toolset.getSchemas(toolFormat ?? "openai"),
    });
    const rejectionTracker = new RejectionTracker();
    return (turn) => {
      room.transcript.limitPreviousEntries(maxHistoryMessages);
      return rejectionTracker.runWithoutRejectedEntries(turn, () => toolLoop.run(turn));
    };
  }
}

/** Runs the tool loop with any `model` that implements `complete`. */
export class ToolCallingAdapter extends ToolLoopAdapter {
  readonly #model: ToolCallingModel;

  constructor(options: ToolCallingAdapterOptions) {
    super(options);
    if (!options.model)
      throw new ValidationError("`model` is required. Pass a `ToolCallingModel`.");
    this.#model = options.model;
  }

  protected openModel(): ToolCallingModel {
    return this.#model;
  }
}

export function checkCount(optionName: string, value: number | undefined, minimum = 1): void {
  if (value === undefined || (Number.isInteger(value) && value >= minimum)) return;
  throw new ValidationError(`\`${optionName}\` must be an integer >= ${minimum}, got ${value}.`);
}

interface LoopSettings {
  model: ToolCallingModel;
  provider: string;
  maxToolRounds: number;
  logger?: Logger;
  systemPrompt: string;
  tools: ToolSchemas[SchemaFormat][];
}

type LoopResponse = ToolCallingResponse & { ending?: Exclude<FinishReason, "context_too_long"> };

/** Runs the tool loop for one room. */
class ToolLoop {
  constructor(private readonly settings: LoopSettings) {}

  async run(turn: Turn): Promise<string | undefined> {
    const { maxToolRounds: limit, provider } = this.settings;
    let canRetry = true;
    for (let roundIndex = 0; roundIndex < limit; roundIndex += 1) {
      const response = await this.#requestCompletion(turn);
      const { text = "", toolCalls = [], ending = "finished" } = response;
      if (ending === "refusal") throw this.#createError(texts.LOOP_REFUSAL, ending);
      if (toolCalls.length && ending === "finished") {
        if (hasDeclinedReply(turn, await turn.callAll(toolCalls, response))) return undefined;
      } else if (!toolCalls.length && ending !== "malformed" && isVisible(text)) {
        const truncationNotice = texts.loopTruncationNotice({ setting: LENGTH_SETTING });
        return ending === "length" ? `${text}\n\n${truncationNotice}` : text;
      } else if (ending === "finished" && (turn.tools.turn.replied || !canRetry)) {
        return undefined;
      } else {
        // Add a correction to the transcript, since an identical request would fail again.
        const [correction, errorText] = CORRECTIONS_BY_FINISH_REASON[ending];
        if (!canRetry) throw this.#createError(errorText, ending);
        turn.room.transcript.add(createSaid(correction));
        canRetry = false;
      }
    }
    throw new LimitError(texts.loopTooManyRounds({ limit }), { provider, code: "max_tool_rounds" });
  }

  /** Calls the model, truncating history and retrying while the context is too long. */
  async #requestCompletion(turn: Turn): Promise<LoopResponse> {
    do {
      try {
        const response = await this.#callModel(turn);
        turn.addUsage(response.usage ?? {});
        if (response.ending !== "context_too_long") return response as LoopResponse;
      } catch (error) {
        logCause(error, this.settings.logger);
        if (!hasCode(error, "context_too_long")) throw error;
      }
    } while (turn.room.transcript.shrink());
    throw this.#createError(texts.PROVIDER_CONTEXT_TOO_LONG, "context_too_long");
  }

  #callModel({ room, signal }: Turn): Promise<ToolCallingResponse> {
    const { model, provider, systemPrompt, tools } = this.settings;
    const request = { systemPrompt, tools, signal, ...buildConversation(room.transcript) };
    const name = model.name ?? provider;
    const spanAttributes = {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": provider,
      "gen_ai.request.model": name,
    };
    return runInSpan(`chat ${name}`, spanAttributes, () =>
      awaitUnlessAborted(model.complete(request), signal),
    );
  }

  #createError(text: string, code: FinishReason): TurnError {
    return new TurnError(text, { provider: this.settings.provider, code });
  }
}

/** Returns whether `band_no_reply` was called and no call in `results` failed. */
export function hasDeclinedReply(turn: Turn, results: readonly ToolResult[]): boolean {
  const hasDeclined = results.some(({ call }) => turn.toolset.get(call.name)?.effect === "decline");
  return hasDeclined && !results.some((result) => result.isError);
}
