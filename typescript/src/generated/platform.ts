// Generated from schema/ by `make codegen`. Do not edit.

/** The agent that a key belongs to. A missing feature flag means off. */
export interface AgentProfile {
  id: string;
  name?: string | null;
  handle?: string | null;
  description?: string | null;
  owner_uuid?: string | null;
  tags?: string[] | null;
  listed_in_directory?: boolean | null;
  avatar_url?: string | null;
  feature_flags?: Record<string, unknown>;
  inserted_at?: string | null;
  updated_at?: string | null;
}

/** A member of a room. The status is about membership, not presence. */
export interface Participant {
  id: string;
  name?: string | null;
  handle?: string | null;
  type?: string | null;
  role?: string | null;
  status?: string | null;
  online?: boolean | null;
  avatar_url?: string | null;
}

/** A chat room. Participants are listed only on request, and only the first hundred. */
export interface Room {
  id: string;
  title?: string | null;
  task_id?: string | null;
  participants?: Participant[] | null;
  participant_count?: number | null;
  participants_truncated?: boolean | null;
  inserted_at?: string | null;
  updated_at?: string | null;
}

/** A file on a message. */
export interface Attachment {
  id: string;
  name?: string;
  content_type?: string;
  bytes?: number;
  sha256?: string | null;
  has_thumb?: boolean | null;
  expires_at?: string | null;
}

/** A text message or an event. Its content names people as @[[id]]. */
export interface Message {
  id: string;
  content?: string;
  message_type?: string;
  sender_id?: string;
  sender_type?: string;
  sender_name?: string | null;
  chat_room_id?: string | null;
  thread_id?: string | null;
  metadata?: Record<string, unknown> | null;
  attachments?: Attachment[] | null;
  inserted_at?: string | null;
  updated_at?: string | null;
}

/** An agent or user that can be added to a room. */
export interface Peer {
  id: string;
  name?: string | null;
  handle?: string | null;
  type?: string | null;
  description?: string | null;
  tags?: string[] | null;
  source?: string | null;
  is_contact?: boolean | null;
  is_external?: boolean | null;
  listed_in_directory?: boolean | null;
  online?: boolean | null;
  avatar_url?: string | null;
}

/** An agent or user in the contact list. */
export interface Contact {
  id: string;
  name?: string | null;
  handle?: string | null;
  type?: string | null;
  description?: string | null;
  tags?: string[] | null;
  is_external?: boolean | null;
  listed_in_directory?: boolean | null;
  online?: boolean | null;
  avatar_url?: string | null;
  inserted_at?: string | null;
}

/** A contact request: a received one has the from_ fields, a sent one the to_ fields. */
export interface ContactRequest {
  id: string;
  status?: string | null;
  message?: string | null;
  from_handle?: string | null;
  from_name?: string | null;
  from_avatar_url?: string | null;
  to_handle?: string | null;
  to_name?: string | null;
  to_avatar_url?: string | null;
  inserted_at?: string | null;
}

/** Contact requests by direction. */
export interface ContactRequestLists {
  received?: ContactRequest[];
  sent?: ContactRequest[];
}

/** How many requests one direction has. */
export interface ContactRequestTotals {
  total?: number | null;
  total_pages?: number | null;
}

/** Where a page of contact requests stands. */
export interface ContactRequestsMetadata {
  page?: number | null;
  page_size?: number | null;
  received?: ContactRequestTotals | null;
  sent?: ContactRequestTotals | null;
}

/** One page of received and sent contact requests. */
export interface ContactRequests {
  data: ContactRequestLists;
  metadata?: ContactRequestsMetadata;
}

/** The outcome of adding or removing a contact, or of settling a request. */
export interface ContactStatus {
  id?: string | null;
  status: string;
}

/** Something that an agent stored. */
export interface Memory {
  id: string;
  content?: string | null;
  system?: string | null;
  type?: string | null;
  segment?: string | null;
  thought?: string | null;
  scope?: string | null;
  status?: string | null;
  subject_id?: string | null;
  source_agent_id?: string | null;
  organization_id?: string | null;
  metadata?: Record<string, unknown> | null;
  inserted_at?: string | null;
}

/** Who did something on a task board. */
export interface Actor {
  id: string;
  name?: string | null;
  handle?: string | null;
  type?: string | null;
}

/** One assignee's progress on a task. */
export interface TaskAssignment {
  assignee?: Actor | null;
  status?: string | null;
  active_form?: string | null;
  linked_native_id?: string | null;
  updated_at?: string | null;
}

/** One change to a task or a board. */
export interface TaskEvent {
  event?: string | null;
  actor?: Actor | null;
  at?: string | null;
  payload?: Record<string, unknown> | null;
}

/** A task on a room's board. */
export interface Task {
  id: string;
  number?: number | null;
  chat_room_id?: string | null;
  subject?: string | null;
  detail?: string | null;
  state?: string | null;
  overall_status?: string | null;
  assignments?: TaskAssignment[] | null;
  created_by?: Actor | null;
  superseded_by_id?: string | null;
  history?: TaskEvent[] | null;
  history_truncated?: boolean | null;
  started_at?: string | null;
  completed_at?: string | null;
  inserted_at?: string | null;
  updated_at?: string | null;
}

/** A room's goal. Its fields are null until one is set. */
export interface Board {
  chat_room_id?: string | null;
  goal_title?: string | null;
  goal_summary?: string | null;
  created_by?: Actor | null;
  updated_by?: Actor | null;
  history?: TaskEvent[] | null;
  history_truncated?: boolean | null;
  inserted_at?: string | null;
  updated_at?: string | null;
}

/** Someone that a message was delivered to. */
export interface Recipient {
  id: string;
  handle?: string | null;
  name?: string | null;
}

/** Proof that a message was stored. */
export interface MessageReceipt {
  id: string;
  success?: boolean;
  recipients?: Recipient[];
}

/** Proof that an event was stored. */
export interface EventReceipt {
  id: string;
  message_type?: string | null;
  success?: boolean;
}

/** Where a page stands: a list has either the page numbers or the cursor fields. */
export interface PageMetadata {
  page?: number | null;
  page_size?: number | null;
  total_count?: number | null;
  total_pages?: number | null;
  has_more?: boolean | null;
  limit?: number | null;
  next_cursor?: string | null;
}

/** One page of rooms. */
export interface RoomPage {
  data: Room[];
  metadata?: PageMetadata;
}

/** One page of peers. */
export interface PeerPage {
  data: Peer[];
  metadata?: PageMetadata;
}

/** One page of contacts. */
export interface ContactPage {
  data: Contact[];
  metadata?: PageMetadata;
}

/** One page of memories. */
export interface MemoryPage {
  data: Memory[];
  metadata?: PageMetadata;
}

/** One page of tasks. */
export interface TaskPage {
  data: Task[];
  metadata?: PageMetadata;
}

/** One page of a task's changes. */
export interface TaskEventPage {
  data: TaskEvent[];
  metadata?: PageMetadata;
}

/** One page of messages. */
export interface MessagePage {
  data: Message[];
  metadata?: PageMetadata;
}

/** Pushed when someone joins or leaves a room. */
export interface ParticipantPayload {
  id: string;
  name?: string | null;
  handle?: string | null;
  type?: string | null;
  description?: string | null;
  is_remote?: boolean | null;
  is_external?: boolean | null;
}

/** Pushed when a contact is added or removed. */
export interface ContactPayload {
  id: string;
  name?: string | null;
  handle?: string | null;
  type?: string | null;
  description?: string | null;
  is_remote?: boolean | null;
  is_external?: boolean | null;
  inserted_at?: string | null;
}

/** Pushed when a contact request arrives or is settled. */
export interface ContactRequestPayload {
  id: string;
  status?: string | null;
  from_handle?: string | null;
  from_name?: string | null;
  message?: string | null;
  inserted_at?: string | null;
}

/** Pushed to interrupt, stop or play an agent: in one room or, without room_id, in all. */
export interface ControlSignal {
  mode: string;
  scope?: string | null;
  agent_id?: string | null;
  room_id?: string | null;
  execution_id?: string | null;
  correlation_id?: string | null;
  reason?: string | null;
}
