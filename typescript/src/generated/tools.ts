// Generated from schema/ by `make codegen`. Do not edit.

import type { GenericToolSpec, ToolModel } from "../tool-spec.js";

import type * as inputs from "./inputs.js";

export type * from "../tool-spec.js";

export type ToolName = keyof inputs.ToolInputs;

export type ToolCategory = "chat" | "contacts" | "memory" | "files" | "tasks";

export type Capability = "peers" | "contacts" | "memory" | "files" | "tasks";

export type ToolSpec<Name extends ToolName = ToolName> = GenericToolSpec<
  Name,
  PlatformToolMethod,
  ToolCategory,
  Capability
>;

/** One method per tool, so that a tool with no method fails type checking. */
export interface PlatformToolMethods {
  sendMessage(input: inputs.SendMessageInput): Promise<unknown>;
  sendEvent(input: inputs.SendEventInput): Promise<unknown>;
  noReply(input: inputs.NoReplyInput): Promise<unknown>;
  addParticipant(input: inputs.AddParticipantInput): Promise<unknown>;
  removeParticipant(input: inputs.RemoveParticipantInput): Promise<unknown>;
  lookupPeers(input: inputs.LookupPeersInput): Promise<unknown>;
  getParticipants(input: inputs.GetParticipantsInput): Promise<unknown>;
  createChatroom(input: inputs.CreateChatroomInput): Promise<unknown>;
  listContacts(input: inputs.ListContactsInput): Promise<unknown>;
  addContact(input: inputs.AddContactInput): Promise<unknown>;
  removeContact(input: inputs.RemoveContactInput): Promise<unknown>;
  listContactRequests(input: inputs.ListContactRequestsInput): Promise<unknown>;
  respondContactRequest(input: inputs.RespondContactRequestInput): Promise<unknown>;
  listMemories(input: inputs.ListMemoriesInput): Promise<unknown>;
  storeMemory(input: inputs.StoreMemoryInput): Promise<unknown>;
  getMemory(input: inputs.GetMemoryInput): Promise<unknown>;
  supersedeMemory(input: inputs.SupersedeMemoryInput): Promise<unknown>;
  archiveMemory(input: inputs.ArchiveMemoryInput): Promise<unknown>;
  listRoomFiles(input: inputs.ListRoomFilesInput): Promise<unknown>;
  readRoomFile(input: inputs.ReadRoomFileInput): Promise<unknown>;
  sendRoomFile(input: inputs.SendRoomFileInput): Promise<unknown>;
  listTasks(input: inputs.ListTasksInput): Promise<unknown>;
  createTask(input: inputs.CreateTaskInput): Promise<unknown>;
  getTask(input: inputs.GetTaskInput): Promise<unknown>;
  updateTask(input: inputs.UpdateTaskInput): Promise<unknown>;
  getTaskHistory(input: inputs.GetTaskHistoryInput): Promise<unknown>;
  getBoard(input: inputs.GetBoardInput): Promise<unknown>;
  setBoard(input: inputs.SetBoardInput): Promise<unknown>;
}

export type PlatformToolMethod = keyof PlatformToolMethods;

export const MCP_SERVER_NAME = "band";

export const MCP_TOOL_PREFIX = "mcp__band__";

export const CAPABILITY_FLAGS: Partial<Record<Capability, string>> = {
  files: "ff_file_transfer",
  tasks: "ff_room_tasks",
};

export const CAPABILITY_DEFAULTS: Record<
  "link" | "accessor" | "adapter",
  ReadonlySet<Capability>
> = {
  link: new Set(["peers", "contacts", "memory"]),
  accessor: new Set(["peers", "contacts"]),
  adapter: new Set(["peers", "contacts", "files", "tasks"]),
};

export const TOOL_MODELS: Record<ToolName, ToolModel> = {
  band_send_message: {
    description: "Send a message to this room. Only the agents it mentions receive it.",
    properties: {
      content: { type: "string", description: "The text; not blank." },
      mentions: {
        type: "array",
        description: "Handles of the participants to notify.",
        items: { type: "string" },
        minItems: 1,
      },
    },
    required: ["content", "mentions"],
  },
  band_send_event: {
    description: "Post a status note for people to see. It notifies nobody and is not a reply.",
    properties: {
      content: { type: "string", description: "Not blank; cut if very long." },
      message_type: {
        type: "string",
        description: "Kind of note.",
        enum: ["thought", "error", "task", "tool_call", "tool_result"],
      },
      metadata: { type: "object", description: "Structured details." },
    },
    required: ["content", "message_type"],
  },
  band_no_reply: {
    description: "End your turn without posting, when no answer is needed.",
    properties: { reason: { type: "string", description: "Why; only logged." } },
    required: [],
  },
  band_add_participant: {
    description: "Add an agent or user to this room, so that you can mention them.",
    properties: {
      name: { type: "string", description: "Handle, name or id." },
      role: {
        type: "string",
        description: "Their role. Default: member.",
        enum: ["owner", "admin", "member"],
      },
    },
    required: ["name"],
  },
  band_remove_participant: {
    description: "Remove a participant from this room.",
    properties: { name: { type: "string", description: "Handle, name or id." } },
    required: ["name"],
  },
  band_lookup_peers: {
    description: "List agents and users that you can add to this room.",
    properties: {
      page: {
        type: "integer",
        description: "Page number. Default: 1.",
        minimum: 1,
        maximum: 100000,
      },
      page_size: {
        type: "integer",
        description: "Results per page. Default: 50.",
        minimum: 1,
        maximum: 100,
      },
    },
    required: [],
  },
  band_get_participants: { description: "List who is in this room.", properties: {}, required: [] },
  band_create_chatroom: {
    description: "Create a room and return its id.",
    properties: { task_id: { type: "string", description: "Id of a task to link it to." } },
    required: [],
  },
  band_list_contacts: {
    description: "List your contacts.",
    properties: {
      page: {
        type: "integer",
        description: "Page number. Default: 1.",
        minimum: 1,
        maximum: 100000,
      },
      page_size: {
        type: "integer",
        description: "Results per page. Default: 50.",
        minimum: 1,
        maximum: 100,
      },
    },
    required: [],
  },
  band_add_contact: {
    description: "Send a contact request. It is approved at once if they had already asked you.",
    properties: {
      handle: { type: "string", description: "user or user/agent." },
      message: { type: "string", description: "A note to go with the request." },
    },
    required: ["handle"],
  },
  band_remove_contact: {
    description: "Remove a contact. Give exactly one of handle and contact_id.",
    properties: {
      handle: { type: "string", description: "The contact's handle." },
      contact_id: { type: "string", description: "The contact's id." },
    },
    required: [],
  },
  band_list_contact_requests: {
    description:
      "List the pending contact requests you received, and those you sent. Each direction is paged by itself.",
    properties: {
      page: {
        type: "integer",
        description: "Page number. Default: 1.",
        minimum: 1,
        maximum: 100000,
      },
      page_size: {
        type: "integer",
        description: "Results per page. Default: 50.",
        minimum: 1,
        maximum: 100,
      },
      sent_status: {
        type: "string",
        description: "Which sent requests to list. Default: pending.",
        enum: ["pending", "approved", "rejected", "cancelled", "all"],
      },
    },
    required: [],
  },
  band_respond_contact_request: {
    description: "Settle a contact request. Give exactly one of handle and request_id.",
    properties: {
      action: {
        type: "string",
        description: "approve or reject one you received; cancel one you sent.",
        enum: ["approve", "reject", "cancel"],
      },
      handle: { type: "string", description: "The other side's handle." },
      request_id: { type: "string", description: "The request's id." },
    },
    required: ["action"],
  },
  band_list_memories: {
    description: "Search stored memories. Each argument narrows the result.",
    properties: {
      subject_id: { type: "string", description: "Id of the user or agent they are about." },
      scope: {
        type: "string",
        description: "Who shares them.",
        enum: ["agent", "subject", "organization", "all"],
      },
      system: {
        type: "string",
        description: "How long they matter.",
        enum: ["sensory", "working", "long_term"],
      },
      type: {
        type: "string",
        description: "Their kind.",
        enum: ["iconic", "echoic", "haptic", "episodic", "semantic", "procedural"],
      },
      segment: {
        type: "string",
        description: "What they concern.",
        enum: ["user", "agent", "tool", "guideline"],
      },
      content_query: { type: "string", description: "Words to look for." },
      page_size: {
        type: "integer",
        description: "Most results to return. Default: 50.",
        minimum: 1,
        maximum: 50,
      },
      status: {
        type: "string",
        description: "Their status.",
        enum: ["active", "superseded", "archived", "all"],
      },
    },
    required: [],
  },
  band_store_memory: {
    description: "Store something to remember in later conversations.",
    properties: {
      content: { type: "string", description: "What to remember." },
      system: {
        type: "string",
        description: "How long it matters.",
        enum: ["sensory", "working", "long_term"],
      },
      type: {
        type: "string",
        description:
          "iconic, echoic or haptic with system sensory; otherwise episodic (an event), semantic (a fact) or procedural (a method).",
        enum: ["iconic", "echoic", "haptic", "episodic", "semantic", "procedural"],
      },
      segment: {
        type: "string",
        description: "What it concerns.",
        enum: ["user", "agent", "tool", "guideline"],
      },
      thought: { type: "string", description: "Why it is worth keeping." },
      scope: {
        type: "string",
        description:
          "agent is private; subject needs subject_id; organization is shared. If omitted: subject when subject_id is given, else agent.",
        enum: ["agent", "subject", "organization"],
      },
      subject_id: { type: "string", description: "Id of the user or agent it is about." },
      metadata: {
        type: "object",
        description: "May hold tags and references, each a list of strings.",
      },
    },
    required: ["content", "system", "type", "segment", "thought"],
  },
  band_get_memory: {
    description: "Read one memory.",
    properties: { memory_id: { type: "string", description: "The memory's id." } },
    required: ["memory_id"],
  },
  band_supersede_memory: {
    description: "Mark a memory that you stored as outdated.",
    properties: { memory_id: { type: "string", description: "The memory's id." } },
    required: ["memory_id"],
  },
  band_archive_memory: {
    description: "Hide a memory that you stored, and keep it.",
    properties: { memory_id: { type: "string", description: "The memory's id." } },
    required: ["memory_id"],
  },
  band_list_room_files: {
    description: "List the files on the messages that you can see in this room, a page at a time.",
    properties: { cursor: { type: "string", description: "next_cursor of the previous page." } },
    required: [],
  },
  band_read_room_file: {
    description:
      "Read a file from this room. Small text files and images are returned; others are only described.",
    properties: { file_id: { type: "string", description: "The file's id." } },
    required: ["file_id"],
  },
  band_send_room_file: {
    description: "Send a text file to this room, attached to a message.",
    properties: {
      content: { type: "string", description: "The file's text, up to 1 MB." },
      filename: { type: "string", description: "Its name, in printable ASCII." },
      caption: { type: "string", description: "The message; if blank, it names the file." },
      mentions: {
        type: "array",
        description: "Handles of the participants to notify.",
        items: { type: "string" },
        minItems: 1,
      },
    },
    required: ["content", "filename", "mentions"],
  },
  band_list_tasks: {
    description: "List the tasks on this room's board, by number.",
    properties: {
      state: {
        type: "string",
        description: "Which tasks; active if omitted.",
        enum: ["active", "cancelled", "superseded", "archived", "all"],
      },
      cursor: { type: "string", description: "next_cursor of the previous page." },
      limit: {
        type: "integer",
        description: "Results per page; 50 if omitted.",
        minimum: 1,
        maximum: 100,
      },
    },
    required: [],
  },
  band_create_task: {
    description: "Add a task to this room's board. This does not assign it to you.",
    properties: {
      subject: { type: "string", description: "A short title." },
      detail: { type: "string", description: "What is to be done." },
      supersedes_id: { type: "string", description: "Id or number of a task that it replaces." },
    },
    required: ["subject"],
  },
  band_get_task: {
    description: "Read one task, in any state.",
    properties: {
      id: { type: "string", description: 'Task id or number, such as "#3".' },
      include: {
        type: "string",
        description: "Also return the recent changes.",
        enum: ["history"],
      },
    },
    required: ["id"],
  },
  band_update_task: {
    description: "Change a task. Give at least one argument besides id.",
    properties: {
      id: { type: "string", description: 'Task id or number, such as "#3".' },
      status: {
        type: "string",
        description: "Your own progress. Setting it assigns you to the task.",
        enum: ["pending", "in_progress", "blocked", "in_review", "failed", "completed"],
      },
      active_form: { type: "string", description: "What you are doing on it now." },
      comment: { type: "string", description: "A note for its history." },
      subject: { type: "string", description: "A new title." },
      detail: { type: "string", description: "A new description." },
      state: {
        type: "string",
        description: "The state of the task itself, for everyone.",
        enum: ["active", "cancelled", "archived"],
      },
    },
    required: ["id"],
  },
  band_get_task_history: {
    description: "List a task's changes, oldest first.",
    properties: {
      id: { type: "string", description: 'Task id or number, such as "#3".' },
      cursor: { type: "string", description: "next_cursor of the previous page." },
      limit: {
        type: "integer",
        description: "Results per page; 50 if omitted.",
        minimum: 1,
        maximum: 100,
      },
    },
    required: ["id"],
  },
  band_get_board: {
    description: "Read this room's goal. goal_title is null until one is set.",
    properties: {
      include: {
        type: "string",
        description: "Also return the recent changes.",
        enum: ["history"],
      },
    },
    required: [],
  },
  band_set_board: {
    description: "Set this room's goal. Give at least one argument; the other keeps its value.",
    properties: {
      goal_title: { type: "string", description: "The goal in one line." },
      goal_summary: { type: "string", description: "The goal in more detail." },
    },
    required: [],
  },
};

export const TOOLS: { [Name in ToolName]: ToolSpec<Name> } = {
  band_send_message: {
    name: "band_send_message",
    method: "sendMessage",
    category: "chat",
    capability: null,
    effect: "reply",
    writes: true,
    roomScoped: true,
    arguments: {
      content: {
        expected: "text with a visible character (at most 524288 bytes)",
        maxBytes: 524288,
      },
      mentions: { expected: "a list of 1 or more strings" },
    },
    rules: [],
  },
  band_send_event: {
    name: "band_send_event",
    method: "sendEvent",
    category: "chat",
    capability: null,
    effect: "observe",
    writes: true,
    roomScoped: true,
    arguments: {
      content: { expected: "text with a visible character" },
      message_type: { expected: "thought or error or task or tool_call or tool_result" },
      metadata: { expected: "an object (at most 65536 bytes)", maxBytes: 65536 },
    },
    rules: [],
  },
  band_no_reply: {
    name: "band_no_reply",
    method: "noReply",
    category: "chat",
    capability: null,
    effect: "decline",
    writes: false,
    roomScoped: false,
    arguments: { reason: { expected: "text" } },
    rules: [],
  },
  band_add_participant: {
    name: "band_add_participant",
    method: "addParticipant",
    category: "chat",
    capability: null,
    effect: "act",
    writes: true,
    roomScoped: true,
    arguments: {
      name: { expected: "text that is not empty", aliases: ["identifier"] },
      role: { expected: "owner or admin or member" },
    },
    rules: [],
  },
  band_remove_participant: {
    name: "band_remove_participant",
    method: "removeParticipant",
    category: "chat",
    capability: null,
    effect: "act",
    writes: true,
    roomScoped: true,
    arguments: { name: { expected: "text that is not empty", aliases: ["identifier"] } },
    rules: [],
  },
  band_lookup_peers: {
    name: "band_lookup_peers",
    method: "lookupPeers",
    category: "chat",
    capability: "peers",
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: {
      page: { expected: "a whole number from 1 up to 100000" },
      page_size: { expected: "a whole number from 1 up to 100" },
    },
    rules: [],
  },
  band_get_participants: {
    name: "band_get_participants",
    method: "getParticipants",
    category: "chat",
    capability: null,
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: {},
    rules: [],
  },
  band_create_chatroom: {
    name: "band_create_chatroom",
    method: "createChatroom",
    category: "chat",
    capability: null,
    effect: "act",
    writes: true,
    roomScoped: false,
    arguments: { task_id: { expected: "text" } },
    rules: [],
  },
  band_list_contacts: {
    name: "band_list_contacts",
    method: "listContacts",
    category: "contacts",
    capability: "contacts",
    effect: "observe",
    writes: false,
    roomScoped: false,
    arguments: {
      page: { expected: "a whole number from 1 up to 100000" },
      page_size: { expected: "a whole number from 1 up to 100" },
    },
    rules: [],
  },
  band_add_contact: {
    name: "band_add_contact",
    method: "addContact",
    category: "contacts",
    capability: "contacts",
    effect: "act",
    writes: true,
    roomScoped: false,
    arguments: { handle: { expected: "text that is not empty" }, message: { expected: "text" } },
    rules: [],
  },
  band_remove_contact: {
    name: "band_remove_contact",
    method: "removeContact",
    category: "contacts",
    capability: "contacts",
    effect: "act",
    writes: true,
    roomScoped: false,
    arguments: {
      handle: { expected: "text that is not empty" },
      contact_id: { expected: "text that is not empty" },
    },
    rules: [
      {
        names: ["handle", "contact_id"],
        atMost: 1,
        errorMessage: "handle or contact_id: exactly one is required",
      },
    ],
  },
  band_list_contact_requests: {
    name: "band_list_contact_requests",
    method: "listContactRequests",
    category: "contacts",
    capability: "contacts",
    effect: "observe",
    writes: false,
    roomScoped: false,
    arguments: {
      page: { expected: "a whole number from 1 up to 100000" },
      page_size: { expected: "a whole number from 1 up to 100" },
      sent_status: { expected: "pending or approved or rejected or cancelled or all" },
    },
    rules: [],
  },
  band_respond_contact_request: {
    name: "band_respond_contact_request",
    method: "respondContactRequest",
    category: "contacts",
    capability: "contacts",
    effect: "act",
    writes: true,
    roomScoped: false,
    arguments: {
      action: { expected: "approve or reject or cancel" },
      handle: { expected: "text that is not empty" },
      request_id: { expected: "text that is not empty" },
    },
    rules: [
      {
        names: ["handle", "request_id"],
        atMost: 1,
        errorMessage: "handle or request_id: exactly one is required",
      },
    ],
  },
  band_list_memories: {
    name: "band_list_memories",
    method: "listMemories",
    category: "memory",
    capability: "memory",
    effect: "observe",
    writes: false,
    roomScoped: false,
    arguments: {
      subject_id: { expected: "text" },
      scope: { expected: "agent or subject or organization or all" },
      system: { expected: "sensory or working or long_term" },
      type: { expected: "iconic or echoic or haptic or episodic or semantic or procedural" },
      segment: { expected: "user or agent or tool or guideline" },
      content_query: { expected: "text" },
      page_size: { expected: "a whole number from 1 up to 50" },
      status: { expected: "active or superseded or archived or all" },
    },
    rules: [],
  },
  band_store_memory: {
    name: "band_store_memory",
    method: "storeMemory",
    category: "memory",
    capability: "memory",
    effect: "act",
    writes: true,
    roomScoped: false,
    arguments: {
      content: { expected: "text that is not empty" },
      system: { expected: "sensory or working or long_term" },
      type: { expected: "iconic or echoic or haptic or episodic or semantic or procedural" },
      segment: { expected: "user or agent or tool or guideline" },
      thought: { expected: "text that is not empty" },
      scope: { expected: "agent or subject or organization" },
      subject_id: { expected: "text that is not empty" },
      metadata: { expected: "an object" },
    },
    rules: [
      {
        when: "system",
        values: ["sensory"],
        name: "type",
        allowed: ["iconic", "echoic", "haptic"],
        errorMessage: "type: must be iconic or echoic or haptic when system is sensory",
      },
      {
        when: "system",
        values: ["working", "long_term"],
        name: "type",
        allowed: ["episodic", "semantic", "procedural"],
        errorMessage:
          "type: must be episodic or semantic or procedural when system is working or long_term",
      },
      {
        when: "scope",
        values: ["subject"],
        name: "subject_id",
        allowed: null,
        errorMessage: "subject_id: is required when scope is subject",
      },
    ],
  },
  band_get_memory: {
    name: "band_get_memory",
    method: "getMemory",
    category: "memory",
    capability: "memory",
    effect: "observe",
    writes: false,
    roomScoped: false,
    arguments: { memory_id: { expected: "an id made of letters, digits, - and _" } },
    rules: [],
  },
  band_supersede_memory: {
    name: "band_supersede_memory",
    method: "supersedeMemory",
    category: "memory",
    capability: "memory",
    effect: "act",
    writes: true,
    roomScoped: false,
    arguments: { memory_id: { expected: "an id made of letters, digits, - and _" } },
    rules: [],
  },
  band_archive_memory: {
    name: "band_archive_memory",
    method: "archiveMemory",
    category: "memory",
    capability: "memory",
    effect: "act",
    writes: true,
    roomScoped: false,
    arguments: { memory_id: { expected: "an id made of letters, digits, - and _" } },
    rules: [],
  },
  band_list_room_files: {
    name: "band_list_room_files",
    method: "listRoomFiles",
    category: "files",
    capability: "files",
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: { cursor: { expected: "text" } },
    rules: [],
  },
  band_read_room_file: {
    name: "band_read_room_file",
    method: "readRoomFile",
    category: "files",
    capability: "files",
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: { file_id: { expected: "an id made of letters, digits, - and _" } },
    rules: [],
  },
  band_send_room_file: {
    name: "band_send_room_file",
    method: "sendRoomFile",
    category: "files",
    capability: "files",
    effect: "reply",
    writes: true,
    roomScoped: true,
    arguments: {
      content: { expected: "text (at most 1000000 bytes)", maxBytes: 1000000 },
      filename: { expected: "a name in printable ASCII" },
      caption: { expected: "text (at most 524288 bytes)", maxBytes: 524288 },
      mentions: { expected: "a list of 1 or more strings" },
    },
    rules: [],
  },
  band_list_tasks: {
    name: "band_list_tasks",
    method: "listTasks",
    category: "tasks",
    capability: "tasks",
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: {
      state: { expected: "active or cancelled or superseded or archived or all" },
      cursor: { expected: "text" },
      limit: { expected: "a whole number from 1 up to 100" },
    },
    rules: [],
  },
  band_create_task: {
    name: "band_create_task",
    method: "createTask",
    category: "tasks",
    capability: "tasks",
    effect: "act",
    writes: true,
    roomScoped: true,
    arguments: {
      subject: { expected: "text that is not empty" },
      detail: { expected: "text" },
      supersedes_id: { expected: "text" },
    },
    rules: [],
  },
  band_get_task: {
    name: "band_get_task",
    method: "getTask",
    category: "tasks",
    capability: "tasks",
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: {
      id: { expected: 'a task id or number as text, such as "#3"' },
      include: { expected: "history" },
    },
    rules: [],
  },
  band_update_task: {
    name: "band_update_task",
    method: "updateTask",
    category: "tasks",
    capability: "tasks",
    effect: "act",
    writes: true,
    roomScoped: true,
    arguments: {
      id: { expected: 'a task id or number as text, such as "#3"' },
      status: { expected: "pending or in_progress or blocked or in_review or failed or completed" },
      active_form: { expected: "text" },
      comment: { expected: "text" },
      subject: { expected: "text" },
      detail: { expected: "text" },
      state: { expected: "active or cancelled or archived" },
    },
    rules: [
      {
        names: ["status", "active_form", "comment", "subject", "detail", "state"],
        atMost: 6,
        errorMessage:
          "status or active_form or comment or subject or detail or state: at least one is required",
      },
    ],
  },
  band_get_task_history: {
    name: "band_get_task_history",
    method: "getTaskHistory",
    category: "tasks",
    capability: "tasks",
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: {
      id: { expected: 'a task id or number as text, such as "#3"' },
      cursor: { expected: "text" },
      limit: { expected: "a whole number from 1 up to 100" },
    },
    rules: [],
  },
  band_get_board: {
    name: "band_get_board",
    method: "getBoard",
    category: "tasks",
    capability: "tasks",
    effect: "observe",
    writes: false,
    roomScoped: true,
    arguments: { include: { expected: "history" } },
    rules: [],
  },
  band_set_board: {
    name: "band_set_board",
    method: "setBoard",
    category: "tasks",
    capability: "tasks",
    effect: "act",
    writes: true,
    roomScoped: true,
    arguments: { goal_title: { expected: "text" }, goal_summary: { expected: "text" } },
    rules: [
      {
        names: ["goal_title", "goal_summary"],
        atMost: 2,
        errorMessage: "goal_title or goal_summary: at least one is required",
      },
    ],
  },
};

export const CHAT_TOOL_NAMES = new Set<string>([
  "band_send_message",
  "band_send_event",
  "band_no_reply",
  "band_add_participant",
  "band_remove_participant",
  "band_lookup_peers",
  "band_get_participants",
  "band_create_chatroom",
]);

export const CONTACT_TOOL_NAMES = new Set<string>([
  "band_list_contacts",
  "band_add_contact",
  "band_remove_contact",
  "band_list_contact_requests",
  "band_respond_contact_request",
]);

export const MEMORY_TOOL_NAMES = new Set<string>([
  "band_list_memories",
  "band_store_memory",
  "band_get_memory",
  "band_supersede_memory",
  "band_archive_memory",
]);

export const FILE_TOOL_NAMES = new Set<string>([
  "band_list_room_files",
  "band_read_room_file",
  "band_send_room_file",
]);

export const TASK_TOOL_NAMES = new Set<string>([
  "band_list_tasks",
  "band_create_task",
  "band_get_task",
  "band_update_task",
  "band_get_task_history",
  "band_get_board",
  "band_set_board",
]);

export const BASE_TOOL_NAMES = new Set<string>([
  "band_send_message",
  "band_send_event",
  "band_no_reply",
  "band_add_participant",
  "band_remove_participant",
  "band_lookup_peers",
  "band_get_participants",
  "band_create_chatroom",
  "band_list_contacts",
  "band_add_contact",
  "band_remove_contact",
  "band_list_contact_requests",
  "band_respond_contact_request",
]);

export const ALL_TOOL_NAMES = new Set<string>([
  "band_send_message",
  "band_send_event",
  "band_no_reply",
  "band_add_participant",
  "band_remove_participant",
  "band_lookup_peers",
  "band_get_participants",
  "band_create_chatroom",
  "band_list_contacts",
  "band_add_contact",
  "band_remove_contact",
  "band_list_contact_requests",
  "band_respond_contact_request",
  "band_list_memories",
  "band_store_memory",
  "band_get_memory",
  "band_supersede_memory",
  "band_archive_memory",
  "band_list_room_files",
  "band_read_room_file",
  "band_send_room_file",
  "band_list_tasks",
  "band_create_task",
  "band_get_task",
  "band_update_task",
  "band_get_task_history",
  "band_get_board",
  "band_set_board",
]);
