/** A tool that a model can call: a platform tool or a custom tool. */

import * as z from "zod";
import { BandToolError, ValidationError } from "../errors.js";
import * as texts from "../generated/texts.js";
import { TOOL_MODELS, TOOLS, type ToolSpec, type TurnEffect } from "../generated/tools.js";
import type { Json } from "../protocol/json.js";
import { isReservedKey } from "../protocol/messages.js";
import { parseArguments, parseCustomArguments } from "./arguments.js";
import { executeTool } from "./perform.js";
import type { ToolScope } from "./scope.js";

// Matches the tool names that every provider accepts.
const TOOL_NAME_PATTERN = /^[A-Za-z_][A-Za-z0-9_-]{0,63}$/;
const VALID_EFFECTS: readonly TurnEffect[] = ["observe", "act", "reply", "decline"];

export interface Tool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly parameters: Json;
  readonly effect: TurnEffect;
  readonly isReadOnly: boolean;
  readonly isCustom: boolean;
  /** Validates a model's raw arguments and executes the tool. */
  run(scope: ToolScope, rawArguments: unknown): Promise<unknown>;
}

export interface CustomToolContext {
  roomId: string;
  /** Aborts when the turn is cancelled. */
  signal: AbortSignal;
}

/** A custom tool. It fails by throwing, or by returning `{ ok: false }` or "Error: ...". */
export interface CustomToolDef<Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  description?: string;
  schema: Schema;
  /** The turn effect of a successful call. The default is "observe". */
  effect?: TurnEffect;
  handler(args: z.output<Schema>, context: CustomToolContext): unknown;
}

/** Returns `definition` unchanged, and infers the handler's argument type from `schema`. */
export function defineTool<Schema extends z.ZodObject>(
  definition: CustomToolDef<Schema>,
): CustomToolDef<Schema> {
  return definition;
}

function createPlatformTool(spec: ToolSpec): Tool {
  const { description, ...schema } = TOOL_MODELS[spec.name];
  return {
    name: spec.name,
    description,
    parameters: { type: "object", ...schema },
    effect: spec.effect,
    isReadOnly: !spec.writes && spec.effect === "observe",
    isCustom: false,
    async run(scope, rawArguments) {
      const toolInput: Json = parseArguments(spec, rawArguments);
      // The agent restores state from reserved keys after a restart, so a model must not set them.
      const reservedKey =
        spec.name === "band_send_event" &&
        Object.keys(toolInput.metadata ?? {}).find(isReservedKey);
      if (reservedKey) throw new BandToolError(texts.reservedMetadata({ key: reservedKey }));
      return executeTool(scope, spec.method, toolInput);
    },
  };
}

export const PLATFORM_TOOLS: readonly { spec: ToolSpec; tool: Tool }[] = Object.values(TOOLS).map(
  (spec) => ({ spec, tool: createPlatformTool(spec) }),
);

function createCustomTool(definition: CustomToolDef): Tool {
  const { schema, effect = "observe" } = definition;
  const name = String(definition.name ?? "").trim();
  if (!TOOL_NAME_PATTERN.test(name)) {
    throw new ValidationError(
      `Invalid tool name "${name}". Use 1 to 64 characters from [A-Za-z0-9_-].`,
    );
  }
  if (!(schema instanceof z.ZodObject)) {
    throw new ValidationError(`The schema of tool ${name} must be a z.object(...) from zod 4.`);
  }
  if (typeof definition.handler !== "function") {
    throw new ValidationError(
      `The handler of tool ${name} must be a function, got ${typeof definition.handler}.`,
    );
  }
  if (!VALID_EFFECTS.includes(effect)) {
    throw new ValidationError(
      `The effect of tool ${name} must be one of: ${VALID_EFFECTS.join(", ")}.`,
    );
  }
  const { $schema: _dialect, description, ...parameters } = toJsonSchema(name, schema);
  return {
    name,
    description: definition.description ?? description ?? name,
    parameters,
    effect,
    isReadOnly: false,
    isCustom: true,
    run: async ({ room, signal }, rawArguments) =>
      definition.handler(parseCustomArguments(name, schema, rawArguments), {
        roomId: room.id,
        signal,
      }),
  };
}

function toJsonSchema(name: string, schema: z.ZodObject): z.core.JSONSchema.BaseSchema {
  try {
    return z.toJSONSchema(schema, { io: "input" });
  } catch (error) {
    throw new ValidationError(`Tool ${name} has a non-JSON parameter type: ${error}`);
  }
}

/** Creates and validates custom tools, so that errors occur at construction, not on first call. */
export function createCustomTools(definitions: readonly CustomToolDef[]): Tool[] {
  const tools = new Map<string, Tool>();
  for (const tool of definitions.map(createCustomTool)) {
    if (tools.has(tool.name) || Object.hasOwn(TOOLS, tool.name)) {
      const conflictingToolLabel = tools.has(tool.name) ? "Another custom tool" : "A platform tool";
      throw new ValidationError(
        `${conflictingToolLabel} is already called ${tool.name}. Rename the custom tool.`,
      );
    }
    tools.set(tool.name, tool);
  }
  return [...tools.values()];
}
