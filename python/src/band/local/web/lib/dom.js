// DOM helpers. Strings always become text nodes, so no argument is parsed as HTML.

import { createIcon } from "./icons.js";

/** `createElement("p.note", { title, onclick }, ...children)`. Falsy children are omitted. */
export function createElement(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value || value === 0) node.setAttribute(name, value);
  }
  node.append(...flattenChildren(children));
  return node;
}

const flattenChildren = (children) => children.flat(Infinity).filter(Boolean);

/** Replaces the children of `node`, and restores focus to the control with the same `data-key`. */
export function setChildren(node, ...children) {
  const focusKey = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...flattenChildren(children));
  if (focusKey) node.querySelector(`[data-key="${CSS.escape(focusKey)}"]`)?.focus();
}

/** Creates a button for an async `action`. Ignores clicks while it runs, and displays its error. */
export function createButton(selector, attributes, action, ...children) {
  const onclick = createAsyncHandler(action, (error) => showToast(error.message));
  return createElement(`button${selector}`, { type: "button", onclick, ...attributes }, children);
}

export function createIconButton(name, label, action, key = label) {
  const attributes = { "aria-label": label, title: label, "data-key": key };
  return createButton(`.icon-button.${name}-button`, attributes, action, createIcon(name));
}

/** Returns an event handler that prevents the default and runs `action`, never concurrently. */
export function createAsyncHandler(action, onError) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await action(event);
    } catch (error) {
      onError(error);
    } finally {
      isBusy = false;
    }
  };
}

/** Creates a form that passes its values to `onSubmit`, and displays any error that it throws. */
export function createForm(
  { action, onSubmit, errorMessage = "", isDangerous = false },
  ...fields
) {
  const alertNode = createElement("p.problem", { role: "alert" }, errorMessage);
  const onsubmit = createAsyncHandler(
    (event) => onSubmit(Object.fromEntries(new FormData(event.target))),
    (error) => setChildren(alertNode, error.message),
  );
  const submitButton = createElement(`button.${isDangerous ? "danger" : "primary"}`, {}, action);
  return createElement(
    "form.stack",
    { onsubmit },
    fields,
    alertNode,
    createElement("div.actions", {}, submitButton),
  );
}

export function createField(label, attributes) {
  const input = createElement("input", { autocomplete: "off", ...attributes });
  return createElement("label.field", {}, label, input);
}

/** Opens a modal dialog, which removes itself when it closes. */
export function openDialog(title, ...children) {
  const closeButton = createIconButton("close", "Close", () => dialog.close());
  const dialog = createElement(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    createElement("h2", {}, title),
    children,
    closeButton,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

const TOAST_MILLISECONDS = 6_000;

export function showToast(text) {
  document.querySelector(".toast")?.remove();
  const toastNode = createElement("div.toast", { role: "alert" }, text);
  (document.querySelector("dialog[open]") ?? document.body).append(toastNode);
  setTimeout(() => toastNode.remove(), TOAST_MILLISECONDS);
}

export const createLogo = () => createElement("img.logo", { src: "/icon.svg", alt: "" });

export const createBadge = (tone, text) => createElement("span.badge", { "data-tone": tone }, text);

/** Creates a coloured avatar with the name's initial: square for an agent, round for a user. */
export function createAvatar({ name, type }) {
  const [initial = "?"] = name.match(/[\p{L}\p{N}]/u) ?? [];
  const node = createElement("span.avatar", { "data-type": type, "aria-hidden": "true" }, initial);
  const hue = [...name].reduce(
    (hash, character) => (hash * 37 + character.codePointAt(0)) % 360,
    0,
  );
  node.style.setProperty("--hue", hue);
  return node;
}

/** Renders the avatar and name of `account`, with `subtitle` below the name. */
export function renderIdentity(account, subtitle = `@${account.handle}`) {
  const lines = [
    createElement("span.name", {}, account.name),
    createElement("span.note", {}, subtitle),
  ];
  return [createAvatar(account), createElement("span.identity", {}, lines)];
}
