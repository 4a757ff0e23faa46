// Generated from schema/ by `make codegen`. Do not edit.

export const VERSION = "0.1.0";
