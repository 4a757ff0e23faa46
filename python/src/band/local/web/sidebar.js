// Renders the sidebar's room and agent lists.

import { openAgentDialog, registerAgent } from "./agent-dialogs.js";
import {
  createAvatar,
  createBadge,
  createButton,
  createElement,
  createIconButton,
  createLogo,
} from "./lib/dom.js";
import { getRoomTitle } from "./lib/format.js";
import { createIcon } from "./lib/icons.js";
import { openNewRoomDialog } from "./room-dialogs.js";

export function renderSidebar(app) {
  const closeButton = createIconButton("close", "Close the menu", () => app.setView("chat"));
  const roomLinks = app.rooms.map((room) => renderRoomLink(app, room));
  const agentButtons = app.agents.map((agent) => renderAgentButton(app, agent));
  return [
    createElement(
      "header.bar",
      {},
      createLogo(),
      createElement("strong", {}, "Band"),
      createBadge("plain", "Local"),
      closeButton,
    ),
    createElement(
      "div.scrolls",
      {},
      renderSection(
        "Rooms",
        createIconButton("plus", "New room", () => openNewRoomDialog(app)),
        roomLinks,
      ),
      renderSection(
        "Agents",
        createIconButton("plus", "New agent", () => registerAgent(app)),
        agentButtons,
      ),
    ),
  ];
}

function renderSection(title, actionButton, itemElements) {
  const listElement = createElement(
    "ul",
    {},
    itemElements.map((itemElement) => createElement("li", {}, itemElement)),
  );
  return createElement(
    "section",
    {},
    createElement("header", {}, createElement("h2", {}, title), actionButton),
    itemElements.length
      ? listElement
      : createElement("p.hint", {}, `No ${title.toLowerCase()} yet`),
  );
}

function renderRoomLink(app, room) {
  const attributes = {
    href: `#room=${room.id}`,
    "aria-current": room.id === app.room?.id && "page",
    "data-key": room.id,
    onclick: () => app.setView("chat"),
  };
  return createElement(
    "a.item",
    attributes,
    createIcon("room"),
    createElement("span.name", {}, getRoomTitle(room)),
  );
}

function renderAgentButton(app, agent) {
  const labelElements = [createAvatar(agent), createElement("span.name", {}, agent.name)];
  return createButton(
    ".item",
    { "data-key": agent.id },
    () => openAgentDialog(app, agent),
    labelElements,
  );
}
