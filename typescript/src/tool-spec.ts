/** The types of the generated tool table, `TOOLS`. */

/** The effect of a successful tool call on the turn. */
export type TurnEffect = "observe" | "act" | "reply" | "decline";

/** The JSON Schema of one argument, as it is sent to a model. */
export interface ToolProperty {
  type: "string" | "integer" | "number" | "boolean" | "array" | "object";
  description: string;
  enum?: string[];
  items?: { type: "string" };
  minItems?: number;
  minimum?: number;
  maximum?: number;
}

/** The description and JSON Schema of one tool, as they are sent to a model. */
export interface ToolModel {
  description: string;
  properties: Record<string, ToolProperty>;
  required: string[];
}

/** Argument metadata that the validator lacks. `expected` follows "must be" in errors. */
export interface ArgumentSpec {
  expected: string;
  aliases?: string[];
  maxBytes?: number;
}

/** Requires at least one and at most `atMost` of the arguments in `names`. */
export interface CountRule {
  names: string[];
  atMost: number;
  errorMessage: string;
}

/** If argument `when` is in `values`, `name` is required or, with `allowed`, must be in it. */
export interface WhenRule {
  when: string;
  values: string[];
  name: string;
  allowed: string[] | null;
  errorMessage: string;
}

/** One platform tool. The generated `ToolSpec` supplies the type arguments. */
export interface GenericToolSpec<Name, Method, Category, Capability> {
  name: Name;
  method: Method;
  category: Category;
  capability: Capability | null;
  effect: TurnEffect;
  writes: boolean;
  roomScoped: boolean;
  arguments: Record<string, ArgumentSpec>;
  rules: (CountRule | WhenRule)[];
}
