/** Tools for a room's files. File metadata has no endpoint, so it is read from attachments. */

import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { BandApiError, BandToolError } from "../errors.js";
import type * as inputs from "../generated/inputs.js";
import {
  INLINE_IMAGE_TYPES,
  MAX_INLINE_IMAGE_BYTES,
  MAX_INLINE_TEXT_BYTES,
} from "../generated/limits.js";
import type { Attachment, MessagePage } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import { PAGE_SIZE, TRANSFER_TIMEOUT_MS } from "../platform/rest.js";
import { isVisible } from "../protocol/truncation.js";
import { sendMessage } from "./chat.js";
import type { ToolScope } from "./scope.js";

export type FileContent =
  | { content: [{ type: "image"; data: string; mimeType: string }] }
  | { name: string; content_type: string; bytes: number; text?: string; description?: string };

export async function listRoomFiles(scope: ToolScope, input: inputs.ListRoomFilesInput) {
  const { rest, room } = scope;
  const messagePage = await rest.get<MessagePage>(`${room.path}/context`, {
    ...input,
    limit: PAGE_SIZE,
  });
  const attachments = messagePage.data.flatMap((message) => message.attachments ?? []);
  const uniqueFiles = [
    ...new Map(attachments.map((attachment) => [attachment.id, attachment])).values(),
  ];
  for (const attachment of uniqueFiles) scope.files.set(attachment.id, attachment);
  return { data: uniqueFiles, next_cursor: messagePage.metadata?.next_cursor ?? null };
}

export async function readRoomFile(
  scope: ToolScope,
  { file_id: id }: inputs.ReadRoomFileInput,
): Promise<FileContent> {
  const attachment = scope.files.get(id) ?? (await findFile(scope, id));
  const { name = "", content_type = "application/octet-stream", bytes = 0 } = attachment;
  const mimeType = content_type.replace(/;.*/s, "").trim();
  if (INLINE_IMAGE_TYPES.has(mimeType) && bytes <= MAX_INLINE_IMAGE_BYTES) {
    const base64Content = (await downloadFile(scope, id)).toString("base64");
    return { content: [{ type: "image", data: base64Content, mimeType }] };
  }

  const fileMetadata = { name, content_type, bytes };
  if (!mimeType.startsWith("text/") || bytes > MAX_INLINE_TEXT_BYTES) {
    const sizeLimits = { textLimit: MAX_INLINE_TEXT_BYTES, imageLimit: MAX_INLINE_IMAGE_BYTES };
    return { ...fileMetadata, description: texts.fileNotReadable(sizeLimits) };
  }
  const content = await downloadFile(scope, id);
  const result = { ...fileMetadata, text: content.toString() };
  return isUtf8(content) ? result : { ...result, description: texts.FILE_NOT_UTF8 };
}

export async function sendRoomFile(
  scope: ToolScope,
  { content, filename, caption = "", mentions }: inputs.SendRoomFileInput,
) {
  const { rest, room, signal } = scope;
  // Validate `mentions` before the upload.
  await room.roster.resolveMentions(mentions, signal);
  const attachment = await rest.write<Attachment>("PUT", `${room.path}/files`, undefined, {
    body: content,
    headers: {
      "content-type": "text/plain",
      "x-file-name": filename.trim(),
      "x-file-sha256": createHash("sha256").update(content).digest("hex"),
    },
    repeatable: true, // Uploads are idempotent: equal content in a room returns the same file.
    timeoutMs: TRANSFER_TIMEOUT_MS,
  });
  const text = isVisible(caption) ? caption : texts.fileCaption({ name: filename });
  const receipt = await sendMessage(scope, { content: text, mentions }, [attachment.id]);
  scope.files.set(attachment.id, attachment);
  return { attachment, message_id: receipt.id };
}

async function findFile({ room, signal }: ToolScope, id: string): Promise<Attachment> {
  // The file is usually attached to a recent message, so search the last page first.
  for (const startCursor of new Set([room.log.lastPageCursor, undefined])) {
    for await (const message of room.log.iterateMessages(startCursor, signal)) {
      const file = message.attachments?.find((attachment) => attachment.id === id);
      if (file) return file;
    }
  }
  throw new BandToolError(texts.fileUnknown({ id }));
}

async function downloadFile({ rest, room }: ToolScope, id: string): Promise<Buffer> {
  try {
    return await rest.download(`${room.path}/files/${id}`);
  } catch (error) {
    if (error instanceof BandApiError && error.statusCode === 404) {
      throw new BandToolError(texts.fileUnknown({ id }), { cause: error });
    }
    throw error;
  }
}
