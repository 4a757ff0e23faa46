/** What an agent's rooms share. */

import { awaitUnlessAborted, Notifier, Semaphore, Tasks } from "../concurrency.js";
import type { FrameworkAdapter, Host, Preprocessor } from "../core/protocols.js";
import type { AgentProfile } from "../generated/platform.js";
import type { Logger } from "../logger.js";
import type { BandLink, Capabilities } from "../platform/link.js";
import type { RestClient } from "../platform/rest.js";
import { holdEnvironmentKeys } from "../protocol/held-secrets.js";
import type { SessionSettings } from "./config.js";
import { RestingWindows } from "./history.js";

/** Turns run side by side, except one that is suspected of killing the process. */
class TurnGate {
  readonly #entry = new Semaphore();
  readonly #left = new Notifier();
  #running = 0;

  async run(turn: () => Promise<void>, signal: AbortSignal): Promise<void> {
    await this.#entry.run(async () => {
      this.#running += 1;
    }, signal);
    try {
      await turn();
    } finally {
      this.#running -= 1;
      this.#left.notify();
    }
  }

  runAlone(turn: () => Promise<void>, signal: AbortSignal): Promise<void> {
    return this.#entry.run(async () => {
      while (this.#running) await awaitUnlessAborted(this.#left.wait(), signal);
      await turn();
    }, signal);
  }
}

export class AgentContext implements Host {
  readonly rest: RestClient;
  readonly capabilities: Readonly<Capabilities>;
  readonly logger: Logger;
  readonly gate = new TurnGate();
  readonly restingWindows = new RestingWindows();
  /** Work that nothing waits for, such as the working indicator and callbacks. */
  readonly background: Tasks;
  hubRoomId?: string;
  lastError?: string;
  /** By `performance.now()`: until then, a process that we replaced may still be finishing. */
  resumeAfter = 0;

  constructor(
    link: BandLink,
    readonly profile: AgentProfile,
    readonly adapter: FrameworkAdapter,
    readonly config: SessionSettings,
    readonly preprocessor?: Preprocessor,
  ) {
    this.rest = link.rest;
    this.capabilities = link.capabilities;
    this.logger = link.logger;
    this.background = new Tasks(link.logger);
    holdEnvironmentKeys();
  }

  /** Runs a user's callback in the background. A failure is logged. */
  callBack(callback: () => unknown): void {
    this.background.spawn(Promise.resolve().then(callback));
  }
}
