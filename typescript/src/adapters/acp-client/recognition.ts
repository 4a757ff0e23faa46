/** Identifies an agent in schema/coding_agents from its command or `initialize` response. */

import { LAUNCHES } from "../../generated/coding-agents.js";

export type AgentId = keyof typeof LAUNCHES;

const AGENT_IDS = Object.keys(LAUNCHES) as AgentId[];
// Arguments that can precede the agent's executable: runners, options and variable assignments.
const RUNNER_ARGUMENT = /^(?:env|node|npx|npm|pnpm|yarn|bun|bunx|exec|dlx|x|run)$/;
const NAME_SUFFIX = /@[^@]*$|\.(?:exe|cmd|js)$/;

export function findAgentByCommand(command: readonly string[]): AgentId | undefined {
  for (const argument of command) {
    const name = (argument.split(/[/\\]/).at(-1) ?? "").toLowerCase().replace(NAME_SUFFIX, "");
    if (!(argument.startsWith("-") || argument.includes("=") || RUNNER_ARGUMENT.test(name))) {
      return AGENT_IDS.find((id) => LAUNCHES[id].executables.includes(name));
    }
  }
  return undefined;
}

/** Returns the ID of the agent whose `agentInfo.name` is `name`, if any. */
export function findAgentByName(name: string): AgentId | undefined {
  return AGENT_IDS.find((id) => LAUNCHES[id].agentName.toLowerCase() === name.toLowerCase());
}
