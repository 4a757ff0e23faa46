// The message composer, with mention autocompletion.

import { api } from "../lib/api.js";
import { createAsyncHandler, createElement, renderIdentity, setChildren } from "../lib/dom.js";
import { createIcon } from "../lib/icons.js";
import { findCompletions, findMentionedMembers, formatMention } from "./mentions.js";

const MAX_SUGGESTIONS = 8;

export class Composer {
  #suggestionList = createElement("ul.suggestions", {
    id: "suggestions",
    role: "listbox",
    "aria-label": "Mention",
  });
  #recipientsElement = createElement("span.recipients.name");
  #errorMessage = createElement("p.problem", { role: "alert" });
  #textarea = createElement("textarea", {
    rows: 1,
    placeholder: "Write a message. Type @ to mention someone",
    "aria-label": "Message",
    "aria-autocomplete": "list",
    "aria-controls": "suggestions",
    oninput: () => this.#onInput(),
    onkeydown: (event) => this.#onKeyDown(event),
    onblur: () => this.#renderSuggestions([]),
  });
  #suggestedMembers = [];
  #selectedIndex = 0;
  #room;

  constructor(room, onSent) {
    this.#room = room;
    this.#textarea.value = room.app.drafts.get(room.id) ?? "";
    const onsubmit = createAsyncHandler(
      () => this.#sendMessage(onSent),
      (error) => setChildren(this.#errorMessage, error.message),
    );
    const sendButton = createElement(
      "button.primary.send",
      { "aria-label": "Send", title: "Send (Enter)" },
      createIcon("send"),
    );
    const container = createElement(
      "div.box",
      {},
      this.#suggestionList,
      this.#textarea,
      createElement("footer", {}, this.#recipientsElement, sendButton),
    );
    this.element = createElement("form.composer", { onsubmit }, this.#errorMessage, container);
  }

  focus() {
    this.#textarea.focus();
  }

  renderRecipients() {
    const recipientNames = this.#getRecipients().map(({ name, online }) =>
      online ? name : `${name} (offline)`,
    );
    setChildren(
      this.#recipientsElement,
      recipientNames.length > 0 && ["To ", createElement("strong", {}, recipientNames.join(", "))],
    );
  }

  /** Returns the mentioned participants. A sole other participant is the implicit recipient. */
  #getRecipients() {
    const { otherMembers } = this.#room.roster;
    return otherMembers.length === 1
      ? otherMembers
      : findMentionedMembers(this.#textarea.value, otherMembers);
  }

  async #sendMessage(onSent) {
    const content = this.#textarea.value;
    if (!content.trim()) return;
    if (!this.#room.roster.otherMembers.length)
      throw new Error("The room has no other participants. Add one first.");
    const mentions = this.#getRecipients().map(({ id }) => ({ id }));
    if (!mentions.length)
      throw new Error("The message has no recipient. Type @ to mention a participant.");
    await api.post(`${this.#room.path}/messages`, { message: { content, mentions } });
    // Preserve any text that the user typed while the request was in flight.
    this.#textarea.value = this.#textarea.value.replace(content, "");
    this.#onInput();
    await onSent();
  }

  #onInput() {
    this.#room.app.drafts.set(this.#room.id, this.#textarea.value);
    setChildren(this.#errorMessage);
    this.renderRecipients();
    this.#renderSuggestions(this.#getCompletions().matches.slice(0, MAX_SUGGESTIONS));
  }

  #getCompletions() {
    const { value, selectionStart } = this.#textarea;
    return findCompletions(value.slice(0, selectionStart), this.#room.roster.otherMembers);
  }

  #onKeyDown(event) {
    if (event.isComposing || event.shiftKey) return;
    const matchCount = this.#suggestedMembers.length;
    const acceptSelection = () =>
      this.#acceptSuggestion(this.#suggestedMembers[this.#selectedIndex]);
    const moveSelection = (indexOffset) =>
      this.#renderSuggestions(
        this.#suggestedMembers,
        (this.#selectedIndex + indexOffset + matchCount) % matchCount,
      );
    const suggestionActions = {
      ArrowDown: () => moveSelection(1),
      ArrowUp: () => moveSelection(-1),
      Enter: acceptSelection,
      Tab: acceptSelection,
      Escape: () => this.#renderSuggestions([]),
    };
    const actionByKey = matchCount
      ? suggestionActions
      : { Enter: () => this.element.requestSubmit() };
    if (actionByKey[event.key]) {
      event.preventDefault();
      actionByKey[event.key]();
    }
  }

  #renderSuggestions(suggestedMembers, selectedIndex = 0) {
    this.#suggestedMembers = suggestedMembers;
    this.#selectedIndex = selectedIndex;
    const options = suggestedMembers.map((member, index) => {
      const attributes = {
        id: `suggestion-${index}`,
        role: "option",
        "aria-selected": String(index === selectedIndex),
        // `click` would fire after the textarea's `blur`, which closes this list.
        onmousedown: (event) => {
          event.preventDefault();
          this.#acceptSuggestion(member);
        },
      };
      return createElement("li.item", attributes, renderIdentity(member));
    });
    setChildren(this.#suggestionList, options);
    this.#textarea.setAttribute("aria-activedescendant", options[selectedIndex]?.id ?? "");
  }

  #acceptSuggestion(member) {
    const { start, matches } = this.#getCompletions();
    // The caret may have left the `@` token since the list opened.
    if (matches.length) {
      const text = `${formatMention(member, this.#room.roster.otherMembers)} `;
      this.#textarea.setRangeText(text, start, this.#textarea.selectionStart, "end");
    }
    this.#onInput();
  }
}
