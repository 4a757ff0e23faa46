/** Phoenix channel frames, version 2. */

import { isObject, type Json, parseJson } from "./json.js";

type Ref = string | null;

export type Frame = [joinRef: Ref, ref: Ref, topic: string, event: string, payload: Json];

/** Parses `text` as a frame. Returns undefined if it is malformed. */
export function decodeFrame(text: string): Frame | undefined {
  const frameFields = parseJson(text);
  if (!Array.isArray(frameFields) || frameFields.length !== 5) return undefined;
  const [joinRef, ref, topic, event, payload] = frameFields as unknown[];
  const isRouted = typeof topic === "string" && typeof event === "string";
  return isRef(joinRef) && isRef(ref) && isRouted && isObject(payload)
    ? [joinRef, ref, topic, event, payload]
    : undefined;
}

function isRef(value: unknown): value is Ref {
  return value === null || typeof value === "string";
}
