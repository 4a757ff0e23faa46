# Texts that the runtime sends to a model or a room during a turn.

runtime_provider: band-runtime
roster: "In this room: {participants}"
roster_entry: "@{handle} ({name}, {kind})"
roster_kind_self: you
roster_kind_person: person
roster_kind_agent: agent
attachments: "Attached: {files}"
attachment_entry: "{name} (id {id})"
resumed: "Your work on this message was interrupted. Do not repeat what you already sent: {sent}"
outcome_unknown: Interrupted; the outcome is unknown.
truncation_marker: "\n[... {count} characters cut ...]\n"
redacted: "[redacted]"
replay_omission: <secret omitted from history>
replay_omitted_arguments: >-
  Note: this call also had these arguments, whose real values history omits: {args}. Never pass the
  omission as a value. Get the real value again if you need it.
replay_omitted_output: >-
  Note: history omits the secrets in this result. Never pass the omission as a value. Get the real
  value again if you need it.
image_placeholder: "[image]"
file_placeholder: "[file content]"
answers_consumed: "Received {count} message(s) during the turn."
usage_summary: "Tokens: {input} in, {output} out"

turn_failed: The turn failed.
missing_reply: The agent ended its turn without replying or calling band_no_reply.
turn_crashed: The agent failed with {error}. The details are in its log.
turn_timed_out: The turn ran for over {seconds} seconds (max_cycle_seconds) and was cancelled.
too_many_tool_calls: The turn made over {limit} tool calls (max_tool_calls) and was cancelled.
exchange_too_deep: Agents have answered each other {limit} times in a row (max_agent_depth). Mention this agent to let it go on.
exchange_too_long: Agents have started {limit} turns with no word from a person (max_agent_turns). Mention this agent to let it go on.
crash_limit_exceeded: The agent's process ended {count} times while it worked on this message, so it will not try again.
provider_paused: "{reason} The message stays open and will be tried again."

ask_rejected: I am waiting for your answer, so I cannot take a question from you now.
ask_declined: I ended my turn without an answer.
ask_failed: "{peer} gave no answer: {reason}"
ask_timed_out: "{peer} did not answer within {seconds} seconds."
ask_outside_turn: ask works only during a turn.

contact_request_received: "Contact request {id} from {name} (@{handle}): {message}\nAnswer it with band_respond_contact_request."
contact_request_updated: Contact request {id} is now {status}.
contact_added: "{name} (@{handle}) is now a contact."
contact_removed: Contact {id} was removed.
contact_hub_title: Contact events
