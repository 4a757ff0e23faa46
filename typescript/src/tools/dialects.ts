/** Each provider's subset of JSON Schema. Arguments are still validated with the full schema. */

import { isObject, type Json } from "../protocol/json.js";

/** A provider's subset of JSON Schema. */
export interface Dialect {
  /** The supported keywords. If set, `$ref` is inlined. If unset, every keyword is allowed. */
  readonly keywords?: readonly string[];
  /** The supported values of `format`. Applies only if `keywords` is set. */
  readonly formats?: readonly unknown[];
}

const SCHEMA_LIST_KEYWORDS = ["anyOf", "oneOf", "allOf", "prefixItems"];
const SUBSCHEMA_KEYWORDS = ["items", "additionalProperties"];
const FORBIDDEN_ROOT_KEYWORDS = ["anyOf", "oneOf", "allOf", "enum", "not"];
const PORTABLE_KEYWORDS = [
  ...["type", "description", "enum", "anyOf", "properties", "required", "additionalProperties"],
  ...["items", "prefixItems", "minItems", "maxItems", "minimum", "maximum", "pattern", "format"],
];
const TIME_FORMATS = ["date-time", "date", "time"];

export const ANTHROPIC: Dialect = {};
export const OPENAI: Dialect = {};
export const GEMINI: Dialect = {
  keywords: [...PORTABLE_KEYWORDS, "default", "minLength", "maxLength"],
  formats: TIME_FORMATS,
};
/** The dialect for framework adapters, whose model may be from any provider. */
export const PORTABLE = GEMINI;
const OPENAI_STRICT: Dialect = {
  keywords: [...PORTABLE_KEYWORDS, "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  formats: [...TIME_FORMATS, "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
};

/** Returns a copy of a tool's schema, `root`, that conforms to `dialect`. */
export function applyDialect(dialect: Dialect, root: Json): Json & { type: "object" } {
  function translateNode(schemaNode: unknown, ancestorRefs: readonly unknown[]): Json {
    if (!isObject(schemaNode)) return {}; // JSON Schema allows a boolean as a schema.
    if (dialect.keywords && schemaNode.$ref) {
      const targetSchema = resolveReference(schemaNode, root);
      // A recursive type cannot be inlined.
      if (ancestorRefs.includes(schemaNode.$ref)) return { type: targetSchema.type ?? "object" };
      return translateNode(targetSchema, [...ancestorRefs, schemaNode.$ref]);
    }
    const translateChild = (subschema: unknown) => translateNode(subschema, ancestorRefs);
    const translatedNode = mapValues(
      dialect.keywords ? filterKeywords(schemaNode, dialect) : schemaNode,
      (value, keyword) => {
        if (keyword === "properties" || keyword === "$defs")
          return mapValues(value as Json, translateChild);
        if (SCHEMA_LIST_KEYWORDS.includes(keyword)) return (value as unknown[]).map(translateChild);
        return SUBSCHEMA_KEYWORDS.includes(keyword) && isObject(value)
          ? translateChild(value)
          : value;
      },
    );
    if (translatedNode.type === "array") translatedNode.items ||= {};
    return translatedNode;
  }

  const resolvedSchema = root.$ref ? resolveReference(root, root) : root;
  const rootNode = pickKeys(
    resolvedSchema,
    (keyword) => !FORBIDDEN_ROOT_KEYWORDS.includes(keyword),
  );
  return { properties: {}, ...translateNode(rootNode, ["#"]), type: "object" };
}

function filterKeywords(schemaNode: Json, { keywords = [], formats = [] }: Dialect): Json {
  const filteredNode = pickKeys(schemaNode, (keyword) => keywords.includes(keyword));
  if ("const" in schemaNode) filteredNode.enum = [schemaNode.const];
  if ("oneOf" in schemaNode) filteredNode.anyOf = schemaNode.oneOf;
  if (!formats.includes(filteredNode.format)) delete filteredNode.format;
  return filteredNode;
}

/** Returns the target of the node's `$ref`, overridden by the node's other keywords. */
function resolveReference({ $ref, ...overrides }: Json, root: Json): Json {
  const pathSegments = String($ref).split("/").slice(1);
  return {
    ...pathSegments.reduce(
      (targetSchema, pathSegment) => (targetSchema[pathSegment] ?? {}) as Json,
      root,
    ),
    ...overrides,
  };
}

/** Thrown if a schema cannot be expressed in strict mode. */
class NotStrictError extends Error {}

/**
 * Converts `schema` for OpenAI's strict mode. Returns undefined if that mode cannot express it.
 * Objects allow no additional properties and require every key. Optional keys become nullable.
 */
export function toOpenAIStrict(schema: Json): Json | undefined {
  try {
    return makeSchemaStrict(applyDialect(OPENAI_STRICT, schema));
  } catch (error) {
    if (!(error instanceof NotStrictError)) throw error;
  }
}

function makeSchemaStrict(schemaNode: Json): Json {
  if (Array.isArray(schemaNode.anyOf))
    return { ...schemaNode, anyOf: schemaNode.anyOf.map(makeSchemaStrict) };
  if (!schemaNode.type || schemaNode.prefixItems) throw new NotStrictError();
  const typeNames = [schemaNode.type].flat();
  if (typeNames.includes("array"))
    return { ...schemaNode, items: makeSchemaStrict((schemaNode.items ?? {}) as Json) };
  if (!typeNames.includes("object")) return schemaNode;
  if (!isObject(schemaNode.properties) || schemaNode.additionalProperties)
    throw new NotStrictError();
  const requiredKeys = (schemaNode.required ?? []) as string[];
  const propertySchemas = mapValues(schemaNode.properties, (subschema, name) => {
    const propertySchema = makeSchemaStrict(subschema as Json);
    return requiredKeys.includes(name) ? propertySchema : makeSchemaNullable(propertySchema);
  });
  return {
    ...schemaNode,
    properties: propertySchemas,
    required: Object.keys(propertySchemas),
    additionalProperties: false,
  };
}

function makeSchemaNullable(schemaNode: Json): Json {
  const { description, ...value } = schemaNode;
  const alternativeSchemas = (value.anyOf ?? [value]) as Json[];
  if (alternativeSchemas.some(({ type }) => [type].flat().includes("null"))) return schemaNode;
  return { description, anyOf: [...alternativeSchemas, { type: "null" }] };
}

function pickKeys(schemaNode: Json, predicate: (key: string) => boolean): Json {
  return Object.fromEntries(Object.entries(schemaNode).filter(([key]) => predicate(key)));
}

function mapValues(schemaNode: Json, transform: (value: unknown, key: string) => unknown): Json {
  return Object.fromEntries(
    Object.entries(schemaNode).map(([key, value]) => [key, transform(value, key)]),
  );
}
