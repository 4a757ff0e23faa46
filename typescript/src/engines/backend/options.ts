/** Options shared by all coding-agent adapters. */

import * as z from "zod";
import type { RoomAdapterOptions } from "../../core/room-adapter.js";
import { ValidationError } from "../../errors.js";
import type { Logger } from "../../logger.js";
import { APPROVAL_MODES, type ApprovalMode } from "../approvals/requests.js";
import type { McpToolRegistration } from "../mcp/registrations.js";
import type { WorkspaceResolver } from "./workspaces.js";

export interface BackendOptions extends Omit<RoomAdapterOptions, "historyConverter"> {
  customSection?: string;
  includeBaseInstructions?: boolean;
  /** If false, Band and custom tools are disabled, and the agent replies with its final text. */
  enableMcpTools?: boolean;
  enableMemoryTools?: boolean;
  additionalMcpTools?: readonly McpToolRegistration[];
  /** Additional environment variables for the agent process. */
  env?: Readonly<Record<string, string>>;
  /** Returns a room's absolute workspace path, by default outside the agent's files and key. */
  workspaceForRoom?: WorkspaceResolver;
  /** With "auto_accept", every room participant can run shell commands on this machine. */
  approvalMode?: ApprovalMode;
  /** The sender ids that may approve. Defaults to the agent's owner. */
  authorizedSenders?: readonly string[];
  approvalWaitTimeoutMs?: number;
  /** The turn timeout, excluding time spent waiting for an approval or an answer. */
  turnTimeoutMs?: number | null;
  /** The timeout for an interrupted process to end its turn. On expiry it is terminated. */
  turnSettleTimeoutMs?: number;
  startupTimeoutMs?: number;
  /** A room's idle process is stopped after this timeout, and resumed by the next message. */
  idleTimeoutMs?: number | null;
  /** The maximum process count. At the limit, an idle process is stopped or the room waits. */
  maxProcesses?: number;
  /** Defaults to the agent's logger. */
  logger?: Logger;
}

const durationSchema = z.number().positive();
const SETTINGS_SCHEMA = z.object({
  enableMcpTools: z.boolean().default(true),
  env: z.record(z.string(), z.string()).default({}),
  approvalMode: z.enum(APPROVAL_MODES).default("manual"),
  authorizedSenders: z.array(z.string()).optional(),
  approvalWaitTimeoutMs: durationSchema.default(300_000),
  turnTimeoutMs: durationSchema.nullable().default(1_800_000),
  turnSettleTimeoutMs: durationSchema.default(5000),
  startupTimeoutMs: durationSchema.default(60_000),
  idleTimeoutMs: durationSchema.nullable().default(300_000),
  maxProcesses: z.int().positive().default(8),
});

export type Settings = z.output<typeof SETTINGS_SCHEMA>;

export function resolveSettings(options: BackendOptions): Settings {
  const { data, error } = SETTINGS_SCHEMA.safeParse(options);
  if (error) throw new ValidationError(z.prettifyError(error));
  return data;
}
