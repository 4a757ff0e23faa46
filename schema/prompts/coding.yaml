# Texts for a coding agent and its room about sessions, approvals and questions.

backend_history: |-
  Earlier in this room. All of it has been handled, so act only on what comes after it.
  <history>
  {history}
  </history>
backend_session_saved: "{name} session {id}"
backend_not_found: "{name} could not be started: {program} was not found or cannot be run. Install it, or configure its path."
backend_start_failed: "{name} could not be started. The details are in the agent's log."
backend_start_timed_out: "{name} did not start within {seconds} seconds ({setting})."
backend_outdated: "{name} {version} is older than {minimum}, the oldest version whose tools were tested. Upgrade it: `{command}`"
backend_outside_content: (Not shown, because the path is outside the workspace.)
backend_crashed: "{name} stopped in the middle of the turn. The next message starts it again."
backend_failed: "{name} failed: {reason}"
backend_timed_out: The turn ran for over {seconds} seconds ({setting}) and was cancelled.
backend_stopped_after_rejection: "I stopped there, because a request was not approved: {reason}"
backend_status: "{name} is {state}. Approvals: {mode}, {pending} waiting."
backend_working: working on a message
backend_ready: running and idle
backend_stopped: stopped until the next message

shell_description: Runs a bash command in the workspace, once an approver allows it. Nothing that it starts outlives it. Use it in place of any other shell tool.
shell_timeout_argument: Seconds until the command is killed.
# The status comes first, because an agent may cut the end off a long result.
shell_exited: "[exit code {code}]\n{output}"
shell_timed_out: "[killed after timeout_seconds={seconds}]\n{output}"
shell_truncated: "{head}\n[{count} bytes omitted]\n{tail}"

approval_request: |-
  Approval {id}: may I use {tool}?
  {detail}
  Answer `/approve {id}` or `/decline {id}` within {seconds} seconds, in a message that mentions me.
approval_options: "To choose how, add one of these to `/approve {id}`: {options}"
approval_outside_links: links out of the workspace
approval_approved: "{id} was approved by {name}."
approval_approved_for_session: "{id} was approved by {name}, and the same request will not be asked again in this session."
approval_declined: "{id} was declined by {name}."
approval_timed_out: "{id} got no answer within {seconds} seconds, so it is declined."
approval_timed_out_accepted: "{id} got no answer within {seconds} seconds, so it is approved, as I am configured to do."
approval_evicted: "{id} is declined, because over {limit} requests are waiting."
approval_no_approver: "I may not use {tool}: nobody who can approve it is in this room. Add my owner or another of my approvers, and ask again."
approval_undeliverable: "I may not use {tool}: the request could not be shown in full in this room."
approval_auto_accepted: "{tool} was approved automatically."
approval_auto_declined: "{tool} was declined automatically."
approval_repeated: The same request was already approved for this session.
approval_cancelled: The turn ended before there was an answer.
approval_not_allowed: Only my owner or my configured approvers can do that.
approval_none_pending: Nothing is waiting for an answer.
approval_pending: "Waiting for an answer: {requests}"
approval_pending_entry: "{id} ({tool})"
approval_id_required: "Give the id of one request, and nothing more. Waiting: {requests}"
approval_too_early: That message was posted before {id}, so it does not count. Send it again if it is your answer.

question_tool: a question
question_request: |-
  Question {id}:
  {questions}
  Answer within {seconds} seconds in a message that mentions me, with one line for each question, or send `/decline {id}`.
question_multiple: (any number of these, with commas between them)
question_invalid_answer: That does not answer {id}. Give one line for each question, with the number or the name of a choice.
question_unanswered: Nobody answered. Go on without an answer, or say what you need.

acp_authentication_required: "{name} needs a login. Log in with its own command, or set {setting} to one of: {methods}."
acp_not_confined: "The command started {name}, but its tools could not be restricted. Start it directly, with the command `{executable}`, not through a wrapper or a container."
acp_mode_fixed: "{name} must stay in the session mode `{mode}`, which restricts its tools. Do not set the option `mode`."
acp_no_methods: (it offers none)
acp_option_not_offered: "{name} does not offer {value} for {option}. It offers: {offered}."
acp_prompt_failed: "{name} failed with error {code}. The details are in the agent's log."
acp_logged_out: "{name} is not logged in. Log in with its own command."
acp_stopped_early: "{name} stopped without an answer ({reason})."
acp_plan_entry: "- [{mark}] {content}"
acp_plan_tool: a plan
acp_resolved: Decided by the agent's permission resolver.
