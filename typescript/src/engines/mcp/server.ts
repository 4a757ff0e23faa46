/** The MCP server named `band`. Import it lazily: it loads `@modelcontextprotocol/server`. */

import { McpServer, type Tool } from "@modelcontextprotocol/server";
import { BandSdkError, getErrorName } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import { MCP_SERVER_NAME } from "../../generated/tools.js";
import { VERSION } from "../../generated/version.js";
import { errorResult, type McpToolRegistration } from "./registrations.js";

export { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";

/** Avoids `registerTool`, which would validate arguments before the toolset can coerce them. */
export function buildServer(
  registrations: readonly McpToolRegistration[],
  serverName = MCP_SERVER_NAME,
  onListed?: () => void,
): McpServer {
  const mcpServer = new McpServer(
    { name: serverName, version: VERSION },
    { capabilities: { tools: { listChanged: false } } },
  );
  mcpServer.server.setRequestHandler("tools/list", () => {
    onListed?.();
    return { tools: registrations.map(({ execute: _execute, ...tool }) => tool as Tool) };
  });
  mcpServer.server.setRequestHandler("tools/call", async ({ params }) => {
    const { name } = params;
    const tool = registrations.find((registration) => registration.name === name);
    try {
      return await (tool?.execute(params.arguments ?? {}) ??
        errorResult(texts.unknownTool({ name })));
    } catch (error) {
      if (error instanceof BandSdkError) return errorResult(error.message);
      // Omit the error message: it may contain a secret, which the model could repeat.
      const reason = texts.toolCrashed({ error: getErrorName(error) });
      return errorResult(texts.toolFailed({ name, reason }));
    }
  });
  return mcpServer;
}
