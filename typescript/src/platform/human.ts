/** A Human API client, for scripts and tests that act as a user. */

import type { Message, Room } from "../generated/platform.js";
import { type StoredMessage, toStoredMessage } from "../protocol/messages.js";
import { RestClient } from "./rest.js";

interface Registration {
  agent: { id: string };
  credentials: { api_key: string };
}

/** A REST client for `/me/...`. `apiKey` must be a user API key. */
export class HumanClient extends RestClient {
  async registerAgent(
    name: string,
    description: string,
  ): Promise<{ agentId: string; apiKey: string }> {
    const body = { agent: { name, description } };
    const { agent, credentials } = await this.post<Registration>("/me/agents/register", body);
    return { agentId: agent.id, apiKey: credentials.api_key };
  }

  async createRoom(title?: string, memberIds: readonly string[] = []): Promise<Room> {
    const room = await this.post<Room>("/me/chats", { chat: { title } });
    for (const id of memberIds) await this.addParticipant(room.id, id);
    return room;
  }

  async addParticipant(roomId: string, id: string, role = "member"): Promise<void> {
    const participant = { participant_id: id, role };
    await this.post(`/me/chats/${roomId}/participants`, { participant });
  }

  async removeParticipant(roomId: string, id: string): Promise<void> {
    await this.write("DELETE", `/me/chats/${roomId}/participants/${id}`);
  }

  /** Posts a message and returns its id. */
  async send(roomId: string, content: string, mentionIds: readonly string[]): Promise<string> {
    const message = { content, mentions: mentionIds.map((id) => ({ id })) };
    return (await this.post<{ id: string }>(`/me/chats/${roomId}/messages`, { message })).id;
  }

  /** Returns all messages and events, or those after the id `after`, oldest first. */
  async listMessages(roomId: string, after?: string): Promise<StoredMessage[]> {
    const messages: StoredMessage[] = [];
    for await (const [, rows] of this.iteratePages<Message>(`/me/chats/${roomId}/messages`)) {
      for (const row of rows) {
        if (row.id === after) return messages.reverse();
        messages.push(toStoredMessage(row));
      }
    }
    return messages.reverse();
  }

  async stop(roomId: string): Promise<void> {
    await this.post(`/me/chats/${roomId}/agents/stop`, undefined, { repeatable: true });
  }

  async play(roomId: string): Promise<void> {
    await this.post(`/me/chats/${roomId}/agents/play`, undefined, { repeatable: true });
  }

  /** Cancels the running turns of `agentId` in every room. The user must own the agent. */
  async interrupt(agentId: string): Promise<void> {
    const path = `/me/agents/${agentId}/executions`;
    const [execution] = (await this.get<{ data: { id: string }[] }>(path)).data;
    if (execution) await this.post(`${path}/${execution.id}/interrupt`);
  }
}
