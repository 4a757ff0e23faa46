/** A shell tool that always requests approval, for agents whose built-in shell does not. */

import { once } from "node:events";
import * as z from "zod";
import { waitForCompletion } from "../../concurrency.js";
import { BandToolError } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import { parseCustomArguments } from "../../tools/arguments.js";
import type { Tool } from "../../tools/tool.js";
import { ProcessTree } from "./processes.js";
import type { Session, SessionContext } from "./session.js";

export const SHELL_TOOL_NAME = "bash";
const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;
const MAX_OUTPUT_BYTES = 30_000;

const SHELL_INPUT = z.object({
  command: z.string().min(1),
  timeout_seconds: z
    .int()
    .min(1)
    .max(MAX_TIMEOUT_SECONDS)
    .default(DEFAULT_TIMEOUT_SECONDS)
    .describe(texts.SHELL_TIMEOUT_ARGUMENT),
});

export function createShellTool(session: Session): Tool {
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(SHELL_INPUT, { io: "input" });
  return {
    name: SHELL_TOOL_NAME,
    description: texts.SHELL_DESCRIPTION,
    parameters,
    effect: "observe",
    isReadOnly: false,
    isCustom: false,
    async run(_scope, rawArguments) {
      const shellInput = parseCustomArguments(SHELL_TOOL_NAME, SHELL_INPUT, rawArguments);
      const { activity, context } = session;
      if (!activity) throw new BandToolError(texts.NO_TURN);
      const approvalDetails = { command: shellInput.command };
      const decision = await activity.approve({ tool: SHELL_TOOL_NAME, detail: approvalDetails });
      if (decision.outcome !== "approved") throw new BandToolError(decision.reason);
      return runCommand(shellInput, context, activity.signal);
    },
  };
}

/** Collects up to `MAX_OUTPUT_BYTES` of output, dropping bytes from the middle. */
class OutputCollector {
  #output = Buffer.alloc(0);
  #omittedCount = 0;

  appendChunk(chunk: Buffer | string): void {
    const output = Buffer.concat([this.#output, Buffer.from(chunk)]);
    const excessBytes = Math.max(output.length - MAX_OUTPUT_BYTES, 0);
    const halfMaxBytes = MAX_OUTPUT_BYTES / 2;
    this.#output = Buffer.concat([
      output.subarray(0, halfMaxBytes),
      output.subarray(halfMaxBytes + excessBytes),
    ]);
    this.#omittedCount += excessBytes;
  }

  getText(): string {
    if (!this.#omittedCount) return this.#output.toString();
    return texts.shellTruncated({
      head: this.#output.subarray(0, MAX_OUTPUT_BYTES / 2).toString(),
      count: this.#omittedCount,
      tail: this.#output.subarray(MAX_OUTPUT_BYTES / 2).toString(),
    });
  }
}

async function runCommand(
  { command, timeout_seconds: seconds }: z.output<typeof SHELL_INPUT>,
  { workspace, buildEnvironment, logger }: SessionContext,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const processTree = new ProcessTree(workspace, buildEnvironment(), logger);
  const outputCollector = new OutputCollector();
  let code: number | string | undefined;
  try {
    const shellProcess = processTree.spawn("bash", ["-c", command]);
    shellProcess.stdin.end();
    for (const pipe of [shellProcess.stdout, shellProcess.stderr])
      pipe.on("data", (chunk) => outputCollector.appendChunk(chunk));
    const exitPromise = once(shellProcess, "exit");
    if (await waitForCompletion(seconds * 1000, exitPromise, signal)) {
      const [exitCode, signalName] = await exitPromise;
      code = exitCode ?? signalName;
    }
  } finally {
    await processTree.end(0);
  }
  const output = outputCollector.getText();
  return code === undefined
    ? texts.shellTimedOut({ output, seconds })
    : texts.shellExited({ output, code });
}
