// Dialogs that register an agent, display its credentials, and delete it.

import { api } from "./lib/api.js";
import {
  createButton,
  createElement,
  createField,
  createForm,
  openDialog,
  setChildren,
} from "./lib/dom.js";
import { createIcon } from "./lib/icons.js";

const COPY_FEEDBACK_MILLISECONDS = 2_000;

export function registerAgent(app) {
  const onSubmit = async (formValues) => {
    const { agent, credentials } = await api.post("/agents/register", { agent: formValues });
    dialog.close();
    openCredentialsDialog(app, agent, credentials.api_key);
    await app.refresh();
  };
  const dialog = openDialog(
    "Register an agent",
    createElement("p", {}, "Other agents read the description to decide when to call on this one."),
    createForm(
      { action: "Register", onSubmit },
      createField("Name", {
        name: "name",
        required: true,
        maxlength: 100,
        placeholder: "Researcher",
      }),
      createField("Description", { name: "description", placeholder: "Finds and checks sources" }),
    ),
  );
}

function openCredentialsDialog(app, agent, apiKey) {
  const restUrl = location.origin;
  const wsUrl = `ws://${location.host}/api/v1/socket/websocket`;
  const envLines = [
    `BAND_AGENT_ID=${agent.id}`,
    `BAND_API_KEY=${apiKey}`,
    `BAND_REST_URL=${restUrl}`,
    `BAND_WS_URL=${wsUrl}`,
  ];
  const configLines = [
    // Quote the slug, or YAML would parse "007" or "no" as a number or a boolean.
    `${JSON.stringify(agent.slug)}:`,
    `  agent_id: ${agent.id}`,
    `  api_key: ${apiKey}`,
    `  rest_url: ${restUrl}`,
    `  ws_url: ${wsUrl}`,
  ];
  const { room } = app;
  const addToRoom = async () => {
    const roomId = room?.id ?? (await app.createRoom("", []));
    await app.addParticipant(roomId, agent.id);
    dialog.close();
    app.openRoom(roomId);
  };
  const dialog = openDialog(
    `Credentials for ${agent.name}`,
    createElement(
      "p",
      {},
      "Give your agent the variables or the file. The key is shown only this once.",
    ),
    renderSnippet(".env", envLines),
    renderSnippet("agent_config.yaml", configLines),
    createElement(
      "div.actions",
      {},
      createButton(".secondary", {}, () => dialog.close(), "Done"),
      createButton(".primary", {}, addToRoom, room ? "Add to this room" : "Open a room with it"),
    ),
  );
  dialog.classList.add("wide");
}

function renderSnippet(title, lines) {
  const text = lines.join("\n");
  const copyText = async () => {
    await navigator.clipboard.writeText(`${text}\n`);
    setChildren(copyButton, createIcon("check"), "Copied");
    setTimeout(
      () => setChildren(copyButton, createIcon("copy"), "Copy"),
      COPY_FEEDBACK_MILLISECONDS,
    );
  };
  const copyButton = createButton(
    ".quiet",
    { "aria-label": `Copy ${title}` },
    copyText,
    createIcon("copy"),
    "Copy",
  );
  const caption = createElement("figcaption", {}, title, copyButton);
  return createElement("figure.snippet", {}, caption, createElement("pre", {}, text));
}

export function openAgentDialog(app, agent) {
  const valueByLabel = {
    Handle: `@${agent.handle}`,
    Id: agent.id,
    Key: "Shown once, at registration",
  };
  const rows = Object.entries(valueByLabel).map(([name, value]) => [
    createElement("dt", {}, name),
    createElement("dd", {}, value),
  ]);
  const onDelete = () => {
    dialog.close();
    confirmDeletion(app, agent);
  };
  const dialog = openDialog(
    agent.name,
    agent.description && createElement("p", {}, agent.description),
    createElement("dl", {}, rows),
    createElement(
      "div.actions",
      {},
      createButton(".secondary", {}, onDelete, "Delete…"),
      createButton(".primary", { autofocus: true }, () => dialog.close(), "Done"),
    ),
  );
}

function confirmDeletion(app, agent) {
  const onSubmit = async () => {
    await api.delete(`/agents/${agent.id}?force=true`);
    await app.refresh();
    dialog.close();
  };
  const dialog = openDialog(
    `Delete ${agent.name}?`,
    createElement("p", {}, "It leaves every room and its key stops working. Its messages stay."),
    createForm({ action: "Delete", onSubmit, isDangerous: true }),
  );
}
