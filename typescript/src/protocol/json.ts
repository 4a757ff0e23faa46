/** JSON parsing and serialization. */

export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** Parses `text`. Returns undefined if it is not valid JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Replaces the lone surrogates in `text`, which UTF-8 cannot encode, with `?`. */
export function replaceLoneSurrogates(text: string): string {
  return text.isWellFormed() ? text : text.replace(/\p{Surrogate}/gu, "?");
}

/** Serializes `value` as compact JSON, including a `bigint`, `Map` or `Set` in a tool result. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, toJsonValue) ?? "null";
}

function toJsonValue(_key: string, value: unknown): unknown {
  if (typeof value === "string") return replaceLoneSurrogates(value);
  if (typeof value === "bigint") return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

/** Returns a copy of JSON data with `transform` applied to every string, keys included. */
export function mapStrings<T>(value: T, transform: (text: string) => string): T {
  const visitItem = (nestedValue: unknown): unknown => {
    if (typeof nestedValue === "string") return transform(nestedValue);
    if (Array.isArray(nestedValue)) return nestedValue.map(visitItem);
    if (!isObject(nestedValue)) return nestedValue;
    return Object.fromEntries(
      Object.entries(nestedValue).map(([key, field]) => [transform(key), visitItem(field)]),
    );
  };
  return visitItem(value) as T;
}
