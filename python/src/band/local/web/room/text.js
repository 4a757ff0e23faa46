// Renders a text message: its Markdown, attachments and per-agent delivery status.

import { API_ROOT, api } from "../lib/api.js";
import { createAsyncHandler, createElement, showToast } from "../lib/dom.js";
import { formatSize } from "../lib/format.js";
import { createIcon } from "../lib/icons.js";

const MENTION_MARKER_PATTERN = /@\[\[([0-9a-f-]{36})\]\]/;
const DELIVERY_LABELS = {
  pending: ["clock", (name) => `Waiting for ${name}`],
  delivered: ["clock", (name) => `Delivered to ${name}`],
  processing: ["clock", (name) => `${name} is on it`],
  processed: ["check", (name) => `Handled by ${name}`],
  failed: ["alert", (name) => `${name} failed`],
};

// The only Trusted Types policy that creates HTML. The server escapes all HTML in a message.
const policyOptions = { createHTML: (html) => html };
const markdownPolicy =
  window.trustedTypes?.createPolicy("markdown", policyOptions) ?? policyOptions;

/** Returns the delivery status of a message for each recipient agent. */
export function getDeliveries({ metadata }, roster) {
  return metadata.mentions.flatMap(({ id, name, kind }) => {
    const delivery = metadata.delivery_status[id];
    const isRecipient = kind === "mention" && roster.find(id)?.type === "Agent";
    if (!delivery && !isRecipient) return [];
    return { name, status: delivery?.status ?? "pending", error: delivery?.attempts.at(-1)?.error };
  });
}

export function renderText({ message, deliveries }) {
  const { attachments } = message;
  return [
    renderMarkdown(message),
    attachments.length > 0 &&
      createElement(
        "div.attachments",
        {},
        attachments.map((file) => renderAttachment(message, file)),
      ),
    deliveries.length > 0 && createElement("div.deliveries", {}, deliveries.map(renderDelivery)),
  ];
}

function renderMarkdown({ content_html, metadata }) {
  const body = createElement("div.markdown");
  body.innerHTML = markdownPolicy.createHTML(content_html);
  for (const link of body.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const markerNodes = [];
  while (walker.nextNode()) {
    if (MENTION_MARKER_PATTERN.test(walker.currentNode.data)) markerNodes.push(walker.currentNode);
  }
  for (const text of markerNodes) {
    // `split` puts the captured ids at the odd indexes.
    const textSegments = text.data.split(MENTION_MARKER_PATTERN);
    text.replaceWith(
      ...textSegments.map((segment, index) =>
        index % 2 ? renderMention(segment, metadata) : segment,
      ),
    );
  }
  return body;
}

function renderMention(id, { mentions }) {
  const mentionEntry = mentions.find((entry) => entry.id === id);
  return createElement(
    "span.mention",
    { title: mentionEntry?.handle },
    `@${mentionEntry?.name ?? "Unknown"}`,
  );
}

function renderDelivery({ name, status, error }) {
  const [iconName, formatLabel] = DELIVERY_LABELS[status];
  return createElement(
    "span",
    { "data-status": status },
    createIcon(iconName),
    formatLabel(name),
    error && `: ${error}`,
  );
}

function renderAttachment(message, file) {
  const path = `/chats/${message.chat_room_id}/files/${file.id}`;
  // Download with `fetch`, because a plain link cannot send the API key header.
  const downloadFile = async () => {
    // With its actual media type, a browser could render the file as a page of this origin.
    const blob = new Blob([await api.getBytes(path)], { type: "application/octet-stream" });
    const objectUrl = URL.createObjectURL(blob);
    createElement("a", { href: objectUrl, download: file.name }).click();
    URL.revokeObjectURL(objectUrl);
  };
  return createElement(
    "a.attachment",
    {
      href: API_ROOT + path,
      onclick: createAsyncHandler(downloadFile, (error) => showToast(error.message)),
    },
    createIcon("file"),
    createElement("span.name", {}, file.name),
    createElement("span.note", {}, formatSize(file.bytes)),
  );
}
