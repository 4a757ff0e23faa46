// The TypeScript SDK's driver: one JSON request per line in, one JSON response per line out.
// It is copied into the directory of a fresh package build, and runs there.

import { createInterface } from "node:readline";
import * as heldSecrets from "./typescript/dist/protocol/held-secrets.js";
import { redactData } from "./typescript/dist/protocol/redaction.js";

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  heldSecrets.holdSecret(request.password);
  heldSecrets.holdProviderKey(request.provider_key);
  const transform = request.is_reply ? heldSecrets.removeHeldSecrets : redactData;
  console.log(JSON.stringify(transform(request.value)));
  heldSecrets.releaseSecret(request.password ?? request.provider_key);
}
