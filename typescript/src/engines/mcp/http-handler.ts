/** Responds to one MCP request over HTTP. Only this module loads `@modelcontextprotocol/node`. */

import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  isLegacyRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

export { buildServer } from "./server.js";

const REQUEST_LIMITS = { maxRequestBodySize: 8 * 1024 * 1024 };

/** Serves protocol version 2026-07-28, and earlier versions that start with `initialize`. */
export function handleRequest(
  server: McpServer,
  nodeRequest: IncomingMessage,
  nodeResponse: ServerResponse,
): Promise<void> {
  nodeResponse.once("close", () => server.close());
  const fetch = async (request: Request) => {
    if (!(await isLegacyRequest(request, undefined, REQUEST_LIMITS))) {
      return createMcpHandler(() => server, REQUEST_LIMITS).fetch(request);
    }
    // `createMcpHandler` would respond to a legacy request with an event stream instead of JSON.
    const options = { enableJsonResponse: true, ...REQUEST_LIMITS };
    const transport = new WebStandardStreamableHTTPServerTransport(options);
    await server.connect(transport);
    return transport.handleRequest(request);
  };
  return toNodeHandler({ fetch }, REQUEST_LIMITS)(nodeRequest, nodeResponse);
}
