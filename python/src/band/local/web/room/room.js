// Creates the displayed room's components and their channel subscriptions.

import { api } from "../lib/api.js";
import { createButton, createElement, createIconButton, setChildren } from "../lib/dom.js";
import { createIcon } from "../lib/icons.js";
import { addParticipants } from "../room-dialogs.js";
import { Board } from "./board.js";
import { Composer } from "./composer.js";
import { renderActivity, renderParticipants } from "./participants.js";
import { Roster } from "./roster.js";
import { Timeline } from "./timeline.js";

export class Room {
  #titleElement = createElement("h1");
  #controlContainer = createElement("div");
  #activityElement = createElement("div.activity", { role: "status" });
  #participantsSection = createElement("section", { "aria-label": "Participants" });
  #emptyState = createElement("div.empty");
  #closeDetailsButton;
  #composer;
  #timeline;
  #unsubscribeCallbacks;

  constructor(app, id) {
    this.app = app;
    this.id = id;
    this.path = `/chats/${id}`;
    this.roster = new Roster(this.path, app.profile.id, () => this.#renderView());
    this.#timeline = new Timeline(this.path, this.roster, this.#emptyState);
    this.#composer = new Composer(this, () => this.#timeline.jumpToLatest());
    const board = new Board(this.path);

    const handlersByChannel = {
      chat_room: this.#timeline.handlers,
      room_participants: {
        ...this.roster.participantHandlers,
        // The new participant may be an agent that was registered after the sidebar was rendered.
        participant_added: () => Promise.all([this.roster.refresh(), app.refresh()]),
      },
      room_activity: this.roster.activityHandlers,
      room_tasks: board.handlers,
    };
    this.#unsubscribeCallbacks = Object.entries(handlersByChannel).map(([kind, handlers]) =>
      app.socket.join(`${kind}:${id}`, handlers),
    );

    const header = createElement(
      "header.bar",
      {},
      createIconButton("menu", "Rooms and agents", () => app.setView("rooms")),
      this.#titleElement,
      this.#controlContainer,
      createIconButton("panel", "Participants and board", () => app.setView("details")),
    );
    this.#closeDetailsButton = createIconButton("close", "Back to the chat", () =>
      app.setView("chat"),
    );
    this.elements = [
      createElement(
        "div.chat",
        {},
        header,
        this.#timeline.element,
        this.#activityElement,
        this.#composer.element,
      ),
      createElement(
        "aside.details",
        {},
        createElement(
          "header.bar",
          {},
          createElement("strong", {}, "In this room"),
          this.#closeDetailsButton,
        ),
        createElement("div.scrolls", {}, this.#participantsSection, board.element),
      ),
    ];
  }

  setTitle(title) {
    setChildren(this.#titleElement, title);
  }

  focus(view) {
    if (view === "details") this.#closeDetailsButton.focus();
    // On a touch screen, focusing the composer would open the on-screen keyboard over the room.
    else if (matchMedia("(pointer: coarse)").matches) this.#timeline.focus();
    else this.#composer.focus();
  }

  close() {
    for (const unsubscribe of this.#unsubscribeCallbacks) unsubscribe();
    this.#timeline.close();
  }

  addParticipants = () => addParticipants(this.app, this.id);

  /** Interrupts `agent`. The interrupt applies to all rooms, regardless of the execution id. */
  async interruptAgent(agent) {
    const executions = await api.get(`/agents/${agent.id}/executions`);
    const { id } = executions.find((execution) => execution.chat_room_id === this.id);
    await api.post(`/agents/${agent.id}/executions/${id}/interrupt`);
  }

  #renderView() {
    const [command, label] = this.roster.isStopped ? ["play", "Play"] : ["stop", "Stop"];
    const controlButton = createButton(
      this.roster.isStopped ? ".primary" : ".secondary",
      { title: `${label} every agent in this room`, "data-key": "control" },
      () => api.post(`${this.path}/agents/${command}`),
      createIcon(command),
      label,
    );
    setChildren(this.#controlContainer, this.roster.agents.length > 0 && controlButton);
    setChildren(this.#activityElement, renderActivity(this));
    setChildren(this.#participantsSection, renderParticipants(this));
    setChildren(this.#emptyState, createIcon("room"), this.#renderEmptyState());
    this.#composer.renderRecipients();
    this.#timeline.scheduleRender();
  }

  #renderEmptyState() {
    if (this.roster.otherMembers.length) {
      return [
        createElement("h2", {}, "No messages yet"),
        createElement(
          "p",
          {},
          "An agent sees only the messages that mention it. Type @ to pick one.",
        ),
      ];
    }
    return [
      createElement("h2", {}, "Only you are here"),
      createElement("p", {}, "Add an agent, and then say something to it."),
      createButton(".primary", {}, this.addParticipants, "Add an agent"),
    ];
  }
}
