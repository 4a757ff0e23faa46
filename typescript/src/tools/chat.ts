/** Tools for messages, events, participants and rooms. */

import { awaitUnlessAborted } from "../concurrency.js";
import { BandApiError, MentionError, UnsupportedFeatureError } from "../errors.js";
import type * as inputs from "../generated/inputs.js";
import type * as wire from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import type { Mention } from "../platform/roster.js";
import { findParticipant } from "../protocol/mentions.js";
import type { ToolScope } from "./scope.js";

export interface Membership {
  id: string;
  name: string | null;
  role?: string | null;
  status: "added" | "already_in_room" | "removed";
}

export async function sendMessage(
  scope: ToolScope,
  { content, mentions }: { content: string; mentions: readonly Mention[] },
  attachmentIds?: readonly string[],
): Promise<wire.MessageReceipt> {
  const { room, signal } = scope;
  try {
    return await scope.send(
      content,
      await room.roster.resolveMentions(mentions, signal),
      attachmentIds,
    );
  } catch (error) {
    const errorText = error instanceof BandApiError ? `${error.code} ${error.message}` : "";
    if (errorText.includes("mentioned_participant_not_in_room")) {
      // The roster is stale. After a refresh, `MentionError` lists the current handles.
      await room.roster.refresh(signal);
      await room.roster.resolveMentions(mentions, signal);
    }
    throw error;
  }
}

export function sendEvent(
  { room, signal }: ToolScope,
  { content, message_type, metadata }: inputs.SendEventInput,
): Promise<wire.EventReceipt> {
  return awaitUnlessAborted(room.outbox.sendEvent(message_type, content, metadata), signal);
}

export async function noReply({ room }: ToolScope, { reason }: inputs.NoReplyInput) {
  room.rest.logger.debug(`No reply in room ${room.id}`, { reason });
  return { status: "no_reply" };
}

export async function addParticipant(
  { room, rest, signal }: ToolScope,
  { name, role }: inputs.AddParticipantInput,
): Promise<Membership> {
  const existingParticipant = findParticipant(name, await room.roster.refresh(signal));
  if (existingParticipant) return buildMembership(existingParticipant, "already_in_room");
  if (!room.capabilities.peers) {
    throw new UnsupportedFeatureError(
      `Looking up ${name} requires the peers capability, which is disabled.`,
    );
  }
  const peer = findParticipant(name, await rest.listAll<wire.Peer>("/agent/peers"));
  if (!peer) throw new MentionError(texts.peerUnknown({ name }));
  const participant = { participant_id: peer.id, role };
  try {
    await rest.post(`${room.path}/participants`, { participant }, { repeatable: true });
  } catch (error) {
    // The peer was added by another client, or by a previous request whose response was lost.
    const existingMember =
      error instanceof BandApiError && (await room.roster.findParticipant(peer.id, signal));
    if (existingMember) return buildMembership(existingMember, "already_in_room");
    throw error;
  }
  const newMember = { id: peer.id, name: peer.name, handle: peer.handle, type: peer.type, role };
  room.roster.add(newMember);
  return buildMembership(newMember, "added");
}

export async function removeParticipant(
  { room, rest, signal }: ToolScope,
  { name }: inputs.RemoveParticipantInput,
): Promise<Membership> {
  const participant = findParticipant(name, await room.roster.refresh(signal));
  if (!participant) {
    const availableHandles = room.roster.availableHandles;
    throw new MentionError(texts.participantUnknown({ name, handles: availableHandles }));
  }
  await rest.write("DELETE", `${room.path}/participants/${participant.id}`);
  room.roster.remove(participant.id);
  return { id: participant.id, name: participant.name ?? null, status: "removed" };
}

export function lookupPeers({ room, rest }: ToolScope, pagination: inputs.LookupPeersInput) {
  return rest.get<wire.PeerPage>("/agent/peers", { not_in_chat: room.id, ...pagination });
}

export function getParticipants({ room, signal }: ToolScope): Promise<wire.Participant[]> {
  return room.roster.refresh(signal);
}

export async function createChatroom({ rest }: ToolScope, input: inputs.CreateChatroomInput) {
  return (await rest.post<wire.Room>("/agent/chats", { chat: input })).id;
}

function buildMembership(participant: wire.Participant, status: Membership["status"]): Membership {
  return {
    id: participant.id,
    name: participant.name ?? null,
    role: participant.role ?? null,
    status,
  };
}
