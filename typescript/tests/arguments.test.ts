import { expect, test } from "vitest";
import * as z from "zod";
import { parseCustomArguments, ToolArgumentsError } from "../src/index.js";

const searchSchema = z.object({
  query: z.string(),
  after: z.string().nullable(),
  tags: z.array(z.string()).default([]),
  options: z.object({ depth: z.int().default(2) }).optional(),
});

test("a custom tool's nulls yield defaults at any depth, and JSON text is decoded", () => {
  const rawArguments = { query: "[1]", after: null, tags: '["a"]', options: '{"depth": null}' };
  expect(parseCustomArguments("search", searchSchema, JSON.stringify(rawArguments))).toEqual({
    query: "[1]",
    after: null,
    tags: ["a"],
    options: { depth: 2 },
  });
});

test("a custom tool's validation error lists each invalid field", () => {
  const parseInvalidArguments = () =>
    parseCustomArguments("search", searchSchema, { after: null, tags: [1] });
  expect(parseInvalidArguments).toThrow(ToolArgumentsError);
  expect(parseInvalidArguments).toThrow(
    /^Invalid arguments for search: query: is required, tags\.0: /,
  );
});
