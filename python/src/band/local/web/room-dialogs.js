// Dialogs that create a room and add participants.

import { registerAgent } from "./agent-dialogs.js";
import { api } from "./lib/api.js";
import {
  createButton,
  createElement,
  createField,
  createForm,
  openDialog,
  renderIdentity,
} from "./lib/dom.js";

export async function openNewRoomDialog(app) {
  const peers = await api.getAllItemsByPageNumber("/peers");
  const onSubmit = async ({ title, ...selectedPeers }) => {
    const roomId = await app.createRoom(title.trim(), Object.keys(selectedPeers));
    dialog.close();
    app.openRoom(roomId);
  };
  const dialog = openDialog(
    "New room",
    createForm(
      { action: "Create", onSubmit },
      createField("Title", {
        name: "title",
        maxlength: 120,
        placeholder: "Taken from the first message if empty",
      }),
      peers.length > 0 && renderPeerCheckboxes(peers),
    ),
  );
}

export async function addParticipants(app, roomId) {
  const peers = await api.getAllItemsByPageNumber("/peers", { not_in_chat: roomId });
  const onSubmit = async (selectedPeers) => {
    const peerIds = Object.keys(selectedPeers);
    if (!peerIds.length) throw new Error("Select at least one participant.");
    for (const id of peerIds) await app.addParticipant(roomId, id);
    dialog.close();
  };
  const onRegister = () => {
    dialog.close();
    registerAgent(app);
  };
  const emptyState = [
    createElement("p", {}, "There is nobody else to add yet."),
    createElement("div.actions", {}, createButton(".primary", {}, onRegister, "Register an agent")),
  ];
  const content = peers.length
    ? createForm({ action: "Add", onSubmit }, renderPeerCheckboxes(peers))
    : emptyState;
  const dialog = openDialog("Add participants", content);
}

function renderPeerCheckboxes(peers) {
  const rows = peers.map((peer) => {
    const checkbox = createElement("input", { type: "checkbox", name: peer.id });
    return createElement(
      "label.item",
      {},
      renderIdentity(peer, peer.description || undefined),
      checkbox,
    );
  });
  return createElement(
    "fieldset",
    {},
    createElement("legend", {}, "Participants"),
    createElement("div.choices", {}, rows),
  );
}
