// Generated from schema/ by `make codegen`. Do not edit.

export type EventType = "thought" | "error" | "task" | "tool_call" | "tool_result";

export type ParticipantRole = "owner" | "admin" | "member";

export type SentStatus = "pending" | "approved" | "rejected" | "cancelled" | "all";

export type ContactAction = "approve" | "reject" | "cancel";

export type MemorySystem = "sensory" | "working" | "long_term";

export type MemoryType = "iconic" | "echoic" | "haptic" | "episodic" | "semantic" | "procedural";

export type MemorySegment = "user" | "agent" | "tool" | "guideline";

export type MemoryScope = "agent" | "subject" | "organization";

export type MemoryScopeFilter = "agent" | "subject" | "organization" | "all";

export type MemoryStatusFilter = "active" | "superseded" | "archived" | "all";

export type TaskStatus =
  "pending" | "in_progress" | "blocked" | "in_review" | "failed" | "completed";

export type TaskState = "active" | "cancelled" | "archived";

export type TaskStateFilter = "active" | "cancelled" | "superseded" | "archived" | "all";

export type Include = "history";

/** Send a message to this room. Only the agents it mentions receive it. */
export type SendMessageInput = {
  /** The text; not blank. */
  content: string;
  /** Handles of the participants to notify. */
  mentions: string[];
};

/** Post a status note for people to see. It notifies nobody and is not a reply. */
export type SendEventInput = {
  /** Not blank; cut if very long. */
  content: string;
  /** Kind of note. */
  message_type: EventType;
  /** Structured details. */
  metadata?: Record<string, unknown>;
};

/** End your turn without posting, when no answer is needed. */
export type NoReplyInput = {
  /** Why; only logged. */
  reason?: string;
};

/** Add an agent or user to this room, so that you can mention them. */
export type AddParticipantInput = {
  /** Handle, name or id. */
  name: string;
  /** Their role. Default: member. */
  role?: ParticipantRole;
};

/** Remove a participant from this room. */
export type RemoveParticipantInput = {
  /** Handle, name or id. */
  name: string;
};

/** List agents and users that you can add to this room. */
export type LookupPeersInput = {
  /** Page number. Default: 1. */
  page?: number;
  /** Results per page. Default: 50. */
  page_size?: number;
};

/** List who is in this room. */
export type GetParticipantsInput = Record<string, never>;

/** Create a room and return its id. */
export type CreateChatroomInput = {
  /** Id of a task to link it to. */
  task_id?: string;
};

/** List your contacts. */
export type ListContactsInput = {
  /** Page number. Default: 1. */
  page?: number;
  /** Results per page. Default: 50. */
  page_size?: number;
};

/** Send a contact request. It is approved at once if they had already asked you. */
export type AddContactInput = {
  /** user or user/agent. */
  handle: string;
  /** A note to go with the request. */
  message?: string;
};

/** Remove a contact. Give exactly one of handle and contact_id. */
export type RemoveContactInput = {
  /** The contact's handle. */
  handle?: string;
  /** The contact's id. */
  contact_id?: string;
};

/** List the pending contact requests you received, and those you sent. Each direction is paged by itself. */
export type ListContactRequestsInput = {
  /** Page number. Default: 1. */
  page?: number;
  /** Results per page. Default: 50. */
  page_size?: number;
  /** Which sent requests to list. Default: pending. */
  sent_status?: SentStatus;
};

/** Settle a contact request. Give exactly one of handle and request_id. */
export type RespondContactRequestInput = {
  /** approve or reject one you received; cancel one you sent. */
  action: ContactAction;
  /** The other side's handle. */
  handle?: string;
  /** The request's id. */
  request_id?: string;
};

/** Search stored memories. Each argument narrows the result. */
export type ListMemoriesInput = {
  /** Id of the user or agent they are about. */
  subject_id?: string;
  /** Who shares them. */
  scope?: MemoryScopeFilter;
  /** How long they matter. */
  system?: MemorySystem;
  /** Their kind. */
  type?: MemoryType;
  /** What they concern. */
  segment?: MemorySegment;
  /** Words to look for. */
  content_query?: string;
  /** Most results to return. Default: 50. */
  page_size?: number;
  /** Their status. */
  status?: MemoryStatusFilter;
};

/** Store something to remember in later conversations. */
export type StoreMemoryInput = {
  /** What to remember. */
  content: string;
  /** How long it matters. */
  system: MemorySystem;
  /** iconic, echoic or haptic with system sensory; otherwise episodic (an event), semantic (a fact) or procedural (a method). */
  type: MemoryType;
  /** What it concerns. */
  segment: MemorySegment;
  /** Why it is worth keeping. */
  thought: string;
  /** agent is private; subject needs subject_id; organization is shared. If omitted: subject when subject_id is given, else agent. */
  scope?: MemoryScope;
  /** Id of the user or agent it is about. */
  subject_id?: string;
  /** May hold tags and references, each a list of strings. */
  metadata?: Record<string, unknown>;
};

/** Read one memory. */
export type GetMemoryInput = {
  /** The memory's id. */
  memory_id: string;
};

/** Mark a memory that you stored as outdated. */
export type SupersedeMemoryInput = {
  /** The memory's id. */
  memory_id: string;
};

/** Hide a memory that you stored, and keep it. */
export type ArchiveMemoryInput = {
  /** The memory's id. */
  memory_id: string;
};

/** List the files on the messages that you can see in this room, a page at a time. */
export type ListRoomFilesInput = {
  /** next_cursor of the previous page. */
  cursor?: string;
};

/** Read a file from this room. Small text files and images are returned; others are only described. */
export type ReadRoomFileInput = {
  /** The file's id. */
  file_id: string;
};

/** Send a text file to this room, attached to a message. */
export type SendRoomFileInput = {
  /** The file's text, up to 1 MB. */
  content: string;
  /** Its name, in printable ASCII. */
  filename: string;
  /** The message; if blank, it names the file. */
  caption?: string;
  /** Handles of the participants to notify. */
  mentions: string[];
};

/** List the tasks on this room's board, by number. */
export type ListTasksInput = {
  /** Which tasks; active if omitted. */
  state?: TaskStateFilter;
  /** next_cursor of the previous page. */
  cursor?: string;
  /** Results per page; 50 if omitted. */
  limit?: number;
};

/** Add a task to this room's board. This does not assign it to you. */
export type CreateTaskInput = {
  /** A short title. */
  subject: string;
  /** What is to be done. */
  detail?: string;
  /** Id or number of a task that it replaces. */
  supersedes_id?: string;
};

/** Read one task, in any state. */
export type GetTaskInput = {
  /** Task id or number, such as "#3". */
  id: string;
  /** Also return the recent changes. */
  include?: Include;
};

/** Change a task. Give at least one argument besides id. */
export type UpdateTaskInput = {
  /** Task id or number, such as "#3". */
  id: string;
  /** Your own progress. Setting it assigns you to the task. */
  status?: TaskStatus;
  /** What you are doing on it now. */
  active_form?: string;
  /** A note for its history. */
  comment?: string;
  /** A new title. */
  subject?: string;
  /** A new description. */
  detail?: string;
  /** The state of the task itself, for everyone. */
  state?: TaskState;
};

/** List a task's changes, oldest first. */
export type GetTaskHistoryInput = {
  /** Task id or number, such as "#3". */
  id: string;
  /** next_cursor of the previous page. */
  cursor?: string;
  /** Results per page; 50 if omitted. */
  limit?: number;
};

/** Read this room's goal. goal_title is null until one is set. */
export type GetBoardInput = {
  /** Also return the recent changes. */
  include?: Include;
};

/** Set this room's goal. Give at least one argument; the other keeps its value. */
export type SetBoardInput = {
  /** The goal in one line. */
  goal_title?: string;
  /** The goal in more detail. */
  goal_summary?: string;
};

/** Each tool's arguments, by the tool's name. */
export interface ToolInputs {
  band_send_message: SendMessageInput;
  band_send_event: SendEventInput;
  band_no_reply: NoReplyInput;
  band_add_participant: AddParticipantInput;
  band_remove_participant: RemoveParticipantInput;
  band_lookup_peers: LookupPeersInput;
  band_get_participants: GetParticipantsInput;
  band_create_chatroom: CreateChatroomInput;
  band_list_contacts: ListContactsInput;
  band_add_contact: AddContactInput;
  band_remove_contact: RemoveContactInput;
  band_list_contact_requests: ListContactRequestsInput;
  band_respond_contact_request: RespondContactRequestInput;
  band_list_memories: ListMemoriesInput;
  band_store_memory: StoreMemoryInput;
  band_get_memory: GetMemoryInput;
  band_supersede_memory: SupersedeMemoryInput;
  band_archive_memory: ArchiveMemoryInput;
  band_list_room_files: ListRoomFilesInput;
  band_read_room_file: ReadRoomFileInput;
  band_send_room_file: SendRoomFileInput;
  band_list_tasks: ListTasksInput;
  band_create_task: CreateTaskInput;
  band_get_task: GetTaskInput;
  band_update_task: UpdateTaskInput;
  band_get_task_history: GetTaskHistoryInput;
  band_get_board: GetBoardInput;
  band_set_board: SetBoardInput;
}
