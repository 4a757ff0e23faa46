/** Removes held secrets from a request immediately before it is sent to the platform. */

import { createHash } from "node:crypto";
import { removeHeldSecrets, removeHeldSecretsFromJson } from "../protocol/held-secrets.js";

const CHECKSUM_HEADER = "x-file-sha256";
const KEY_HEADER = "x-api-key";

/** Returns `target`, `headers` and `body` without held secrets. */
export function redactRequest(
  target: string,
  originalHeaders: Record<string, string>,
  body?: string,
) {
  const headers = Object.fromEntries(
    Object.entries(originalHeaders).map(([name, value]) => [
      name.toLowerCase(),
      name === KEY_HEADER ? value : removeHeldSecrets(value),
    ]),
  );
  const isJson = headers["content-type"]?.startsWith("application/json");
  const redactedBody = body && (isJson ? removeHeldSecretsFromJson(body) : removeHeldSecrets(body));
  if (CHECKSUM_HEADER in headers && redactedBody && redactedBody !== body) {
    headers[CHECKSUM_HEADER] = createHash("sha256").update(redactedBody).digest("hex");
  }
  return { target: removeHeldSecrets(target), headers, body: redactedBody };
}
