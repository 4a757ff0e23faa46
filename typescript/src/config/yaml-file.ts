/**
 * Reads handwritten YAML as strings, arrays and objects, with the location of each field.
 *
 * Scalars such as `0123` and `no` are not coerced from strings. Errors omit a value, as it may be
 * a secret.
 */

import { closeSync, openSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import type * as Yaml from "yaml";
import { ValidationError } from "../errors.js";

const MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 32;
// Limit merged fields, because a chain of `<<` merge keys copies a quadratic number of them.
const MAX_MERGED_FIELDS = 1_000_000;
const NULL_LITERALS = ["~", "null", "Null", "NULL"];
const DEFAULT_FIX =
  "Here and on the line above, write `name: value` with a space (not a no-break space), " +
  "close any quote and align the indents. Remove the ``` lines of a copied code block.";
const FIX_BY_ERROR_CODE: Partial<Record<Yaml.ErrorCode, string>> = {
  RESOURCE_EXHAUSTION: `The limit is ${MAX_DEPTH} levels.`,
  TAB_AS_INDENT: "Indent with spaces, not tabs.",
  BAD_SCALAR_START:
    "Quote a value that starts with a symbol. Remove the ``` lines of a copied code block.",
  BAD_DQ_ESCAPE: "Use single quotes around a backslash.",
};

/** A value, with the file and line of its key. */
export type Field = { value: unknown; location: string };

const fieldsByMapping = new WeakMap<object, Map<string, Field>>();

/** Returns a mapping's fields by key, or an empty map for any other value. */
export function getFields({ value }: Field): Map<string, Field> {
  return fieldsByMapping.get(value as object) ?? new Map();
}

/** Returns the root of a single-document file. An empty file yields an empty string. */
export function readYaml(path: string, hintIfAbsent: string): Field {
  // Load `yaml` lazily: a static import would double the SDK's import time.
  const yaml: typeof Yaml = createRequire(import.meta.url)("yaml");
  const lineCounter = new yaml.LineCounter();
  const getLine = (offset = 0) => lineCounter.linePos(offset).line || 1;
  const formatLocation = (offset?: number) => `${path}, line ${getLine(offset)}`;
  const createError = (offset: number | undefined, message: string) =>
    new ValidationError(`${formatLocation(offset)}: ${message}`);
  const valuesByAnchor = new Map<string, unknown>();
  let mergedFieldCount = 0;

  // The library's `toJS` and `uniqueKeys` take quadratic time, and its merge keys exponential.
  function convertNode(node: Yaml.ParsedNode | null, depth: number): unknown {
    if (!node) return "";
    if (depth > MAX_DEPTH) {
      throw createError(
        node.range[0],
        `nested too deeply. ${FIX_BY_ERROR_CODE.RESOURCE_EXHAUSTION}`,
      );
    }
    if (yaml.isAlias(node)) {
      if (valuesByAnchor.has(node.source)) return valuesByAnchor.get(node.source);
      throw createError(node.range[0], "undefined alias. Quote a value that starts with *.");
    }
    let value: unknown;
    if (yaml.isMap(node)) value = convertMapping(node, depth + 1);
    else if (yaml.isSeq(node))
      value = node.items.map((itemNode) => convertNode(itemNode, depth + 1));
    else
      value =
        node.type === "PLAIN" && NULL_LITERALS.includes(node.source) ? "" : node.source.trim();
    if (node.anchor) valuesByAnchor.set(node.anchor, value);
    return value;
  }

  /** Applies `<<: *defaults`. The mapping's own keys take precedence, then earlier sources. */
  function convertMapping(node: Yaml.YAMLMap.Parsed, depth: number): object {
    const fieldsByKey = new Map<string, Field & { offset?: number }>();
    for (const pairNode of node.items) {
      const [offset] = (pairNode.key ?? node).range;
      const key = convertNode(pairNode.key, depth);
      if (typeof key !== "string") {
        const fixHint = "If it is a {{ placeholder }}, replace it.";
        throw createError(offset, `a mapping key must be a scalar. ${fixHint}`);
      }
      if (fieldsByKey.has(key)) {
        const reason = `'${key}' is already set on line ${getLine(fieldsByKey.get(key)?.offset)}`;
        throw createError(offset, `${reason}. Remove or rename one of them.`);
      }
      const value = convertNode(pairNode.value, depth);
      fieldsByKey.set(key, { value, offset, location: formatLocation(offset) });
    }
    const mergeField = fieldsByKey.get("<<");
    fieldsByKey.delete("<<");
    for (const mergedMapping of mergeField ? [mergeField.value].flat() : []) {
      const mergedFields = fieldsByMapping.get(mergedMapping as object);
      if (!mergedFields) {
        throw createError(
          mergeField?.offset,
          "`<<` requires a mapping. Write it as `<<: *defaults`.",
        );
      }
      mergedFieldCount += mergedFields.size + fieldsByKey.size;
      if (mergedFieldCount > MAX_MERGED_FIELDS) {
        const fixHint = `The limit is ${MAX_MERGED_FIELDS}.`;
        throw createError(mergeField?.offset, `\`<<\` merges too many fields. ${fixHint}`);
      }
      for (const [key, field] of mergedFields)
        if (!fieldsByKey.has(key)) fieldsByKey.set(key, field);
    }
    const mapping = Object.fromEntries([...fieldsByKey].map(([key, { value }]) => [key, value]));
    fieldsByMapping.set(mapping, fieldsByKey);
    return mapping;
  }

  const text = decodeText(path, readBytes(path, hintIfAbsent));
  const options = { schema: "failsafe", lineCounter, prettyErrors: false, uniqueKeys: false };
  const rootFields = yaml.parseAllDocuments(text, options).map(({ errors: [error], contents }) => {
    // The library's message can quote the source line, so it is not included.
    if (error)
      throw createError(
        error.pos[0],
        `invalid YAML. ${FIX_BY_ERROR_CODE[error.code] ?? DEFAULT_FIX}`,
      );
    return { value: convertNode(contents, 0), location: formatLocation(contents?.range[0]) };
  });
  const [firstDocument, secondDocument] = rootFields.filter((rootField) => rootField.value !== "");
  if (!secondDocument) return firstDocument ?? { value: "", location: formatLocation() };
  throw new ValidationError(
    `${secondDocument.location}: unexpected second document. Remove the \`---\` above.`,
  );
}

function readBytes(path: string, hintIfAbsent: string): Buffer {
  const buffer = Buffer.allocUnsafe(MAX_BYTES + 1);
  let byteCount: number;
  try {
    const fileDescriptor = openSync(path, "r");
    try {
      byteCount = readSync(fileDescriptor, buffer);
    } finally {
      closeSync(fileDescriptor);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const isAbsent = code === "ENOENT";
    const reason = isAbsent ? `does not exist. ${hintIfAbsent}` : `cannot be read: ${code}.`;
    throw new ValidationError(`${resolve(path)} ${reason}`);
  }
  if (byteCount <= MAX_BYTES) return buffer.subarray(0, byteCount);
  throw new ValidationError(`${path} exceeds the limit of ${MAX_BYTES} bytes.`);
}

function decodeText(path: string, fileBytes: Buffer): string {
  // In the YAML standard, a byte-order mark determines the encoding.
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[fileBytes.toString("hex", 0, 2)];
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(fileBytes);
    if (!text.includes("\0")) return text;
  } catch {
    // Fall through: invalid bytes throw the same `ValidationError` as text that contains NUL.
  }
  throw new ValidationError(`${path} cannot be decoded. Save it as UTF-8 text.`);
}
