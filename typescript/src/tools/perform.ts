/** Runs a platform tool: validates its arguments with the schema and records its effect. */

import { RoomExecutionStoppedError } from "../errors.js";
import {
  type PlatformToolMethod,
  type PlatformToolMethods,
  TOOLS,
  type ToolSpec,
} from "../generated/tools.js";
import { parseArguments } from "./arguments.js";
import * as chat from "./chat.js";
import * as contacts from "./contacts.js";
import * as files from "./files.js";
import * as memory from "./memory.js";
import type { ToolScope } from "./scope.js";
import * as tasks from "./tasks.js";

type InputOf<Method extends PlatformToolMethod> = Parameters<PlatformToolMethods[Method]>[0];

// `satisfies` fails type checking if `TOOL_FUNCTIONS` lacks a function for a tool in the schema.
const TOOL_FUNCTIONS = { ...chat, ...contacts, ...memory, ...files, ...tasks } satisfies {
  [Method in PlatformToolMethod]: (scope: ToolScope, input: InputOf<Method>) => Promise<unknown>;
};

type Outputs = {
  [Method in PlatformToolMethod]: Awaited<ReturnType<(typeof TOOL_FUNCTIONS)[Method]>>;
};

/** Validates `rawArguments` and runs the tool named by `method`. */
export type Run<Methods extends PlatformToolMethod = PlatformToolMethod> = <Method extends Methods>(
  method: Method,
  rawArguments?: unknown,
) => Promise<Outputs[Method]>;

export const SPECS = Object.fromEntries(
  Object.values(TOOLS).map((toolSpec) => [toolSpec.method, toolSpec]),
) as Record<PlatformToolMethod, ToolSpec>;

/** Runs `operation` when `scope` is ready. A stop error aborts the turn, even if caught. */
export async function runInScope<T>(scope: ToolScope, operation: () => Promise<T>): Promise<T> {
  await scope.waitUntilReady();
  try {
    return await operation();
  } catch (error) {
    if (error instanceof RoomExecutionStoppedError) scope.abortTurn(error);
    throw error;
  }
}

/** Runs a tool with validated `input`, and records its effect on the turn. */
export async function executeTool<Method extends PlatformToolMethod>(
  scope: ToolScope,
  method: Method,
  input: object,
): Promise<Outputs[Method]> {
  const toolFunction = TOOL_FUNCTIONS[method] as (
    scope: ToolScope,
    input: object,
  ) => Promise<unknown>;
  const output = await runInScope(scope, () => toolFunction(scope, input));
  scope.turn.record(SPECS[method].effect);
  return output as Outputs[Method];
}

export function createToolRunner(scope: ToolScope): Run {
  return async <Method extends PlatformToolMethod>(
    method: Method,
    rawArguments?: unknown,
  ): Promise<Outputs[Method]> =>
    executeTool(scope, method, parseArguments(SPECS[method], rawArguments));
}
