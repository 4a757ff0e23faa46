/** Adapter for Claude models, using the Anthropic SDK. */

import type Anthropic from "@anthropic-ai/sdk";
import { AnthropicHistoryConverter } from "../converters/anthropic.js";
import type { FinishReason, ToolCallingModel, ToolCallingResponse } from "../engines/model.js";
import {
  type ClientMethod,
  getFunctionSchemas,
  MAX_RETRIES,
  ProviderAdapter,
  type ProviderOptions,
} from "../engines/provider.js";
import { ValidationError } from "../errors.js";
import { importPeer } from "../peers.js";
import { holdProviderKey } from "../protocol/held-secrets.js";
import { toolCall } from "../tools/calls.js";
import { ANTHROPIC, applyDialect } from "../tools/dialects.js";

// Without an explicit `timeout`, the SDK rejects a large `max_tokens`.
const REQUEST_TIMEOUT_MS = 600_000;

const FINISH_REASONS: Record<Anthropic.StopReason, FinishReason> = {
  end_turn: "finished",
  stop_sequence: "finished",
  tool_use: "finished",
  max_tokens: "length",
  refusal: "refusal",
  model_context_window_exceeded: "context_too_long",
  schema_enforcement_failed: "malformed",
  // Only server-side tools cause `pause_turn`, and the adapter declares none.
  pause_turn: "malformed",
};

/** `apiKey` defaults to `ANTHROPIC_API_KEY`, and `baseUrl` to `ANTHROPIC_BASE_URL`. */
export interface AnthropicAdapterOptions
  extends ProviderOptions<{ messages: { create: ClientMethod } }> {
  anthropicModel?: string;
  /** The maximum number of output tokens per response. Defaults to 4096. */
  maxTokens?: number;
  /** Whether to set prompt cache breakpoints. Defaults to true. */
  promptCaching?: boolean;
}

/** Runs the tool loop with a Claude model. */
export class AnthropicAdapter extends ProviderAdapter {
  protected override readonly provider = "anthropic";
  readonly #options: AnthropicAdapterOptions;

  constructor(options: AnthropicAdapterOptions = {}) {
    super(options, "anthropic");
    this.#options = options;
  }

  protected async connect(): Promise<ToolCallingModel> {
    const { anthropicModel: name = "claude-sonnet-4-6", maxTokens = 4096 } = this.#options;
    const client = await createClient(this.#options);
    const converter = new AnthropicHistoryConverter();
    // Set cache breakpoints on the shared tools and prompt, and on the conversation.
    const cacheOptions = this.#options.promptCaching !== false && {
      cache_control: { type: "ephemeral" as const },
    };
    return {
      name,
      async complete(request) {
        const tools = getFunctionSchemas(request).map(({ parameters, ...tool }) => ({
          ...tool,
          input_schema: applyDialect(ANTHROPIC, parameters),
        }));
        const message = await client.messages.create(
          {
            model: name,
            max_tokens: maxTokens,
            system: [{ type: "text", text: request.systemPrompt ?? "", ...cacheOptions }],
            messages: converter.renderEntries(request.entries) as Anthropic.MessageParam[],
            tools: tools.length ? tools : undefined,
            ...cacheOptions,
          },
          { signal: request.signal, timeout: REQUEST_TIMEOUT_MS },
        );
        return parseResponse(message);
      },
    };
  }
}

async function createClient(options: AnthropicAdapterOptions): Promise<Anthropic> {
  const { apiKey, baseUrl, maxRetries = MAX_RETRIES } = options;
  if (options.clientFactory) return (await options.clientFactory({ apiKey })) as Anthropic;
  const anthropicModule = await importPeer("@anthropic-ai/sdk", import("@anthropic-ai/sdk"));
  const client = new anthropicModule.Anthropic({ apiKey, baseURL: baseUrl, maxRetries });
  if (!(client.apiKey || client.authToken || client.credentials)) {
    throw new ValidationError("Missing API key. Set `apiKey` or ANTHROPIC_API_KEY.");
  }
  holdProviderKey(client.apiKey);
  holdProviderKey(client.authToken);
  return client;
}

function parseResponse({ content, stop_reason, usage }: Anthropic.Message): ToolCallingResponse {
  // The API can return blank text blocks but rejects them in requests.
  const contentBlocks = content.filter((block) => block.type !== "text" || block.text.trim());
  const toolUseBlocks = contentBlocks.filter((block) => block.type === "tool_use");
  return {
    text: contentBlocks.map((block) => (block.type === "text" ? block.text : "")).join(""),
    toolCalls: toolUseBlocks.map(({ name, input, id }) => toolCall(name, input, id)),
    ending: FINISH_REASONS[stop_reason ?? "end_turn"],
    usage: usage && {
      inputTokens: usage.input_tokens,
      outputTokens: usage.output_tokens,
      cacheReadTokens: usage.cache_read_input_tokens ?? 0,
      cacheWriteTokens: usage.cache_creation_input_tokens ?? 0,
    },
    native: contentBlocks,
  };
}
