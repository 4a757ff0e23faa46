// Obtains the user's API key from a sign-in ticket, from local storage, or from a prompt.

import { api, sendRequest } from "./lib/api.js";
import { createElement, createField, createForm, createLogo } from "./lib/dom.js";

// Unlike a cookie, local storage is not shared with the other ports of this host.
const STORAGE_KEY = "band.user_api_key";

/** Removes the ticket from the URL fragment, and returns it. */
export function extractTicket() {
  const fragmentParameters = new URLSearchParams(location.hash.slice(1));
  const ticket = fragmentParameters.get("ticket");
  fragmentParameters.delete("ticket");
  history.replaceState(null, "", fragmentParameters.size ? `#${fragmentParameters}` : "/");
  return ticket;
}

/** Signs in with `ticket`, the stored key or a prompt, and resolves to the user's profile. */
export async function signIn(ticket) {
  let errorMessage = "";
  try {
    if (ticket) {
      const response = await sendRequest("POST", "/sign-in", { "x-ticket": ticket });
      return await signInWithKey((await response.json()).data.api_key);
    }
  } catch (error) {
    errorMessage = error.message;
  }
  const storedKey = localStorage.getItem(STORAGE_KEY);
  return storedKey
    ? signInWithKey(storedKey).catch(() => promptForKey(errorMessage))
    : promptForKey(errorMessage);
}

async function signInWithKey(apiKey) {
  if (!/^[\w-]+$/.test(apiKey))
    throw new Error("Invalid user key format. A user key starts with band_local_u_.");
  api.key = apiKey;
  const profile = await api.get("/profile");
  localStorage.setItem(STORAGE_KEY, apiKey);
  return profile;
}

function promptForKey(errorMessage) {
  const renderCode = (text) => createElement("code", {}, text);
  return new Promise((resolve) => {
    const keyForm = createForm(
      {
        action: "Sign in",
        errorMessage,
        onSubmit: async ({ key }) => resolve(await signInWithKey(key.trim())),
      },
      createField("User key", { name: "key", type: "password", required: true, autofocus: true }),
    );
    const helpElement = createElement(
      "p",
      {},
      ["Open the link that ", renderCode("band dev"), " printed, or paste the key from "],
      [renderCode(".band/user_api_key"), "."],
    );
    const heading = createElement("h1", {}, "Sign in to your local platform");
    document.body.replaceChildren(
      createElement("main.sign-in", {}, createLogo(), heading, helpElement, keyForm),
    );
  });
}
