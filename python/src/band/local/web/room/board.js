// A read-only view of the room's goal and active tasks.

import { api } from "../lib/api.js";
import { createAvatar, createBadge, createElement, setChildren } from "../lib/dom.js";

const BADGE_BY_STATUS = {
  pending: ["plain", "To do"],
  in_progress: ["accent", "In progress"],
  in_review: ["warning", "In review"],
  blocked: ["danger", "Blocked"],
  failed: ["danger", "Failed"],
  completed: ["success", "Done"],
};

// A REST response and a push can arrive in either order, so compare `updated_at`.
const selectNewestRecord = (currentRecord, incomingRecord) =>
  (currentRecord?.updated_at ?? "") > (incomingRecord.updated_at ?? "")
    ? currentRecord
    : incomingRecord;

export class Board {
  element = createElement("section.board", { "aria-label": "Board" });
  #goal = {};
  #taskById = new Map();
  #animationFrameId = 0;

  constructor(roomPath) {
    this.handlers = {
      onJoined: async () => {
        this.#taskById.clear();
        const requests = [api.get(`${roomPath}/board`), api.getAllItems(`${roomPath}/tasks`)];
        this.#mergeUpdates(...(await Promise.all(requests)));
      },
      // The channel does not exist if `ff_room_tasks` is off.
      isOptional: true,
      board_updated: (goal) => this.#mergeUpdates(goal, []),
      task_created: (task) => this.#mergeUpdates(this.#goal, [task]),
      task_updated: (task) => this.#mergeUpdates(this.#goal, [task]),
    };
  }

  #mergeUpdates(goal, tasks) {
    this.#goal = selectNewestRecord(this.#goal, goal);
    for (const task of tasks)
      this.#taskById.set(task.id, selectNewestRecord(this.#taskById.get(task.id), task));
    cancelAnimationFrame(this.#animationFrameId);
    this.#animationFrameId = requestAnimationFrame(() => this.#renderView());
  }

  #renderView() {
    const { goal_title: title, goal_summary: summary } = this.#goal;
    const tasks = [...this.#taskById.values()].filter((task) => task.state === "active");
    tasks.sort((taskA, taskB) => taskA.number - taskB.number);
    const completedCount = tasks.filter((task) => task.overall_status === "completed").length;
    const progressElement =
      tasks.length > 0 &&
      createElement("span.note", {}, `${completedCount} of ${tasks.length} done`);
    const goal =
      (title || summary) &&
      createElement(
        "div.goal",
        {},
        title && createElement("h3", {}, title),
        summary && createElement("p", {}, summary),
      );
    const hintText = "When agents set a goal or create tasks, they show here.";
    setChildren(
      this.element,
      createElement("header", {}, createElement("h2", {}, "Board"), progressElement),
      goal,
      createElement("ul", {}, tasks.map(renderTaskCard)),
      !goal && !progressElement && createElement("p.hint", {}, hintText),
    );
  }
}

function renderTaskCard(task) {
  const assigneeElements = task.assignments.map(({ assignee, status, active_form }) => {
    const activityText = status === "in_progress" && active_form && ` · ${active_form}`;
    return createElement(
      "p.assignee",
      {},
      createAvatar(assignee),
      createElement("span", {}, assignee.name, activityText),
    );
  });
  const numberLabel = createElement("span.note", {}, `#${task.number}`);
  return createElement(
    "li.task",
    {},
    createElement(
      "header",
      {},
      createElement("h3", {}, numberLabel, " ", task.subject),
      createBadge(...BADGE_BY_STATUS[task.overall_status]),
    ),
    task.detail && createElement("p", {}, task.detail),
    assigneeElements,
  );
}
