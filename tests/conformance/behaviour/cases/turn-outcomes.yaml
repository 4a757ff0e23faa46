every case:
  agent: {emit: []}

a turn without a reply or an action is reported as failed, and not retried:
  steps: [end]
  messages: []
  events:
    - error: &missing The agent ended its turn without replying or calling band_no_reply.
      metadata: {failure: {provider: band-runtime, code: null, message: *missing, detail: null}}
  delivery: [failed]
  attempts: [[*missing]]

read-only calls do not complete a turn:
  agent: {capabilities: [contacts, memory, files, tasks]}
  steps:
    - band_send_event: {content: Hmm, message_type: thought}
    - band_lookup_peers
    - band_get_participants
    - band_list_contacts
    - band_list_contact_requests
    - band_list_memories
    - band_list_room_files
    - band_list_tasks
    - band_get_board
  events: [thought, error: *missing]
  delivery: [failed]

a call with the act effect completes a turn:
  steps: [band_create_chatroom]
  messages: []
  events: []
  delivery: [processed]

a failed call does not complete a turn:
  steps:
    - {band_send_message: {content: Hi, mentions: [nobody]}, fails: "..."}
    - {band_add_participant: {name: nobody}, fails: "..."}
  delivery: [failed]

a later failed call does not undo completion:
  steps:
    - band_send_message: {content: Hi, mentions: [you]}
    - {band_add_participant: {name: nobody}, fails: "..."}
  events: []
  delivery: [processed]

a custom tool's effect defaults to observe:
  agent: {custom_tools: [name: search, {name: deploy, effect: act}]}
  steps:
    - {call: search, with: {query: x}}
    - end
    - say: Go on
    - {call: deploy, with: {query: x}}
  delivery: [failed, processed]

each turn's outcome is evaluated independently:
  steps:
    - end: Hi
    - say: Again
    - end
  delivery: [processed, failed]

disabling the report does not change the outcome:
  agent: {session: {report_turn_failures_to_room: false}}
  steps: [end]
  events: []
  delivery: [failed]

an exception is reported by its type only, and does not block the room:
  steps:
    - throw: the password is hunter2
    - say: Again
    - end: Better now.
  events: [error: &crashed The agent failed with RuntimeError. The details are in its log.]
  messages: ["to You: Better now."]
  attempts: [[*crashed], [success]]

a turn error is reported with its secrets redacted:
  steps:
    - {throw: The model refused <key>, kind: turn}
  events: [error: "The model refused [redacted]"]
  attempts: [["The model refused [redacted]"]]

a failed message is not retried after a restart:
  steps:
    - throw: Oops
    - until: {delivery: [failed]}
    - stop
    - start
    - say: Again
    - turn: {message: {text: Again}}
    - end: Hi
  delivery: [failed, processed]

a sending agent is notified of the failure:
  room: [Helper]
  steps:
    - {say: Do it, by: Helper}
    - {throw: Out of paper, kind: turn}
  messages: ["to Helper: [notice] Out of paper"]
  events: [error: Out of paper]

a provider's outage leaves the message open, with one event:
  steps:
    - {throw: The model is down., kind: outage}
    - turn: {prompt: "[System]: In this room: @you (You, person), @you/bot (Bot, you)\n[You]: Hello"}
    - end: Back again.
  events: [error: The model is down. The message stays open and will be tried again.]
  messages: ["to You: Back again."]
  attempts: [[success]]

a turn has a step limit:
  agent: {session: {max_tool_calls: 2}}
  steps:
    - band_get_participants
    - band_get_participants
    - band_get_participants:
      raises: &too_many The turn made over 2 tool calls (max_tool_calls) and was cancelled.
    - cancelled
  events: [error: *too_many]
  delivery: [failed]

a turn has a time limit:
  agent: {session: {max_cycle_seconds: 0.75}}
  steps: [turn, cancelled]
  events:
    - error: The turn ran for over 0.75 seconds (max_cycle_seconds) and was cancelled.
      metadata: {failure: {code: timeout}}
  delivery: [failed]

a loop between agents is stopped, with one event, until a user sends a message:
  room: [Helper]
  agent: {session: {max_agent_depth: 2}}
  steps:
    - &thanks {say: Thanks, by: Helper}
    - end: You too
    - until: {delivery: [processed]}
    - *thanks
    - end: You too
    - until: {delivery: [processed, processed]}
    - *thanks
    - *thanks
    - say: Carry on
    - band_no_reply
    - end
    - until: {delivery: [processed, processed, failed, failed, processed]}
    - *thanks
    - band_no_reply
  messages: ["to Helper: You too", "to Helper: You too"]
  events: [error: Agents have answered each other 2 times in a row (max_agent_depth)...]
  delivery: [processed, processed, failed, failed, processed, processed]

a backlog of jobs from an agent is not a loop, but has a separate limit:
  room: [Helper]
  agent: {session: {max_agent_depth: 1, max_agent_turns: 3}}
  steps:
    - {say: "Job {n}", by: Helper, times: 4}
    - start
    - end: Done 1
    - end: Done 2
    - end: Done 3
  events: [error: Agents have started 3 turns with no word from a person (max_agent_turns)...]
  delivery: [processed, processed, processed, failed]

a failure that the adapter posts completes the turn:
  steps:
    - admit: {provider: acme, message: Refused <key>, code: quota}
  events:
    - error: Refused [redacted]
      metadata: {failure: {provider: acme, code: quota, message: "Refused [redacted]", detail: null}}
  delivery: [processed]

a failure that the adapter has posted is not reported again:
  steps:
    - admit: {provider: acme, message: Refused, code: quota}
    - throw: Oops
  events: [error: Refused]
  delivery: [failed]

a retried message does not repeat its sends:
  agent: {session: {max_message_retries: 2}}
  steps:
    - band_send_message: {content: One moment, mentions: [you]}
    - throw: Oops
    - band_send_message: {content: One moment, mentions: [you]}
    - band_send_message: {content: Done, mentions: [you]}
  messages: ["to You: One moment", "to You: Done"]
  events: []
  delivery: [processed]
