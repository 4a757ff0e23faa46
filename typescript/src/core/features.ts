/** The options that every adapter accepts: emitted event types and tool filters. */

import { ValidationError } from "../errors.js";
import { TOOLS } from "../generated/tools.js";
import type { ToolFilter } from "../tools/toolset.js";

/** An event type that an adapter can post to the room. */
export type Emit = "tool_calls" | "task_events" | "thoughts" | "usage";

export interface FeatureOptions extends ToolFilter {
  /** Defaults to every event type in the adapter's `SUPPORTED_EMIT`. */
  emit?: readonly Emit[];
}

export interface AdapterFeatures extends ToolFilter {
  emit: readonly Emit[];
}

const FILTER_OPTIONS = ["includeCategories", "includeTools", "excludeTools"] as const;
const MIN_SIMILARITY = 0.6;

export function resolveFeatures(
  adapterName: string,
  supportedEventTypes: readonly Emit[],
  options: FeatureOptions,
): AdapterFeatures {
  const features: AdapterFeatures = { emit: [options.emit ?? supportedEventTypes].flat() };
  const unsupportedEventTypes = features.emit.filter(
    (eventType) => !supportedEventTypes.includes(eventType),
  );
  if (unsupportedEventTypes.length) {
    throw new ValidationError(
      `${adapterName} does not support emit kind(s): ${unsupportedEventTypes.sort().join(", ")}; ` +
        `supported: ${supportedEventTypes.toSorted().join(", ") || "(none)"}`,
    );
  }
  for (const name of FILTER_OPTIONS) {
    if (options[name] != null) features[name] = [options[name]].flat();
  }
  return features;
}

/** Returns a warning for each `filter` option with unknown names, suggesting the closest match. */
export function getFilterWarnings(filter: ToolFilter): string[] {
  return FILTER_OPTIONS.flatMap((optionName) => {
    const field = optionName === "includeCategories" ? "category" : "name";
    const validNames: string[] = Object.values(TOOLS).map((toolSpec) => toolSpec[field]);
    const nameHints = (filter[optionName] ?? [])
      .filter((name) => !validNames.includes(name))
      .map((name) => {
        const [closestName = ""] = validNames.toSorted(
          (leftName, rightName) =>
            computeSimilarity(name, rightName) - computeSimilarity(name, leftName),
        );
        const isClose = computeSimilarity(name, closestName) >= MIN_SIMILARITY;
        return isClose ? `${name} (did you mean ${closestName}?)` : name;
      });
    return nameHints.length ? `${optionName} contains unknown names: ${nameHints.join(", ")}` : [];
  });
}

/** Returns the Dice coefficient of the two names' bigram sets, from 0 to 1. */
function computeSimilarity(firstName: string, secondName: string): number {
  const getBigrams = (name: string) =>
    new Set(Array.from(name, (_, index) => name.slice(index, index + 2)));
  const [firstBigrams, secondBigrams] = [getBigrams(firstName), getBigrams(secondName)];
  return (
    (2 * firstBigrams.intersection(secondBigrams).size) / (firstBigrams.size + secondBigrams.size)
  );
}
