// Display formatting for times, sizes and values.

// The size of indented JSON is quadratic in its nesting depth.
const MAX_DEPTH = 50;

const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dateTimeFormat = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
});
const numberFormat = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

export const formatNumber = numberFormat.format;

export function formatTime(timestamp) {
  const date = new Date(timestamp);
  return (date.toDateString() === new Date().toDateString() ? timeFormat : dateTimeFormat).format(
    date,
  );
}

export function formatDuration(milliseconds) {
  return milliseconds < 1000 ? `${milliseconds} ms` : `${formatNumber(milliseconds / 1000)} s`;
}

export function formatSize(bytes) {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${formatNumber(bytes / 1e3)} kB` : `${formatNumber(bytes / 1e6)} MB`;
}

/** Parses `text` as a JSON object or array. Returns null otherwise, or above `MAX_DEPTH`. */
export function parseData(text) {
  try {
    const value = JSON.parse(text, preserveLargeNumbers);
    return typeof value === "object" && isWithinDepth(value, MAX_DEPTH) ? value : null;
  } catch {
    return null;
  }
}

/** A reviver that preserves unsafe integers, such as ids, which `JSON.parse` would round. */
function preserveLargeNumbers(_key, value, context) {
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

function isWithinDepth(value, depth) {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((child) => isWithinDepth(child, depth - 1));
}

export const formatValue = (value, indent = 0) =>
  typeof value === "string" ? value : (JSON.stringify(value, null, indent) ?? "");

export const getRoomTitle = (room) => room.title ?? "Untitled room";
