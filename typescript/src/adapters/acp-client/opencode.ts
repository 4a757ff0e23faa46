/** The ACP backend for OpenCode. */

import { once } from "node:events";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isInWorkspace } from "../../engines/backend/outside-content.js";
import { createShellTool, SHELL_TOOL_NAME } from "../../engines/backend/shell.js";
import { MCP_SERVER_NAME } from "../../generated/tools.js";
import { Toolset } from "../../tools/toolset.js";
import {
  confineEnvironment,
  getPermissionActions,
  isWorkspaceRead,
} from "../opencode-confinement.js";
import { AllowlistedBackend } from "./allowlisted.js";
import type { Launch } from "./backend.js";
import { AgentCall, findBandTool } from "./calls.js";

// A request can arrive before the update that holds its call's arguments.
const CALL_TIMEOUT_MS = 2000;

export class OpencodeBackend extends AllowlistedBackend {
  override readonly agentId = "opencode";
  // The rules of a custom OpenCode agent follow the owner's rules, and the last match applies.
  override readonly sessionMode = "band-room";

  override prepareLaunch({ command, environment }: Launch): Launch {
    const { session, tools, sessionMode } = this;
    if (!tools.has(SHELL_TOOL_NAME)) session.engineTools = new Toolset([createShellTool(session)]);
    const mcpTools = [
      ...Array.from(session.toolset, ({ name }) => `${MCP_SERVER_NAME}_${name}`),
      ...(this.options.mcpServers ?? []).map(({ name }) => `${name.replace(/[^\w-]/g, "_")}_*`),
    ];
    const permissionRules = {
      "*": "deny",
      ...Object.fromEntries(mcpTools.map((name) => [name, "allow"])),
      ...getPermissionActions(tools),
      question: "deny", // The `question` tool sends no ACP request, so a call would block forever.
    };
    const agent = { [sessionMode]: { mode: "primary", permission: permissionRules } };
    const opencodeSettings = { agent, default_agent: sessionMode };
    const { workspace } = session.context;
    return {
      command,
      environment: confineEnvironment(environment, workspace, tools, opencodeSettings),
    };
  }

  /** OpenCode titles an MCP call with the tool name, so the arguments are not checked. */
  protected override isBandCall(call: AgentCall): boolean {
    const isMcpCall = call.kind === "other" && !call.paths.length;
    return isMcpCall && Boolean(findBandTool(call.name, this.session.toolset));
  }

  protected async isWorkspaceRead(call: AgentCall): Promise<boolean> {
    return isWorkspaceRead(this.session.context.workspace, call.name, call.input);
  }

  /** Preserves the model's arguments, because `update` omits the path or quotes the file. */
  protected override async getRequestedCall(update: ToolCallUpdate): Promise<AgentCall> {
    const { toolCallId, locations, kind } = update;
    const { workspace } = this.session.context;
    const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
    while (!signal.aborted) {
      const call = this.openCalls.get(toolCallId);
      if (call?.hasStarted) {
        // For a file outside the workspace, the diff would reveal which of the model's lines
        // the file contains.
        const content = (update.content ?? []).filter(
          (contentItem) =>
            contentItem.type !== "diff" || isInWorkspace(workspace, contentItem.path),
        );
        call.applyUpdate({ toolCallId, locations: locations?.length ? locations : null, content });
        return call;
      }
      await once(this.callEvents, "update", { signal }).catch(() => {});
    }
    // The request title can be a search pattern, which must not be used as a tool name.
    return new AgentCall({ ...update, name: `${kind} request` }, workspace);
  }
}
