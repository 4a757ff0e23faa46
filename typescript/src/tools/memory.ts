/** Tools for memories, which persist across rooms. */

import { BandApiError, BandToolError } from "../errors.js";
import type * as inputs from "../generated/inputs.js";
import type { Memory, MemoryPage } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import type { ToolScope } from "./scope.js";

const MEMORIES_PATH = "/agent/memories";

export function listMemories({ rest }: ToolScope, input: inputs.ListMemoriesInput) {
  const { page_size, ...filters } = input;
  return rest.get<MemoryPage>(MEMORIES_PATH, { ...filters, limit: page_size });
}

export async function storeMemory({ rest }: ToolScope, memory: inputs.StoreMemoryInput) {
  try {
    return await rest.post<Memory>(MEMORIES_PATH, { memory });
  } catch (error) {
    if (error instanceof BandApiError && error.code === "org_scope_requires_organization") {
      throw new BandToolError(texts.ORGANIZATION_SCOPE, { cause: error });
    }
    throw error;
  }
}

export async function getMemory({ rest }: ToolScope, { memory_id }: inputs.GetMemoryInput) {
  return (await rest.get<{ data: Memory }>(`${MEMORIES_PATH}/${memory_id}`)).data;
}

export function supersedeMemory({ rest }: ToolScope, { memory_id }: inputs.SupersedeMemoryInput) {
  return rest.post<Memory>(`${MEMORIES_PATH}/${memory_id}/supersede`, undefined, {
    repeatable: true,
  });
}

export function archiveMemory({ rest }: ToolScope, { memory_id }: inputs.ArchiveMemoryInput) {
  return rest.post<Memory>(`${MEMORIES_PATH}/${memory_id}/archive`, undefined, {
    repeatable: true,
  });
}
