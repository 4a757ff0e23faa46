/** Child processes that inherit no Band key and are terminated when the agent exits. */

import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { CancelScope, waitForCompletion } from "../../concurrency.js";
import type { Logger } from "../../logger.js";
import type { RestClient } from "../../platform/rest.js";
import { holdProviderKey } from "../../protocol/held-secrets.js";
import { redact } from "../../protocol/redaction.js";

const BAND_VARIABLE = /^(BAND|THENVOI)_/i;
const BAND_KEY = /\b(band_(local_)?|thnv_)[au]_[\w-]{12}/;
const CREDENTIAL_VARIABLE = /(API_KEY|TOKEN|SECRET)$/;
const MAX_STDERR_CHARACTERS = 4096;
const EXIT_GRACE_MS = 1000;
// An idle shell uses far less memory than an idle Node process. `read` returns when the agent
// writes a line, or at EOF if the agent was killed.
const WAIT_THEN_RUN = 'read -r _; exec "$@"';

export type Environment = Record<string, string | undefined>;

/** Returns `process.env` minus Band variables and Band key values, plus `extraVariables`. */
export function buildChildEnvironment(extraVariables: Environment, rest: RestClient): Environment {
  const inheritedEntries = Object.entries(process.env).filter(
    ([name, value = ""]) =>
      !(BAND_VARIABLE.test(name) || BAND_KEY.test(value) || rest.containsApiKey(value)),
  );
  const environment = { ...Object.fromEntries(inheritedEntries), ...extraVariables };
  for (const [name, value = ""] of Object.entries(environment)) {
    // The child process may print this secret.
    if (CREDENTIAL_VARIABLE.test(name)) holdProviderKey(value);
  }
  return environment;
}

/** A child process and its descendants. All are terminated, even if this process is killed. */
export class ProcessTree {
  /** The child's environment. Any process that is started with it belongs to this tree. */
  readonly environment: Environment;
  /** The name of the executable that failed to spawn, if any. */
  missingExecutable?: string;
  readonly #cancelScope = new CancelScope();
  readonly #watchdogProcess: ChildProcess;
  readonly #watchdogExited: Promise<void>;
  #rootProcess?: { child: ChildProcessWithoutNullStreams; ended: Promise<void> };
  #stderrBuffer = "";

  constructor(
    private readonly cwd: string,
    environment: Environment,
    logger: Logger,
  ) {
    const markerVariable = `BAND_PROCESS_TREE_${randomBytes(16).toString("hex").toUpperCase()}`;
    this.environment = { ...environment, PWD: cwd, [markerVariable]: "1" };
    const watchdogCommand = [
      process.execPath,
      fileURLToPath(new URL("reaper.js", import.meta.url)),
      markerVariable,
    ];
    this.#watchdogProcess = spawn("/bin/sh", ["-c", WAIT_THEN_RUN, "sh", ...watchdogCommand], {
      stdio: ["pipe", "ignore", "ignore"],
      env: { PATH: process.env.PATH },
      detached: true, // Isolate the watchdog from process group signals.
    });
    this.#watchdogExited = waitForExit(this.#watchdogProcess).then(() => {
      if (this.#watchdogProcess.exitCode === 0) return;
      logger.warn(
        "The process watchdog failed, so a coding agent's child processes may be orphaned.",
      );
    });
  }

  /** The tail of the child's stderr, redacted for logging. */
  get stderrTail(): string {
    return redact(this.#stderrBuffer);
  }

  spawn(executable: string, args: readonly string[], env = this.environment, cwd = this.cwd) {
    this.#cancelScope.signal.throwIfAborted();
    // Detach the child so that Ctrl+C signals only the parent, which may finish its turn first.
    const child = spawn(executable, args, { cwd, env, detached: true, windowsHide: true });
    if (child.pid === undefined) this.missingExecutable = executable;
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderrBuffer = (this.#stderrBuffer + text).slice(-MAX_STDERR_CHARACTERS);
    });
    this.#rootProcess = { child, ended: waitForExit(child) };
    return child;
  }

  /** Calls `close` when termination starts, or immediately if it already has. */
  onEnd(close: () => void): void {
    const { signal } = this.#cancelScope;
    if (signal.aborted) close();
    else signal.addEventListener("abort", () => close());
  }

  async end(graceMs = EXIT_GRACE_MS): Promise<void> {
    this.#cancelScope.cancel();
    const { child, ended } = this.#rootProcess ?? {};
    child?.stdin.end(); // EOF signals the child to save its state and exit.
    if (ended) await waitForCompletion(graceMs, ended);
    this.#watchdogProcess.stdin?.end("\n");
    await this.#watchdogExited;
    // Kill `child` and close its pipes, in case the watchdog failed or a descendant holds them.
    if (child?.pid) child.kill("SIGKILL");
    child?.stdout.destroy();
    child?.stderr.destroy();
  }
}

function waitForExit(child: ChildProcess): Promise<void> {
  child.stdin?.on("error", () => {}); // Ignore EPIPE: the exit event reports the failure.
  return new Promise((resolve) => child.on("exit", () => resolve()).on("error", () => resolve()));
}
