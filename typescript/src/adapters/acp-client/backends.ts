/** The backend for each known agent. This module loads the ACP SDK. */

import { ACPBackend } from "./backend.js";
import { CopilotBackend } from "./copilot.js";
import { OmpBackend } from "./omp.js";
import { OpencodeBackend } from "./opencode.js";
import { type AgentId, findAgentByCommand } from "./recognition.js";

const BACKEND_CLASS_BY_AGENT_ID: Record<AgentId, typeof ACPBackend> = {
  copilot: CopilotBackend,
  omp: OmpBackend,
  opencode: OpencodeBackend,
};

export function getBackendClass(command: readonly string[]): typeof ACPBackend {
  const agentId = findAgentByCommand(command);
  return agentId ? BACKEND_CLASS_BY_AGENT_ID[agentId] : ACPBackend;
}
