// An agent that computes metrics for the TypeScript source files in a directory.

import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { Agent, GenericAdapter, loadAgentConfig } from "@band-ai/sdk";

const SOURCE_DIRECTORY = process.argv[2];
const EXCLUDED_PREFIXES = /^(\.|node_modules|dist)/;

async function* findSourceFiles(directory) {
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name);
    if (entry.isDirectory() && !EXCLUDED_PREFIXES.test(entry.name)) yield* findSourceFiles(path);
    else if (entry.isFile() && entry.name.endsWith(".ts")) yield path;
  }
}

async function measureCode() {
  const files = [];
  for await (const path of findSourceFiles(SOURCE_DIRECTORY)) {
    const lines = (await readFile(path, "utf8")).trimEnd().split("\n");
    const exports = lines.filter((line) => line.startsWith("export ")).length;
    files.push({ name: relative(SOURCE_DIRECTORY, path), lines: lines.length, exports });
  }
  const formatTotal = (field) =>
    files.reduce((sum, file) => sum + file[field], 0).toLocaleString("en");
  const summary = `${files.length} files, ${formatTotal("lines")} lines, ${formatTotal("exports")} exports.`;
  const [longest] = files.sort((first, second) => second.lines - first.lines);
  if (!longest) return summary;
  return `${summary}\nThe longest file is ${longest.name}, with ${longest.lines} lines.`;
}

const adapter = new GenericAdapter(async ({ message, tools }) => {
  await tools.sendMessage(await measureCode(), [message.senderId]);
});

await Agent.create({ adapter, config: loadAgentConfig("TypeScript analyst") }).run();
