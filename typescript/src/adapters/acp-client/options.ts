/** The ACP client's options. They use no types from the ACP SDK, an optional dependency. */

import type { Awaitable } from "../../core/protocols.js";
import type { AllowlistOptions } from "../../engines/backend/allowlist.js";
import type { BackendOptions } from "../../engines/backend/options.js";
import type { Json } from "../../protocol/json.js";

type Pairs = { name: string; value: string }[];

export type ACPMcpServer =
  | { name: string; command: string; args: string[]; env: Pairs }
  | { type: "http"; name: string; url: string; headers: Pairs }
  | { type: "sse"; name: string; url: string; headers: Pairs };

export interface ACPPermissionRequest {
  roomId: string;
  sessionId: string;
  toolCall: { toolCallId: string; name: string; arguments: Json };
  options: readonly { optionId: string; name: string; kind: string }[];
}

export interface ACPClientAdapterOptions extends BackendOptions, AllowlistOptions {
  /** An executable and its arguments. A string is the executable alone and is not split. */
  command: string | readonly string[];
  /** The root directory under which each room gets a workspace. */
  cwd?: string;
  mcpServers?: readonly ACPMcpServer[];
  /** If unset and the agent requires authentication, its only method is used. */
  authMethod?: string | null;
  /** Replaces approval in the room. Returns the ID of an offered option, or null to deny. */
  resolvePermission?(
    request: ACPPermissionRequest,
    signal: AbortSignal,
  ): Awaitable<string | null | undefined>;
}
