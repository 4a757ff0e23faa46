by default everything is reported, in order:
  steps: &busy
    - {use: think, with: [Let me look]}
    - band_create_chatroom: {task_id: null}
    - {use: report_progress, with: [Halfway, {step: 1}]}
    - spend: {input_tokens: 10, output_tokens: 2, cache_read_tokens: 5}
    - spend: {input_tokens: 20, output_tokens: 3, cache_write_tokens: 1}
    - end: Done.
  events:
    - &thought {thought: Let me look, metadata: null}
    - &call {tool_call: {name: band_create_chatroom, args: {task_id: null}, tool_call_id: c1}}
    - &result {tool_result: {name: band_create_chatroom, output: <id>, tool_call_id: c1, is_error: false}}
    - &progress {task: Halfway, metadata: {step: 1}}
    - &usage
      task: "Tokens: 30 in, 5 out"
      metadata:
        band_usage: {input_tokens: 30, output_tokens: 5, cache_read_tokens: 5, cache_write_tokens: 1}
  messages: ["to You: Done."]

tool calls alone: {agent: {emit: [tool_calls]}, steps: *busy, events: [*call, *result]}
thoughts alone: {agent: {emit: [thoughts]}, steps: *busy, events: [*thought]}
task events alone: {agent: {emit: [task_events]}, steps: *busy, events: [*progress]}
usage alone: {agent: {emit: [usage]}, steps: *busy, events: [*usage]}
nothing at all: {agent: {emit: []}, steps: *busy, events: [], messages: ["to You: Done."]}

an unknown kind is rejected:
  steps:
    - start: {emit: [gossip]}
      raises: "...does not support emit kind(s): gossip; supported: ..."

a failure is reported regardless of emit:
  agent: {emit: []}
  steps: [end]
  events: [error]

a rejected call is reported as an error result:
  steps:
    - {call: band_fly, with: {to: moon}, fails: "..."}
    - end: I cannot.
  events:
    - tool_call: {name: band_fly, args: {to: moon}}
    - tool_result: {name: band_fly, output: "Unknown tool: band_fly", is_error: true}

zero usage and a blank thought post no event:
  steps:
    - {use: think, with: [" "]}
    - spend: {input_tokens: 0}
    - end: Done.
  events: []

usage is reported for a turn that fails:
  steps:
    - spend: {input_tokens: 7}
    - throw: Oops
  events: [task: "Tokens: 7 in, 0 out", error]

secrets are redacted from events:
  agent: {custom_tools: [name: search]}
  steps:
    - {use: think, with: [I hold <key>]}
    - {call: search, with: {query: "postgres://ana:hunter2@db/main"}}
    - end: Done.
  events:
    - thought: I hold [redacted]
    - tool_call: {args: {query: "postgres://...[redacted]@db/main"}}
    - tool_result: {output: {query: "postgres://...[redacted]@db/main"}}

a slow event keeps its order, and is persisted before the acknowledgement:
  steps:
    - {fault: POST */events, delay: 0.1}
    - {use: think, with: [First]}
    - {use: think, with: [Second]}
    - end: Done.
  events: [thought: First, thought: Second]

a rejected event does not fail the turn:
  steps:
    - {fault: POST */events, status: 422}
    - {use: think, with: [First]}
    - {use: think, with: [Second]}
    - end: Done.
  events: [thought: Second]
  delivery: [processed]
