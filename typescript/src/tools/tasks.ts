/** Tools for a room's task board. */

import type * as inputs from "../generated/inputs.js";
import type { Board, Task, TaskEventPage, TaskPage } from "../generated/platform.js";
import type { ToolScope } from "./scope.js";

export function listTasks({ rest, room }: ToolScope, input: inputs.ListTasksInput) {
  return rest.get<TaskPage>(`${room.path}/tasks`, input);
}

export function createTask({ rest, room }: ToolScope, input: inputs.CreateTaskInput) {
  const supersedes_id = input.supersedes_id && stripHashPrefix(input.supersedes_id);
  return rest.post<Task>(`${room.path}/tasks`, { ...input, supersedes_id });
}

export async function getTask(scope: ToolScope, { id, include }: inputs.GetTaskInput) {
  return (await scope.rest.get<{ data: Task }>(buildTaskPath(scope, id), { include })).data;
}

export function updateTask(scope: ToolScope, { id, ...changes }: inputs.UpdateTaskInput) {
  return scope.rest.post<Task>(buildTaskPath(scope, id), changes);
}

export function getTaskHistory(scope: ToolScope, { id, ...paging }: inputs.GetTaskHistoryInput) {
  return scope.rest.get<TaskEventPage>(`${buildTaskPath(scope, id)}/history`, paging);
}

export async function getBoard({ rest, room }: ToolScope, input: inputs.GetBoardInput) {
  return (await rest.get<{ data: Board }>(`${room.path}/board`, input)).data;
}

export function setBoard({ rest, room }: ToolScope, goal: inputs.SetBoardInput) {
  return rest.write<Board>("PUT", `${room.path}/board`, goal, { repeatable: true });
}

function buildTaskPath({ room }: ToolScope, id: string): string {
  return `${room.path}/tasks/${stripHashPrefix(id)}`;
}

function stripHashPrefix(id: string): string {
  return id.replace(/^#/, "");
}
