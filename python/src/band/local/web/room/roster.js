// A room's participants and their working state.

import { api, coalesceCalls } from "../lib/api.js";

export class Roster {
  members = [];
  /** The activity of each working agent, by agent id. */
  working = new Map();

  constructor(roomPath, userId, onChange) {
    this.userId = userId;
    const refresh = coalesceCalls(async () => {
      this.members = await api.getAllItems(`${roomPath}/participants`);
      onChange();
    });
    this.refresh = refresh;
    this.participantHandlers = {
      onJoined: refresh,
      participant_removed: refresh,
      participant_presence_changed: refresh,
    };
    this.activityHandlers = {
      onJoined: ({ working }) => {
        this.working = new Map(
          working.map((activityState) => [activityState.agent_id, activityState.activity]),
        );
        return refresh();
      },
      activity_changed: ({ agent_id, working, activity }) => {
        if (working) this.working.set(agent_id, activity);
        else this.working.delete(agent_id);
        onChange();
      },
      agents_stopped: refresh,
      agents_resumed: refresh,
    };
  }

  get otherMembers() {
    return this.members.filter((member) => member.id !== this.userId);
  }

  get agents() {
    return this.members.filter((member) => member.type === "Agent");
  }

  get isStopped() {
    return this.agents.some((agent) => agent.stopped);
  }

  find(id) {
    return this.members.find((member) => member.id === id);
  }
}
