/** MCP over streamable HTTP. A request's bearer token identifies its tools. */

import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { isLoopback } from "../../config/urls.js";
import { importPeer } from "../../peers.js";
import { holdSecret, releaseSecret } from "../../protocol/held-secrets.js";
import type { McpToolRegistration } from "./registrations.js";

const LOOPBACK_HOST = "127.0.0.1";

/** The URL and bearer token for one room's tools. */
export interface McpEndpoint {
  readonly url: string;
  readonly token: string;
  readonly headers: Record<string, string>;
  /** Resolves on the first `tools/list` request. Some clients start a turn before sending it. */
  readonly listed: Promise<void>;
  /** Revokes the token. */
  close(): void;
}

interface Grant {
  registrations: readonly McpToolRegistration[];
  onListed(): void;
}

function loadServer() {
  const packageNames = "@modelcontextprotocol/server @modelcontextprotocol/node";
  return importPeer(packageNames, import("./http-handler.js"));
}

export function generateToken(): string {
  return randomBytes(32).toString("base64url");
}

/** One loopback server for all of an agent's rooms. */
export class RoomEndpoints {
  // Keyed by token digest, to prevent timing attacks on the lookup.
  readonly #grantsByTokenHash = new Map<string, Grant>();
  readonly #httpServer = createServer((request, response) => {
    this.#handleRequest(request, response).catch(() => response.destroy());
  });

  private constructor(private readonly name?: string) {}

  static async start({ port = 0, name }: { port?: number; name?: string } = {}) {
    await loadServer();
    const endpoints = new RoomEndpoints(name);
    await once(endpoints.#httpServer.listen(port, LOOPBACK_HOST), "listening");
    return endpoints;
  }

  get port(): number {
    return (this.#httpServer.address() as AddressInfo).port;
  }

  get url(): string {
    return `http://${LOOPBACK_HOST}:${this.port}/mcp`;
  }

  /** Returns an endpoint whose token grants access to only `registrations`, until it is closed. */
  open(registrations: readonly McpToolRegistration[], token = generateToken()): McpEndpoint {
    const listResolvers = Promise.withResolvers<void>();
    holdSecret(token);
    this.#grantsByTokenHash.set(hashToken(token), {
      registrations,
      onListed: listResolvers.resolve,
    });
    return {
      url: this.url,
      // Getters exclude the token from logged objects.
      get token() {
        return token;
      },
      get headers() {
        return { Authorization: `Bearer ${token}` };
      },
      listed: listResolvers.promise,
      close: () => {
        this.#grantsByTokenHash.delete(hashToken(token));
        releaseSecret(token);
      },
    };
  }

  async stop(): Promise<void> {
    const closePromise = once(this.#httpServer.close(), "close");
    this.#httpServer.closeAllConnections();
    await closePromise;
  }

  async #handleRequest(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (isFromWebPage(request)) return response.writeHead(403).end();
    const path = request.url?.split("?")[0];
    if (path === "/healthz") return response.end("ok");
    if (path !== "/mcp") return response.writeHead(404).end();
    const token = /^Bearer (.+)$/i.exec(request.headers.authorization ?? "")?.[1];
    const grant = token && this.#grantsByTokenHash.get(hashToken(token));
    if (!grant) return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
    if (request.method !== "POST") return response.writeHead(405, { allow: "POST" }).end();

    // The server is stateless, so a request can access only the tools of its token.
    const { buildServer, handleRequest } = await loadServer();
    const server = buildServer(grant.registrations, this.name, grant.onListed);
    return handleRequest(server, request, response);
  }
}

/** Checks Host and Origin, to block browser requests to loopback, including DNS rebinding. */
function isFromWebPage({ headers: { host = "", origin } }: IncomingMessage): boolean {
  const serverOrigin = `http://${host}`;
  return (
    !URL.canParse(serverOrigin) ||
    !isLoopback(serverOrigin) ||
    (origin ?? serverOrigin) !== serverOrigin
  );
}

function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
