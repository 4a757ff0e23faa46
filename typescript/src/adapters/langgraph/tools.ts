/** Converts between Band tools and LangChain tools. */

import { ToolMessage } from "@langchain/core/messages";
import {
  StructuredTool,
  ToolInputParsingException,
  type ToolRunnableConfig,
} from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { toResultFields } from "../../converters/langchain.js";
import { toImageUrlPart } from "../../engines/rendering.js";
import { ToolArgumentsError } from "../../errors.js";
import type { Json } from "../../protocol/json.js";
import { toolCall } from "../../tools/calls.js";
import { applyDialect, PORTABLE } from "../../tools/dialects.js";
import type { Tool } from "../../tools/tool.js";
import { Run } from "./run.js";

/** Wraps a Band tool. Arguments are passed unchanged to the toolset, which validates them. */
export class BandTool extends StructuredTool {
  name: string;
  description: string;
  schema: Json & { type: "object" };

  constructor(tool: Tool) {
    super();
    this.name = tool.name;
    this.description = tool.description;
    this.schema = applyDialect(PORTABLE, tool.parameters);
    this.returnDirect = tool.effect === "decline" && !tool.isCustom;
  }

  override call(input: unknown, config?: ToolRunnableConfig): Promise<never> {
    return this._call(input, undefined, config) as Promise<never>;
  }

  protected async _call(input: unknown, _manager: unknown, config?: ToolRunnableConfig) {
    const id = config?.toolCall?.id;
    const result = await Run.getCurrent().turn.callInOrder(toolCall(this.name, input, id));
    if (!id) return result.text;
    const content = result.images.length ? result.images.map(toImageUrlPart) : result.text;
    return new ToolMessage({ ...toResultFields(result), content });
  }
}

/** Wraps a LangChain tool so that the toolset orders, limits and reports its calls. */
export function fromLangChain(tool: StructuredTool): Tool {
  const { $schema: _dialect, ...parameters } = toJsonSchema(tool.schema) as Json;
  return {
    name: tool.name,
    description: tool.description,
    parameters,
    effect: "observe",
    isReadOnly: false,
    isCustom: true,
    run: ({ signal }, rawArguments) =>
      tool.invoke(rawArguments, { signal }).catch((error: unknown) => {
        const isParseError = error instanceof ToolInputParsingException;
        throw isParseError ? new ToolArgumentsError(error.message) : error;
      }),
  };
}
