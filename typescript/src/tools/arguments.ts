/** Normalises and validates tool call arguments, and corrects common model formatting errors. */

import * as z from "zod";
import { ToolArgumentsError } from "../errors.js";
import type { ToolInputs } from "../generated/inputs.js";
import { MAX_ARGUMENT_DEPTH } from "../generated/limits.js";
import * as texts from "../generated/texts.js";
import {
  type CountRule,
  TOOL_MODELS,
  type ToolName,
  type ToolSpec,
  type WhenRule,
} from "../generated/tools.js";
import { VALIDATORS } from "../generated/validators.js";
import { isObject } from "../protocol/json.js";

type Values = Record<string, unknown>;
type Schema = z.core.JSONSchema.JSONSchema;

const validatorByToolName = new Map<ToolName, z.ZodType>();
const customSchemas = new WeakMap<z.core.$ZodType, Schema>();

/** Parses a platform tool's input. Throws `ToolArgumentsError` with each invalid field. */
export function parseArguments<Name extends ToolName>(
  spec: ToolSpec<Name>,
  rawArguments: unknown,
): ToolInputs[Name] {
  const args = readObject(spec.name, rawArguments);
  const argumentValues: Values = {};
  const errorByArgument = new Map<string, string>();
  for (const [name, argument] of Object.entries(spec.arguments)) {
    const { aliases = [], maxBytes = Infinity, expected } = argument;
    const value = [name, ...aliases]
      .map((argumentName) => args[argumentName])
      .find((candidateValue) => candidateValue != null);
    if (value === undefined) continue;
    const schema = { ...TOOL_MODELS[spec.name].properties[name] };
    const recordSizeError = () =>
      errorByArgument.set(name, texts.argumentMustBe({ name, expected }));
    if (schema.type === "string" && typeof value === "string" && value.length > maxBytes) {
      recordSizeError(); // The length already exceeds `maxBytes`, so skip encoding.
    } else if (isJsonSafe(value)) {
      argumentValues[name] = normaliseValue(value, schema, {});
      if (maxBytes < Infinity && countBytes(argumentValues[name]) > maxBytes) recordSizeError();
    } else {
      errorByArgument.set(name, texts.argumentNotValidJson({ name, depth: MAX_ARGUMENT_DEPTH }));
    }
  }

  const validator = validatorByToolName.get(spec.name) ?? VALIDATORS[spec.name]();
  validatorByToolName.set(spec.name, validator);
  const result = validator.safeParse(argumentValues);
  const invalidFields = new Set(result.error?.issues.map((issue) => issue.path[0]));
  const fieldErrors = Object.entries(spec.arguments).flatMap(([name, { expected }]) => {
    const recordedError = errorByArgument.get(name);
    if (recordedError || !invalidFields.has(name)) return recordedError ?? [];
    return name in argumentValues
      ? texts.argumentMustBe({ name, expected })
      : texts.argumentRequired({ name });
  });
  if (fieldErrors.length) throw createArgumentsError(spec.name, fieldErrors);
  const ruleErrors = spec.rules
    .filter((rule) => !isRuleSatisfied(rule, argumentValues))
    .map((rule) => rule.errorMessage);
  if (ruleErrors.length) throw createArgumentsError(spec.name, ruleErrors);
  // Zod supplies the defaults, but its copy of an object would drop a key named `__proto__`.
  return Object.assign(result.data as ToolInputs[Name], argumentValues);
}

/** Parses a custom tool's input with `schema`. Throws `ToolArgumentsError` if it is invalid. */
export function parseCustomArguments<Output>(
  name: string,
  schema: z.ZodType<Output>,
  rawArguments: unknown,
): Output {
  const args = readObject(name, rawArguments);
  const encodingErrors = Object.keys(args)
    .filter((key) => !isJsonSafe(args[key]))
    .map((key) => texts.argumentNotValidJson({ name: key, depth: MAX_ARGUMENT_DEPTH }));
  if (encodingErrors.length) throw createArgumentsError(name, encodingErrors);

  const rootSchema =
    customSchemas.get(schema) ?? z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  customSchemas.set(schema, rootSchema);
  const result = schema.safeParse(normaliseValue(args, rootSchema, rootSchema), {
    reportInput: true,
  });
  if (result.success) return result.data;
  const errorMessages = result.error.issues.map((issue) => {
    const field = issue.path.join(".") || "arguments";
    const isMissing = issue.code !== "custom" && issue.input === undefined;
    return isMissing ? texts.argumentRequired({ name: field }) : `${field}: ${issue.message}`;
  });
  throw createArgumentsError(name, errorMessages);
}

function createArgumentsError(toolName: string, errorMessages: string[]): ToolArgumentsError {
  const message = texts.invalidArguments({ tool: toolName, problems: errorMessages.join(", ") });
  return new ToolArgumentsError(message, errorMessages);
}

function readObject(toolName: string, rawArguments: unknown): Values {
  if (
    rawArguments == null ||
    (typeof rawArguments === "string" && /^[ \t\r\n]*$/.test(rawArguments))
  )
    return {};
  // Add 1 to `MAX_ARGUMENT_DEPTH` for the JSON object that encloses the arguments.
  const value =
    typeof rawArguments === "string"
      ? decodeJson(rawArguments, MAX_ARGUMENT_DEPTH + 1)
      : rawArguments;
  if (!isObject(value)) throw createArgumentsError(toolName, [texts.ARGUMENTS_NOT_AN_OBJECT]);
  return value;
}

/** Returns the array or object that `text` encodes as JSON, or else `text` unchanged. */
function decodeJson(text: string, maxDepth = MAX_ARGUMENT_DEPTH): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return (Array.isArray(value) || isObject(value)) && isJsonSafe(value, maxDepth) ? value : text;
  } catch {
    return text;
  }
}

/** Whether `value` can be encoded as UTF-8 JSON and is nested at most `maxDepth` levels. */
function isJsonSafe(value: unknown, maxDepth = MAX_ARGUMENT_DEPTH): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value === "number") return Number.isFinite(value);
  const nestedValues = isObject(value) ? Object.entries(value).flat() : value;
  return (
    !Array.isArray(nestedValues) ||
    (maxDepth > 0 && nestedValues.every((nestedValue) => isJsonSafe(nestedValue, maxDepth - 1)))
  );
}

/** Decodes arrays and objects passed as JSON text, and drops nulls in optional fields. */
function normaliseValue(args: unknown, schema: unknown, rootSchema: Schema): unknown {
  const alternativeSchemas = listAlternatives(schema, rootSchema);
  const allowedTypes = new Set(
    alternativeSchemas.map((alternativeSchema) => alternativeSchema.type),
  );
  const takesText = allowedTypes.has("string") || allowedTypes.has(undefined);
  const takesJson = allowedTypes.has("array") || allowedTypes.has("object");
  const value = typeof args === "string" && takesJson && !takesText ? decodeJson(args) : args;
  if (Array.isArray(value)) {
    const itemSchema = alternativeSchemas.find(
      (alternativeSchema) => alternativeSchema.items,
    )?.items;
    return value.map((nestedValue) => normaliseValue(nestedValue, itemSchema, rootSchema));
  }
  if (!isObject(value)) return value;

  const countSharedKeys = (alternativeSchema: Schema) =>
    Object.keys(alternativeSchema.properties ?? {}).filter((key) => Object.hasOwn(value, key))
      .length;
  const [objectSchema] = alternativeSchemas.sort(
    (leftSchema, rightSchema) => countSharedKeys(rightSchema) - countSharedKeys(leftSchema),
  );
  const propertySchemas = objectSchema?.properties ?? {};
  const entries = Object.entries(value).flatMap(([key, nestedValue]) => {
    if (!Object.hasOwn(propertySchemas, key)) return [[key, nestedValue]];
    if (nestedValue === null && !objectSchema?.required?.includes(key)) return [];
    return [[key, normaliseValue(nestedValue, propertySchemas[key], rootSchema)]];
  });
  return Object.fromEntries(entries);
}

/** Returns the alternatives that `schemaNode` allows, with `$ref` resolved. */
function listAlternatives(schemaNode: unknown, rootSchema: Schema): Schema[] {
  const schema: Schema = isObject(schemaNode) ? schemaNode : {};
  if (schema.$ref === "#") return listAlternatives(rootSchema, rootSchema);
  if (schema.$ref)
    return listAlternatives(rootSchema.$defs?.[schema.$ref.replace("#/$defs/", "")], rootSchema);
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives)
    return alternatives.flatMap((subschema) => listAlternatives(subschema, rootSchema));
  return [schema.type].flat().map((typeName) => ({ ...schema, type: typeName }));
}

function countBytes(value: unknown): number {
  return Buffer.byteLength(typeof value === "string" ? value : JSON.stringify(value));
}

function isRuleSatisfied(rule: CountRule | WhenRule, argumentValues: Values): boolean {
  if ("names" in rule) {
    const argumentCount = rule.names.filter((name) => name in argumentValues).length;
    return argumentCount >= 1 && argumentCount <= rule.atMost;
  }
  if (!rule.values.some((value) => value === argumentValues[rule.when])) return true;
  if (!(rule.name in argumentValues)) return rule.allowed !== null;
  return rule.allowed === null || rule.allowed.some((value) => value === argumentValues[rule.name]);
}
