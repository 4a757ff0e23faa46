// The entry point: signs in, then renders the app.

import { App } from "./app.js";
import { api } from "./lib/api.js";
import { extractTicket, signIn } from "./sign-in.js";

// Pasting a sign-in link into this tab changes only the fragment, which does not reload the page.
addEventListener("hashchange", () => {
  if (location.hash.includes("ticket=")) location.reload();
});

const profile = await signIn(extractTicket());
api.onUnauthorized = () => location.reload();
document.body.replaceChildren(new App(profile).element);
