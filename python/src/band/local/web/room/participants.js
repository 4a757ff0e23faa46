// Renders the participant list and the working indicator.

import { api } from "../lib/api.js";
import { createButton, createElement, createIconButton, renderIdentity } from "../lib/dom.js";
import { createIcon } from "../lib/icons.js";

const ACTIVITY_LABELS = {
  reasoning: "is thinking",
  tool_call: "is running",
  memory: "is using its memory",
  permission: "is waiting for permission",
};

export function renderParticipants(room) {
  const addButton = createIconButton("plus", "Add participants", room.addParticipants);
  return [
    createElement("header", {}, createElement("h2", {}, "Participants"), addButton),
    createElement(
      "ul",
      {},
      room.roster.members.map((member) => renderParticipant(room, member)),
    ),
  ];
}

function renderParticipant(room, member) {
  const { roster } = room;
  const canRemove = member.id !== roster.userId && roster.find(roster.userId)?.role !== "member";
  const removeParticipant = () => api.delete(`${room.path}/participants/${member.id}`);
  const presenceState = getMemberState(member, roster);
  return createElement(
    "li.item",
    {},
    renderIdentity(member),
    createElement("span.presence", { "data-state": presenceState }, presenceState),
    canRemove
      ? createIconButton("close", `Remove ${member.name}`, removeParticipant, member.id)
      : createElement("span.gap"),
  );
}

function getMemberState(member, roster) {
  if (member.stopped) return "Stopped";
  if (roster.working.has(member.id)) return "Working";
  return member.online ? "Online" : "Offline";
}

export function renderActivity(room) {
  const { roster } = room;
  const workingAgents = roster.agents.filter((agent) => roster.working.has(agent.id));
  const stoppedText = "Stopped. Messages wait until you press Play.";
  return [
    roster.isStopped && createElement("p.stopped", {}, createIcon("stop"), stoppedText),
    workingAgents.map((agent) => renderWorkingAgent(room, agent, roster.working.get(agent.id))),
  ];
}

function renderWorkingAgent(room, agent, { kind, name }) {
  const attributes = {
    "aria-label": `Interrupt ${agent.name}`,
    title: "Cancel what this agent is doing, in all of its rooms",
    "data-key": agent.id,
  };
  const activityLabel = [
    createElement("strong", {}, agent.name),
    ` ${ACTIVITY_LABELS[kind]} `,
    name && createElement("code", {}, name),
  ];
  return createElement(
    "p",
    {},
    createElement("span.pulse"),
    createElement("span.name", {}, activityLabel),
    createButton(
      ".quiet",
      attributes,
      () => room.interruptAgent(agent),
      createIcon("interrupt"),
      "Interrupt",
    ),
  );
}
