/** Tests that run the built package in subprocesses. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { cp, mkdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import type { AgentCredentials } from "../src/index.js";
import { lab, useLab } from "./lab.js";

const REPOSITORY_ROOT = join(import.meta.dirname, "../..");
const packageDirectory = mkdtempSync(join(tmpdir(), "band-package-"));

useLab();
afterAll(() => rmSync(packageDirectory, { recursive: true }));

function runCompiler(cwd: string, ...options: string[]) {
  const compilerPath = join(REPOSITORY_ROOT, "node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(compilerPath, options, { cwd, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
}

// Builds the package and type-checks the examples against its declarations.
beforeAll(async () => {
  await cp(join(REPOSITORY_ROOT, "package.json"), join(packageDirectory, "package.json"));
  await cp(join(REPOSITORY_ROOT, "examples/typescript"), packageDirectory, { recursive: true });
  symlinkSync(join(REPOSITORY_ROOT, "node_modules"), join(packageDirectory, "node_modules"));
  runCompiler(
    packageDirectory,
    "-p",
    join(REPOSITORY_ROOT, "typescript/tsconfig.build.json"),
    "--outDir",
    "typescript/dist",
  );
  const compilerOptions = ["--strict", "--module", "nodenext", "--types", "node", "--skipLibCheck"];
  const typeStrippingOptions = ["--noEmit", "--erasableSyntaxOnly", "--verbatimModuleSyntax"];
  runCompiler(
    packageDirectory,
    ...compilerOptions,
    ...typeStrippingOptions,
    "echo.ts",
    "dice.ts",
    "in-a-room.ts",
  );
});

function buildEnvironment({ agentId, apiKey, restUrl, wsUrl }: AgentCredentials) {
  const bandVariables = { BAND_REST_URL: restUrl, BAND_WS_URL: wsUrl, BAND_AGENT_ID: agentId };
  return { ...process.env, ...bandVariables, BAND_API_KEY: apiKey };
}

function runNode(options: string[], env = process.env) {
  return spawnSync(process.execPath, options, { cwd: packageDirectory, env, encoding: "utf8" });
}

test.each([
  ["echo.ts", "hello", /^You said: hello$/],
  ["dice.ts", "6", /^You rolled [1-6]$/],
])("%s replies, and exits cleanly on SIGTERM", async (example, text, reply) => {
  const credentials = await lab.register("Example");
  const childProcess = spawn(process.execPath, [example], {
    cwd: packageDirectory,
    env: buildEnvironment(credentials),
  });
  onTestFinished(() => void childProcess.kill("SIGKILL"));

  expect(await (await lab.room(credentials)).ask(text)).toMatch(reply);
  childProcess.kill("SIGTERM");
  expect(await once(childProcess, "exit")).toEqual([0, null]);
});

test("the room helper's example passes", () => {
  expect(runNode(["in-a-room.ts"])).toMatchObject({ status: 0, stderr: "" });
});

test("an invalid API key exits the process with a one-line error", async () => {
  const credentials = { ...(await lab.register("Locked out")), apiKey: "band_local_a_wrong" };
  const { status, stderr } = runNode(["echo.ts"], buildEnvironment(credentials));
  expect(status).toBe(1);
  expect(stderr).toMatch(/^AuthenticationError: The platform rejected the API key\..*\n$/);
});

test("CommonJS can require every entry point, and none loads optional dependencies", () => {
  const script = `
    const { exports } = require("./package.json");
    const { "./mcp/claude": claudeEntry, ...otherEntries } = exports;
    for (const entry of Object.keys(otherEntries)) require("@band-ai/sdk" + entry.slice(1));
    console.log(Object.keys(require.cache).filter((path) => /yaml|modelcontextprotocol/.test(path)));
    require("@band-ai/sdk/mcp/claude");
    console.log(typeof require("@band-ai/sdk").Agent.create);`;
  expect(runNode(["--input-type=commonjs", "-e", script]).stdout).toBe("[]\nfunction\n");
});

test("without optional peers, types compile and errors name the packages", async () => {
  const minimalDirectory = mkdtempSync(join(tmpdir(), "band-bare-"));
  onTestFinished(() => rmSync(minimalDirectory, { recursive: true }));
  for (const path of ["package.json", "typescript/dist"]) {
    await cp(join(packageDirectory, path), join(minimalDirectory, path), { recursive: true });
  }
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    const symlinkPath = join(minimalDirectory, "node_modules", name);
    await mkdir(dirname(symlinkPath), { recursive: true });
    symlinkSync(join(REPOSITORY_ROOT, "node_modules", name), symlinkPath);
  }
  const script = `
    import * as band from "@band-ai/sdk";
    import "@band-ai/sdk/converters";
    import { BandMcpServer, BandMcpStdioServer } from "@band-ai/sdk/mcp";
    const printPackages = (error: Error) => console.log(error.message.split("npm install ")[1]);
    for (const adapter of [
      new band.AnthropicAdapter(),
      new band.GeminiAdapter(),
      new band.OpenAIAdapter(),
      new band.VercelAISDKAdapter({ model: "any" }),
      new band.LangGraphAdapter({ graph: { invoke: async () => ({}) } }),
    ]) await adapter.onStarted("Bot", "").catch(printPackages);
    await new BandMcpServer({ tools: () => undefined }).start().catch(printPackages);
    await new BandMcpStdioServer({ tools: () => undefined }).start().catch(printPackages);`;
  await writeFile(join(minimalDirectory, "script.ts"), script);

  runCompiler(
    minimalDirectory,
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--noEmit",
    "script.ts",
  );
  expect(
    runNode([join(minimalDirectory, "script.ts")])
      .stdout.trim()
      .split("\n"),
  ).toEqual([
    "@anthropic-ai/sdk",
    "@google/genai",
    "openai",
    "ai",
    "@langchain/langgraph @langchain/core",
    "@modelcontextprotocol/server @modelcontextprotocol/node",
    "@modelcontextprotocol/server",
  ]);
});
