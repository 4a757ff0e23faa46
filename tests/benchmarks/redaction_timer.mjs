// Prints the CPU time, in milliseconds, of redacting the JSON value on standard input.

import { json } from "node:stream/consumers";
import { holdSecret } from "../../typescript/dist/protocol/held-secrets.js";
import { redact, redactData } from "../../typescript/dist/protocol/redaction.js";

const value = await json(process.stdin);
const redactValue = typeof value === "string" ? redact : redactData;
holdSecret(`held-key-${"0".repeat(32)}`);
const durationsMs = Array.from({ length: 6 }, () => {
  const startUsage = process.threadCpuUsage();
  redactValue(value);
  const { user, system } = process.threadCpuUsage(startUsage);
  return (user + system) / 1000;
});
console.log(JSON.stringify(durationsMs.slice(1))); // The first call compiles the patterns.
