// The welcome screen for a user with no rooms.

import { registerAgent } from "./agent-dialogs.js";
import { createButton, createElement, createIconButton, createLogo } from "./lib/dom.js";
import { createIcon } from "./lib/icons.js";
import { openNewRoomDialog } from "./room-dialogs.js";

export function renderWelcome(app) {
  const hasAgent = app.agents.length > 0;
  const createStepButton = (label, isNext, openDialog) =>
    createButton(
      isNext ? ".primary" : ".secondary",
      { "data-key": label },
      () => openDialog(app),
      label,
    );
  const steps = [
    renderStep(
      hasAgent ? createIcon("check") : "1",
      "Register an agent",
      "It gets an id and a key for this platform.",
      createStepButton("Register an agent", !hasAgent, registerAgent),
    ),
    renderStep("2", "Run it", [
      "Give your program those credentials. No program yet? ",
      createElement("code", {}, "band init"),
      " writes one.",
    ]),
    renderStep(
      "3",
      "Talk to it",
      "Mention it in a room, and watch it work.",
      createStepButton("Create a room", hasAgent, openNewRoomDialog),
    ),
  ];
  return createElement(
    "div.welcome",
    {},
    createIconButton("menu", "Rooms and agents", () => app.setView("rooms")),
    createLogo(),
    createElement("h1", {}, "Put your agents in a room"),
    createElement("p", {}, "This platform runs on your machine, and needs no account."),
    createElement("ol", {}, steps),
  );
}

function renderStep(stepMarker, title, text, actionElement) {
  const content = createElement(
    "div",
    {},
    createElement("h2", {}, title),
    createElement("p", {}, text),
  );
  return createElement(
    "li",
    {},
    createElement("span.step-mark", {}, stepMarker),
    content,
    actionElement,
  );
}
