/** Each capability's tools as methods, with the signatures of the TypeScript API. */

import type * as inputs from "../generated/inputs.js";
import type * as wire from "../generated/platform.js";
import type { RestClient } from "../platform/rest.js";
import { isObject, type Json } from "../protocol/json.js";
import { parseArguments } from "./arguments.js";
import * as contacts from "./contacts.js";
import { type Run, SPECS } from "./perform.js";

export interface Paging {
  page?: number;
  pageSize?: number;
}

export interface PaginatedResponse<Row> {
  data: Row[];
  metadata: Paging & { totalPages?: number; totalCount?: number };
}

export interface ContactRequestsResult {
  received: wire.ContactRequest[];
  sent: wire.ContactRequest[];
  metadata: Paging & Partial<Record<"received" | "sent", { total: number; totalPages: number }>>;
}

export type RemoveContactArgs =
  { target: "handle"; handle: string } | { target: "contactId"; contactId: string };

export type RespondContactRequestArgs = { action: inputs.ContactAction } & (
  | { target: "handle"; handle: string }
  | { target: "requestId"; requestId: string }
);

function renameKeys(sourceObject: object, renameKey: (key: string) => string): Json {
  const entries = Object.entries(sourceObject).map(([key, value]) => [
    renameKey(key),
    isObject(value) ? renameKeys(value, renameKey) : value,
  ]);
  return Object.fromEntries(entries);
}

function toCamelCase(sourceObject: object = {}): Json {
  return renameKeys(sourceObject, (key) =>
    key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
  );
}

function toSnakeCase(sourceObject: object = {}): Json {
  return renameKeys(sourceObject, (key) =>
    key.replace(/[A-Z]/g, (uppercaseLetter) => `_${uppercaseLetter.toLowerCase()}`),
  );
}

function toPaginatedResponse<Row>(page: {
  data: Row[];
  metadata?: object;
}): PaginatedResponse<Row> {
  return { data: page.data, metadata: toCamelCase(page.metadata) };
}

export function createPeerMethods(runTool: Run) {
  return {
    lookupPeers: async (page?: number, pageSize?: number) =>
      toPaginatedResponse(await runTool("lookupPeers", { page, page_size: pageSize })),
  };
}

export function createContactMethods(runTool: Run<keyof typeof contacts>) {
  return {
    listContacts: async (args?: Paging) =>
      toPaginatedResponse(await runTool("listContacts", toSnakeCase(args))),
    addContact: (args: inputs.AddContactInput) => runTool("addContact", args),
    removeContact: (args: RemoveContactArgs) => runTool("removeContact", toSnakeCase(args)),
    listContactRequests: async (
      args?: Paging & { sentStatus?: inputs.SentStatus },
    ): Promise<ContactRequestsResult & { data: wire.ContactRequestLists }> => {
      const { data, metadata } = await runTool("listContactRequests", toSnakeCase(args));
      return { received: [], sent: [], ...data, data, metadata: toCamelCase(metadata) };
    },
    respondContactRequest: (args: RespondContactRequestArgs) =>
      runTool("respondContactRequest", toSnakeCase(args)),
  };
}

export function createMemoryMethods(runTool: Run) {
  return {
    listMemories: async (args?: inputs.ListMemoriesInput) =>
      toPaginatedResponse(await runTool("listMemories", args)),
    storeMemory: (args: inputs.StoreMemoryInput) => runTool("storeMemory", args),
    getMemory: (id: string) => runTool("getMemory", { memory_id: id }),
    supersedeMemory: (id: string) => runTool("supersedeMemory", { memory_id: id }),
    archiveMemory: (id: string) => runTool("archiveMemory", { memory_id: id }),
  };
}

export function createFileMethods(runTool: Run) {
  return {
    listRoomFiles: (args?: inputs.ListRoomFilesInput) => runTool("listRoomFiles", args),
    readRoomFile: (args: inputs.ReadRoomFileInput) => runTool("readRoomFile", args),
    sendRoomFile: (args: inputs.SendRoomFileInput) => runTool("sendRoomFile", args),
  };
}

export function createTaskMethods(runTool: Run) {
  return {
    listTasks: (args?: inputs.ListTasksInput) => runTool("listTasks", args),
    createTask: (args: inputs.CreateTaskInput) => runTool("createTask", args),
    getTask: (args: inputs.GetTaskInput) => runTool("getTask", args),
    updateTask: (args: inputs.UpdateTaskInput) => runTool("updateTask", args),
    getTaskHistory: (args: inputs.GetTaskHistoryInput) => runTool("getTaskHistory", args),
    getBoard: (args?: inputs.GetBoardInput) => runTool("getBoard", args),
    setBoard: (args: inputs.SetBoardInput) => runTool("setBoard", args),
  };
}

export const METHODS_BY_CAPABILITY = {
  peers: createPeerMethods,
  contacts: createContactMethods,
  memory: createMemoryMethods,
  files: createFileMethods,
  tasks: createTaskMethods,
};

export type ContactTools = ReturnType<typeof createContactMethods>;

export type CapabilityMethods = ContactTools &
  ReturnType<typeof createPeerMethods> &
  ReturnType<typeof createMemoryMethods> &
  ReturnType<typeof createFileMethods> &
  ReturnType<typeof createTaskMethods>;

/** Creates the contact tools for use outside a room. */
export function createContactTools(rest: RestClient): ContactTools {
  const runTool = async (method: keyof typeof contacts, rawArguments?: unknown) =>
    ({ ...contacts })[method]({ rest }, parseArguments(SPECS[method], rawArguments) as never);
  return createContactMethods(runTool as Run<keyof typeof contacts>);
}
