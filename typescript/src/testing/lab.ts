/** Runs the local platform in a child process, and creates agents and rooms. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Cleanup, runCleanups } from "../concurrency.js";
import type { AgentCredentials } from "../config/connection.js";
import type { FrameworkAdapter } from "../core/protocols.js";
import { RuntimeStateError, UnsupportedFeatureError } from "../errors.js";
import { HumanClient } from "../platform/human.js";
import { Agent, type AgentCreateOptions } from "../runtime/agent.js";
import { LabRoom } from "./room.js";

export interface LabOptions {
  /** The Python package's `band` executable. Defaults to `BAND_COMMAND`, or `band` on PATH. */
  command?: string;
}

export type LabAgentOptions = Omit<AgentCreateOptions, "adapter" | "config"> & { name?: string };

interface ConnectionInfo {
  rest_url: string;
  ws_url: string;
  user_api_key: string;
}

/** Create an instance with `Lab.start`, and call `close` after the tests. */
export class Lab {
  /** The client of the test user, who owns every agent. */
  readonly user: HumanClient;
  readonly #connectionInfo: ConnectionInfo;
  readonly #cleanupCallbacks: Cleanup[];

  private constructor(connectionInfo: ConnectionInfo, cleanupCallbacks: Cleanup[]) {
    this.user = new HumanClient({
      apiKey: connectionInfo.user_api_key,
      baseUrl: connectionInfo.rest_url,
    });
    this.#connectionInfo = connectionInfo;
    this.#cleanupCallbacks = [...cleanupCallbacks, () => this.user.close()];
  }

  /** Runs `band dev` on a free port, with a temporary data directory that `close` deletes. */
  static async start({ command = process.env.BAND_COMMAND || "band" }: LabOptions = {}) {
    const dataDirectory = await mkdtemp(join(tmpdir(), "band-lab-"));
    const cleanupCallbacks: Cleanup[] = [() => rm(dataDirectory, { recursive: true, force: true })];
    try {
      const childProcess = spawn(
        command,
        ["dev", "--port", "0", "--json", "--data", dataDirectory],
        {
          stdio: ["ignore", "pipe", "inherit"],
        },
      );
      await once(childProcess, "spawn").catch((cause: unknown) => {
        throw new UnsupportedFeatureError(
          `Lab.start runs \`${command} dev\`, which requires the SDK's Python package. ` +
            "In your clone of the SDK, run: pip install './python[local]'. " +
            "If it is installed, set BAND_COMMAND to the path of its `band` executable.",
          { cause },
        );
      });
      cleanupCallbacks.push(registerChildCleanup(childProcess));
      for await (const line of createInterface(childProcess.stdout)) {
        return new Lab(JSON.parse(line), cleanupCallbacks);
      }
      throw new RuntimeStateError(`\`${command} dev\` exited before it was ready.`);
    } catch (error) {
      await runCleanups(cleanupCallbacks);
      throw error;
    }
  }

  /** Registers an agent without starting it, and returns its credentials. */
  async register(name: string): Promise<Required<AgentCredentials>> {
    const credentials = await this.user.registerAgent(name, `The agent ${name}, under test.`);
    return {
      ...credentials,
      restUrl: this.#connectionInfo.rest_url,
      wsUrl: this.#connectionInfo.ws_url,
    };
  }

  /** Registers and starts an agent. `close` stops it. */
  async agent(adapter: FrameworkAdapter, options: LabAgentOptions = {}): Promise<Agent> {
    const { name = "Bot", ...settings } = options;
    const agent = Agent.create({ ...settings, adapter, config: await this.register(name) });
    this.#cleanupCallbacks.push(() => agent.stop(0));
    await agent.start();
    return agent;
  }

  /** Creates a room with `agents`. The first is the default recipient of `say`. */
  async room(...agents: (Agent | AgentCredentials)[]): Promise<LabRoom> {
    const agentIds = agents.map((agent) => (agent instanceof Agent ? agent.link : agent).agentId);
    return new LabRoom(this.user, (await this.user.createRoom(undefined, agentIds)).id, agentIds);
  }

  close(): Promise<void> {
    return runCleanups(this.#cleanupCallbacks);
  }
}

/** Kills `childProcess` when this process exits, or when the returned cleanup is called. */
function registerChildCleanup(childProcess: ChildProcess): Cleanup {
  const exitPromise = once(childProcess, "exit");
  const killChild = () => childProcess.kill();
  process.once("exit", killChild);
  return () => {
    process.off("exit", killChild);
    killChild();
    return exitPromise;
  };
}
