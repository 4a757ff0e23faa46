// The application after sign-in: the user's rooms and agents, and the open room.

import { api, coalesceCalls } from "./lib/api.js";
import { createElement, setChildren } from "./lib/dom.js";
import { getRoomTitle } from "./lib/format.js";
import { Socket } from "./lib/socket.js";
import { Room } from "./room/room.js";
import { renderSidebar } from "./sidebar.js";
import { renderWelcome } from "./welcome.js";

const getRoomIdFromUrl = () => new URLSearchParams(location.hash.slice(1)).get("room");

export class App {
  rooms = [];
  agents = [];
  /** The currently displayed room, if any. */
  room = null;
  /** Unsent message text, by room id. */
  drafts = new Map();

  #banner = createElement("div.banner", { role: "status" });
  #sidebar = createElement("nav.sidebar", { "aria-label": "Rooms and agents" });
  #mainElement = createElement("main");
  element = createElement(
    "div.app",
    { "data-view": "chat" },
    this.#banner,
    this.#sidebar,
    this.#mainElement,
  );

  constructor(profile) {
    this.profile = profile;
    this.socket = new Socket((isConnected) => {
      setChildren(this.#banner, !isConnected && "Connection lost. Waiting for band dev…");
    });
    this.socket.join(`user_rooms:${profile.id}`, {
      onJoined: this.refresh,
      room_added: this.refresh,
      room_updated: this.refresh,
      room_removed: this.refresh,
    });
    addEventListener("hashchange", () => this.#renderView());
    // Registering an agent from the CLI sends no event. `#banner` reports connection errors.
    addEventListener("focus", () => this.refresh().catch(() => {}));
  }

  refresh = coalesceCalls(async () => {
    const roomAndAgentLists = await Promise.all([
      api.getAllItems("/chats"),
      api.getAllItems("/agents"),
    ]);
    if (
      this.#mainElement.firstChild &&
      JSON.stringify(roomAndAgentLists) === JSON.stringify([this.rooms, this.agents])
    )
      return;
    [this.rooms, this.agents] = roomAndAgentLists;
    this.#renderView();
  });

  /** Selects `view` (`rooms`, `chat` or `details`) on a screen too narrow for all three. */
  setView(view) {
    this.element.dataset.view = view;
    if (view === "rooms") this.#sidebar.querySelector("[aria-current], button")?.focus();
    else this.room?.focus(view);
  }

  async createRoom(title, memberIds) {
    const { id } = await api.post("/chats", { chat: title ? { title } : {} });
    for (const memberId of memberIds) await this.addParticipant(id, memberId);
    await this.refresh();
    return id;
  }

  /** Opens `roomId`. Close any modal dialog first, or the room cannot receive focus. */
  openRoom(roomId) {
    location.hash = `room=${roomId}`;
    this.#renderView();
    this.setView("chat");
  }

  addParticipant(roomId, participant_id) {
    return api.post(`/chats/${roomId}/participants`, { participant: { participant_id } });
  }

  #renderView() {
    const candidateRooms = [getRoomIdFromUrl(), this.room?.id].map((id) =>
      this.rooms.find((room) => room.id === id),
    );
    const currentRoom = candidateRooms.find(Boolean) ?? this.rooms[0];
    history.replaceState(null, "", currentRoom ? `#room=${currentRoom.id}` : "/");
    document.title = currentRoom ? `${getRoomTitle(currentRoom)} · Band` : "Band";
    const hasRoomChanged = currentRoom?.id !== this.room?.id;
    if (hasRoomChanged) {
      this.room?.close();
      this.room = currentRoom ? new Room(this, currentRoom.id) : null;
    }
    if (hasRoomChanged || !currentRoom)
      setChildren(this.#mainElement, this.room?.elements ?? renderWelcome(this));
    this.room?.setTitle(getRoomTitle(currentRoom));
    setChildren(this.#sidebar, renderSidebar(this));
    if (hasRoomChanged) this.setView("chat");
  }
}
