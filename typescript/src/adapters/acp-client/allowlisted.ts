/** The backend for an ACP agent that has a tool allowlist and requests permission for reads. */

import { getAllowedTools } from "../../engines/backend/allowlist.js";
import { CODING_AGENTS, type ToolAccess } from "../../generated/coding-agents.js";
import { ACPBackend } from "./backend.js";
import type { AgentCall } from "./calls.js";
import type { AgentId } from "./recognition.js";

export abstract class AllowlistedBackend extends ACPBackend {
  abstract override readonly agentId: AgentId;

  protected get tools(): Map<string, ToolAccess> {
    return getAllowedTools(CODING_AGENTS[this.agentId], this.options.builtinTools);
  }

  /** Returns whether `call`, to a tool with `workspace` access, is confined to the workspace. */
  protected abstract isWorkspaceRead(call: AgentCall): Promise<boolean>;

  protected override async isPreapproved(call: AgentCall): Promise<boolean> {
    // A shell call's name can be its model-generated command string.
    switch (this.isRecognized && call.kind !== "execute" && this.tools.get(call.name)) {
      case "turn":
        return true;
      case "workspace":
        // A read outside the workspace can send two permission requests: tool and directory.
        return call.isApproved || this.isWorkspaceRead(call);
      default:
        return super.isPreapproved(call);
    }
  }
}
