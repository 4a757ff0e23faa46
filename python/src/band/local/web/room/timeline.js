// The scrollable message list. It renders at most once per frame, and only the changed rows.

import { createButton, createElement, showToast } from "../lib/dom.js";
import { createIcon } from "../lib/icons.js";
import { History } from "./history.js";
import { buildRows, renderRow } from "./rows.js";

const BOTTOM_THRESHOLD_PIXELS = 40;
const READ_AHEAD_PIXELS = 300;

export class Timeline {
  #listElement = createElement("ol.rows");
  #jumpButton = createButton(
    ".secondary.jump",
    { hidden: true },
    () => {
      this.focus();
      return this.jumpToLatest();
    },
    createIcon("down"),
    "Jump to latest",
  );
  #resizeObserver = new ResizeObserver(() => this.#scrollToEndIfFollowing());
  /** Each row's DOM node and rendered version, by message id. */
  #renderedRows = new Map();
  #animationFrameId = 0;
  #lastScrollTop = 0;
  #scrollContainer;
  #history;
  #roster;
  #emptyState;

  constructor(roomPath, roster, emptyState) {
    const history = new History(roomPath, () => this.scheduleRender());
    this.#history = history;
    this.#roster = roster;
    this.#emptyState = emptyState;
    emptyState.hidden = true;
    const attributes = {
      role: "log",
      "aria-label": "Messages",
      tabindex: 0,
      onscroll: () => this.#onScroll(),
    };
    this.#scrollContainer = createElement(
      "div.scroller",
      attributes,
      this.#listElement,
      emptyState,
    );
    this.element = createElement("div.timeline", {}, this.#scrollContainer, this.#jumpButton);
    this.#resizeObserver.observe(this.#scrollContainer);
    this.handlers = {
      onJoined: () => {
        const anchorRow = !history.isFollowing && this.#getVisibleRows()[0];
        return anchorRow ? history.readPageAround(anchorRow.dataset.id) : history.readLatestPage();
      },
      message_created: (message) => history.add(message),
      event_created: (message) => history.add(message),
      message_updated: (message) => history.updateMessageMetadata(message),
    };
  }

  focus() {
    this.#scrollContainer.focus();
  }

  close() {
    this.#resizeObserver.disconnect();
  }

  async jumpToLatest() {
    if (this.#history.hasNewer) await this.#history.readLatestPage();
    this.#history.isFollowing = true;
    this.scheduleRender();
  }

  scheduleRender() {
    this.#animationFrameId ||= requestAnimationFrame(() => {
      this.#animationFrameId = 0;
      this.#renderView();
    });
  }

  #renderView() {
    const { isFollowing, isLoaded, messages } = this.#history;
    const rowOffsets = isFollowing
      ? []
      : this.#getVisibleRows().map((node) => [node, node.offsetTop]);
    this.#renderRows(buildRows(messages, this.#roster));
    this.#emptyState.hidden = !isLoaded || messages.length > 0;

    // Adjust the scroll position for rows added or removed above the viewport.
    const [anchor, previousTop] = rowOffsets.findLast(([node]) => node.isConnected) ?? [];
    if (anchor) this.#scrollTo(this.#lastScrollTop + anchor.offsetTop - previousTop);
    this.#scrollToEndIfFollowing();
    this.#onScroll();
  }

  #renderRows(rows) {
    const renderedRows = new Map();
    for (const row of rows) {
      const previousRow = this.#renderedRows.get(row.message.id);
      const node =
        previousRow?.version === row.version
          ? previousRow.node
          : this.#replaceRow(row, previousRow?.node);
      renderedRows.set(row.message.id, { node, version: row.version });
    }
    for (const [id, { node }] of this.#renderedRows) {
      if (!renderedRows.has(id)) node.remove();
    }
    let nextNode = this.#listElement.firstChild;
    for (const { node } of renderedRows.values()) {
      if (node === nextNode) nextNode = nextNode.nextSibling;
      else this.#listElement.insertBefore(node, nextNode);
    }
    this.#renderedRows = renderedRows;
  }

  /** Renders `row` in place of `previousNode`, and preserves its expanded state and focus. */
  #replaceRow(row, previousNode) {
    const node = renderRow(row);
    const hadFocus = previousNode?.contains(document.activeElement);
    if (previousNode?.querySelector("details")?.open) node.querySelector("details").open = true;
    previousNode?.replaceWith(node);
    if (hadFocus)
      (node.querySelector("summary") ?? this.#scrollContainer).focus({ preventScroll: true });
    return node;
  }

  #getVisibleRows() {
    const { scrollTop, clientHeight } = this.#scrollContainer;
    this.#lastScrollTop = scrollTop;
    return [...this.#listElement.children].filter(
      (node) =>
        node.offsetTop + node.offsetHeight > scrollTop && node.offsetTop < scrollTop + clientHeight,
    );
  }

  #scrollToEndIfFollowing() {
    if (this.#history.isFollowing) this.#scrollTo(this.#scrollContainer.scrollHeight);
  }

  #scrollTo(scrollTop) {
    // Assigning `scrollTop` cancels a smooth scroll, even if the value is unchanged.
    if (scrollTop !== this.#scrollContainer.scrollTop) this.#scrollContainer.scrollTop = scrollTop;
    this.#lastScrollTop = this.#scrollContainer.scrollTop;
  }

  #onScroll() {
    const history = this.#history;
    const { scrollTop, scrollHeight, clientHeight } = this.#scrollContainer;
    if (!clientHeight) return;
    const distanceToBottom = scrollHeight - scrollTop - clientHeight;
    if (scrollTop < this.#lastScrollTop && distanceToBottom > 1) history.isFollowing = false;
    else if (distanceToBottom < BOTTOM_THRESHOLD_PIXELS && !history.hasNewer)
      history.isFollowing = true;
    this.#lastScrollTop = scrollTop;
    this.#jumpButton.hidden = history.isFollowing;

    if (history.isReading || this.#animationFrameId) return;
    const reportError = (error) => showToast(error.message);
    if (history.hasNewer && distanceToBottom < READ_AHEAD_PIXELS)
      history.readNewerPage().catch(reportError);
    else if (history.canReadOlder && scrollTop < READ_AHEAD_PIXELS)
      history.readOlderPage().catch(reportError);
  }
}
