/** Base class and options for adapters that call a provider's SDK. */

import type { Awaitable } from "../core/protocols.js";
import { holdProviderKey } from "../protocol/held-secrets.js";
import type { OpenAIToolSchema, SchemaFormat } from "../tools/toolset.js";
import type { ToolCallingModel, ToolCallingModelRequest } from "./model.js";
import { mapModelError } from "./provider-errors.js";
import { checkCount, ToolLoopAdapter, type ToolLoopOptions } from "./tool-loop.js";

export const MAX_RETRIES = 2;

/** A provider client method, typed loosely so that the provider's package stays optional. */
export type ClientMethod = (body: never, options: never) => PromiseLike<unknown>;

export interface SdkOptions extends ToolLoopOptions {
  /** Maximum SDK retries before the failure is reported to the room. Defaults to 2. */
  maxRetries?: number;
}

export interface ProviderOptions<Client> extends SdkOptions {
  apiKey?: string;
  baseUrl?: string;
  /** Creates the client, replacing the adapter's default. */
  clientFactory?(options: { apiKey?: string }): Awaitable<Client>;
  /** A custom model instance (not a model name) that overrides the provider's model. */
  model?: ToolCallingModel;
}

/** Wraps the model that `connect` returns, and maps its SDK errors to `TurnError`. */
export abstract class ProviderAdapter extends ToolLoopAdapter {
  readonly #customModel?: ToolCallingModel;

  /** `customToolFormat` is the tool schema format for a custom `options.model`. */
  constructor(options: ProviderOptions<unknown>, customToolFormat: SchemaFormat = "openai") {
    super({ ...options, toolFormat: options.model ? customToolFormat : "openai" });
    checkCount("maxRetries", options.maxRetries, 0);
    holdProviderKey(options.apiKey);
    this.#customModel = options.model;
  }

  protected abstract connect(): Promise<ToolCallingModel>;

  protected async openModel(): Promise<ToolCallingModel> {
    if (this.#customModel) return this.#customModel;
    const model = await this.connect();
    const complete = (request: ToolCallingModelRequest) =>
      model.complete(request).catch((error: unknown) => {
        throw mapModelError(this.provider, error);
      });
    return { ...model, complete };
  }
}

/** Returns the function schemas of a `ProviderAdapter` request. */
export function getFunctionSchemas({
  tools,
}: ToolCallingModelRequest): OpenAIToolSchema["function"][] {
  return (tools as OpenAIToolSchema[]).map((tool) => tool.function);
}
