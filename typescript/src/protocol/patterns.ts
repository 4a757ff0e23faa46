/** Compiles patterns on first use, because those with Unicode classes would slow the import. */

const patternsByFlags = new Map<string, Map<string, RegExp>>();

export function compilePattern(source: string, flags: string): RegExp {
  return patternsByFlags
    .getOrInsertComputed(flags, () => new Map())
    .getOrInsertComputed(source, () => new RegExp(source, flags));
}
