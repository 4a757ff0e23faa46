/** The interfaces between an adapter and the runtime. */

import type { AgentProfile } from "../generated/platform.js";
import type { Logger } from "../logger.js";
import type { MessageEvent } from "../platform/event.js";
import type { Capabilities } from "../platform/link.js";
import type { RestClient } from "../platform/rest.js";
import type { AgentInput } from "./types.js";

export type Awaitable<T> = T | PromiseLike<T>;

/** The minimal adapter interface that `Agent` requires. `SimpleAdapter` implements it. */
export interface FrameworkAdapter {
  onStarted(agentName: string, agentDescription: string): Awaitable<void>;
  onEvent(input: AgentInput): Awaitable<void>;
  onCleanup(roomId: string): Awaitable<void>;
  onRuntimeStop?(): Awaitable<void>;
}

export interface Preprocessor {
  /** Returns the input to pass to the adapter instead of `input`, or null to skip the message. */
  process(input: AgentInput, event: MessageEvent, agentId: string): Awaitable<AgentInput | null>;
}

/** The running agent's interface for its adapter. */
export interface Host {
  readonly rest: RestClient;
  readonly profile: AgentProfile;
  readonly capabilities: Readonly<Capabilities>;
  readonly logger: Logger;
}
