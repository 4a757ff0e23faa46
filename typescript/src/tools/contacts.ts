/** Tools for contacts and contact requests. They require no room, so callbacks can use them. */

import type * as inputs from "../generated/inputs.js";
import type { ContactPage, ContactRequests, ContactStatus } from "../generated/platform.js";
import { removeAtPrefix } from "../protocol/mentions.js";
import type { ToolScope } from "./scope.js";

type Scope = Pick<ToolScope, "rest">;

export function listContacts({ rest }: Scope, input: inputs.ListContactsInput) {
  return rest.get<ContactPage>("/agent/contacts", input);
}

export function addContact(scope: Scope, input: inputs.AddContactInput) {
  return postContactAction(scope, "add", input);
}

export function removeContact(scope: Scope, input: inputs.RemoveContactInput) {
  return postContactAction(scope, "remove", input);
}

export function listContactRequests({ rest }: Scope, input: inputs.ListContactRequestsInput) {
  return rest.get<ContactRequests>("/agent/contacts/requests", input);
}

export function respondContactRequest(scope: Scope, input: inputs.RespondContactRequestInput) {
  return postContactAction(scope, "requests/respond", input);
}

function postContactAction(
  { rest }: Scope,
  endpointPath: string,
  input: { handle?: string },
): Promise<ContactStatus> {
  const handle = input.handle && removeAtPrefix(input.handle.trim());
  return rest.post(`/agent/contacts/${endpointPath}`, { ...input, handle });
}
