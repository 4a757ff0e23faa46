// Generated from schema/ by `make codegen`. Do not edit.

import * as z from "zod";
import type { ToolInputs } from "./inputs.js";

/** A validator factory for each tool, so that no validator is built on import. */
export const VALIDATORS: { [Name in keyof ToolInputs]: () => z.ZodType<ToolInputs[Name]> } = {
  band_send_message: () =>
    z.object({
      content: z
        .string()
        .min(1)
        .regex(/[\p{L}\p{N}\p{P}\p{S}]/u),
      mentions: z.array(z.string()).min(1),
    }),
  band_send_event: () =>
    z.object({
      content: z
        .string()
        .min(1)
        .regex(/[\p{L}\p{N}\p{P}\p{S}]/u),
      message_type: z.enum(["thought", "error", "task", "tool_call", "tool_result"]),
      metadata: z.record(z.string(), z.unknown()).optional(),
    }),
  band_no_reply: () => z.object({ reason: z.string().optional() }),
  band_add_participant: () =>
    z.object({
      name: z.string().min(1),
      role: z.enum(["owner", "admin", "member"]).default("member"),
    }),
  band_remove_participant: () => z.object({ name: z.string().min(1) }),
  band_lookup_peers: () =>
    z.object({
      page: z.int().min(1).max(100000).default(1),
      page_size: z.int().min(1).max(100).default(50),
    }),
  band_get_participants: () => z.object({}),
  band_create_chatroom: () => z.object({ task_id: z.string().optional() }),
  band_list_contacts: () =>
    z.object({
      page: z.int().min(1).max(100000).default(1),
      page_size: z.int().min(1).max(100).default(50),
    }),
  band_add_contact: () => z.object({ handle: z.string().min(1), message: z.string().optional() }),
  band_remove_contact: () =>
    z.object({ handle: z.string().min(1).optional(), contact_id: z.string().min(1).optional() }),
  band_list_contact_requests: () =>
    z.object({
      page: z.int().min(1).max(100000).default(1),
      page_size: z.int().min(1).max(100).default(50),
      sent_status: z
        .enum(["pending", "approved", "rejected", "cancelled", "all"])
        .default("pending"),
    }),
  band_respond_contact_request: () =>
    z.object({
      action: z.enum(["approve", "reject", "cancel"]),
      handle: z.string().min(1).optional(),
      request_id: z.string().min(1).optional(),
    }),
  band_list_memories: () =>
    z.object({
      subject_id: z.string().optional(),
      scope: z.enum(["agent", "subject", "organization", "all"]).optional(),
      system: z.enum(["sensory", "working", "long_term"]).optional(),
      type: z.enum(["iconic", "echoic", "haptic", "episodic", "semantic", "procedural"]).optional(),
      segment: z.enum(["user", "agent", "tool", "guideline"]).optional(),
      content_query: z.string().optional(),
      page_size: z.int().min(1).max(50).default(50),
      status: z.enum(["active", "superseded", "archived", "all"]).optional(),
    }),
  band_store_memory: () =>
    z.object({
      content: z.string().min(1),
      system: z.enum(["sensory", "working", "long_term"]),
      type: z.enum(["iconic", "echoic", "haptic", "episodic", "semantic", "procedural"]),
      segment: z.enum(["user", "agent", "tool", "guideline"]),
      thought: z.string().min(1),
      scope: z.enum(["agent", "subject", "organization"]).optional(),
      subject_id: z.string().min(1).optional(),
      metadata: z.record(z.string(), z.unknown()).optional(),
    }),
  band_get_memory: () => z.object({ memory_id: z.string().regex(/^[A-Za-z0-9_-]+$/u) }),
  band_supersede_memory: () => z.object({ memory_id: z.string().regex(/^[A-Za-z0-9_-]+$/u) }),
  band_archive_memory: () => z.object({ memory_id: z.string().regex(/^[A-Za-z0-9_-]+$/u) }),
  band_list_room_files: () => z.object({ cursor: z.string().optional() }),
  band_read_room_file: () => z.object({ file_id: z.string().regex(/^[A-Za-z0-9_-]+$/u) }),
  band_send_room_file: () =>
    z.object({
      content: z.string(),
      filename: z.string().regex(/^[ -~]+$/u),
      caption: z.string().default(""),
      mentions: z.array(z.string()).min(1),
    }),
  band_list_tasks: () =>
    z.object({
      state: z.enum(["active", "cancelled", "superseded", "archived", "all"]).optional(),
      cursor: z.string().optional(),
      limit: z.int().min(1).max(100).optional(),
    }),
  band_create_task: () =>
    z.object({
      subject: z.string().min(1),
      detail: z.string().optional(),
      supersedes_id: z.string().optional(),
    }),
  band_get_task: () =>
    z.object({
      id: z.string().regex(/^#?[A-Za-z0-9_-]+$/u),
      include: z.enum(["history"]).optional(),
    }),
  band_update_task: () =>
    z.object({
      id: z.string().regex(/^#?[A-Za-z0-9_-]+$/u),
      status: z
        .enum(["pending", "in_progress", "blocked", "in_review", "failed", "completed"])
        .optional(),
      active_form: z.string().optional(),
      comment: z.string().optional(),
      subject: z.string().optional(),
      detail: z.string().optional(),
      state: z.enum(["active", "cancelled", "archived"]).optional(),
    }),
  band_get_task_history: () =>
    z.object({
      id: z.string().regex(/^#?[A-Za-z0-9_-]+$/u),
      cursor: z.string().optional(),
      limit: z.int().min(1).max(100).optional(),
    }),
  band_get_board: () => z.object({ include: z.enum(["history"]).optional() }),
  band_set_board: () =>
    z.object({ goal_title: z.string().optional(), goal_summary: z.string().optional() }),
};
