/** MCP servers for the platform tools, over streamable HTTP and over stdio. */

import type { Readable, Writable } from "node:stream";
import { generateToken, type McpEndpoint, RoomEndpoints } from "../engines/mcp/http.js";
import type { McpToolRegistration } from "../engines/mcp/registrations.js";
import { RuntimeStateError, ValidationError } from "../errors.js";
import { importPeer } from "../peers.js";
import type { AgentTools } from "../tools/agent-tools.js";
import {
  buildRoomScopedRegistrations,
  buildSingleContextRegistrations,
  buildSingleRoomRegistrations,
  type RegistrationOptions,
  type ToolsResolver,
} from "./registrations.js";

export interface McpServerOptions extends RegistrationOptions {
  /** One room's tools, or a function from a room's id to its tools. */
  tools: AgentTools | ToolsResolver;
  /** If false, no tool takes a `room_id`, and a `tools` function is called with "". */
  multiRoom?: boolean;
  /** Defaults to "band". */
  name?: string;
}

export interface BandMcpServerOptions extends McpServerOptions {
  /** Defaults to a free port. */
  port?: number;
  /** Defaults to a random token. */
  authToken?: string;
}

export interface BandMcpStdioServerOptions extends McpServerOptions {
  stdin?: Readable;
  stdout?: Writable;
}

export function buildRegistrations(options: McpServerOptions): McpToolRegistration[] {
  const { tools, multiRoom = true } = options;
  if (!tools)
    throw new ValidationError(
      "`tools` is required. Pass an `AgentTools`, or a function from `roomId` to `AgentTools`.",
    );
  if (typeof tools !== "function") return buildSingleContextRegistrations(tools, options);
  if (multiRoom) return buildRoomScopedRegistrations(tools, options);
  return buildSingleRoomRegistrations(() => tools(""), options);
}

/** Serves on 127.0.0.1. Every request needs a bearer token. */
export class BandMcpServer {
  readonly #options: BandMcpServerOptions;
  readonly #registrations: McpToolRegistration[];
  readonly #authToken: string;
  #startPromise?: Promise<RoomEndpoints>;
  #endpoints?: RoomEndpoints;

  constructor(options: BandMcpServerOptions) {
    this.#options = options;
    this.#registrations = buildRegistrations(options);
    this.#authToken = options.authToken || generateToken();
  }

  /** The token that grants access to every room. For a single room, use `openRoom`. */
  get authToken(): string {
    return this.#authToken;
  }

  /** Null until `start` resolves. */
  get url(): string | null {
    return this.#endpoints?.url ?? null;
  }

  get port(): number | null {
    return this.#endpoints?.port ?? null;
  }

  async start(): Promise<void> {
    this.#startPromise ??= RoomEndpoints.start(this.#options).catch((error: unknown) => {
      this.#startPromise = undefined;
      throw error;
    });
    this.#endpoints = await this.#startPromise;
    this.#endpoints.open(this.#registrations, this.#authToken);
  }

  /** Returns an endpoint whose new token is scoped to `roomId`. Its tools take no `room_id`. */
  openRoom(roomId: string): McpEndpoint {
    if (!this.#endpoints)
      throw new RuntimeStateError("The MCP server is not running. Call start() before openRoom().");
    const { tools } = this.#options;
    const getCurrentTools = () => {
      if (typeof tools === "function") return tools(roomId);
      return tools.roomId === roomId ? tools : undefined;
    };
    return this.#endpoints.open(buildSingleRoomRegistrations(getCurrentTools, this.#options));
  }

  async stop(): Promise<void> {
    const startPromise = this.#startPromise;
    this.#startPromise = undefined;
    const endpoints = await startPromise;
    this.#endpoints = undefined;
    await endpoints?.stop();
  }
}

/** Serves one client on `stdin` and `stdout`, which default to this process's streams. */
export class BandMcpStdioServer {
  readonly #options: BandMcpStdioServerOptions;
  readonly #registrations: McpToolRegistration[];
  #server?: { close(): Promise<void> };

  constructor(options: BandMcpStdioServerOptions) {
    this.#options = options;
    this.#registrations = buildRegistrations(options);
  }

  async start(): Promise<void> {
    const { name, stdin, stdout } = this.#options;
    const serverModule = await importPeer(
      "@modelcontextprotocol/server",
      import("../engines/mcp/server.js"),
    );
    this.#server ??= serverModule.serveStdio(
      () => serverModule.buildServer(this.#registrations, name),
      {
        transport: new serverModule.StdioServerTransport(stdin, stdout),
      },
    );
  }

  async stop(): Promise<void> {
    await this.#server?.close();
    this.#server = undefined;
  }
}
