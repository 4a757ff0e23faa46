# Keyed by tool: the input arguments (`given`), and the result that both SDKs must return.
#   value     the normalised arguments; if absent and there is no error, the same as given
#   error     the text after "Invalid arguments for <tool>: "

band_send_message:
  - given: {content: Hello, mentions: ["@ana"]}
  - given: {content: "😀", mentions: [ana, bo]}
  - given: {content: '["stays text"]', mentions: '["ana"]', unknown: 1}
    value: {content: '["stays text"]', mentions: [ana]}
  - given: '{"content": "Hi", "mentions": ["ana"]}'
    value: {content: Hi, mentions: [ana]}
  - given: {content: " \u200b\u0301\n", mentions: []}
    error: >-
      content: must be text with a visible character (at most 524288 bytes),
      mentions: must be a list of 1 or more strings
  - given: {content: Hi, mentions: ana}
    error: "mentions: must be a list of 1 or more strings"
  - given: {content: null}
    error: "content: is required, mentions: is required"
band_send_event:
  - given: {content: Thinking, message_type: tool_result}
  - given: {content: x, message_type: task, metadata: {__proto__: 1, constructor: 2, kept: null}}
  - given: {content: x, message_type: error, metadata: '{"a": [1.5]}'}
    value: {content: x, message_type: error, metadata: {a: [1.5]}}
  - given: {content: x, message_type: text, metadata: '{"a": NaN}'}
    error: >-
      message_type: must be thought or error or task or tool_call or tool_result,
      metadata: must be an object (at most 65536 bytes)
band_no_reply:
  - given: {reason: Not for me}
  - {given: "", value: {}}
  - {given: null, value: {}}
  - {given: {reason: null}, value: {}}
  - {given: {reason: 1}, error: "reason: must be text"}
band_add_participant:
  - given: {name: Ana, role: admin}
  - {given: {identifier: Ana, name: null}, value: {name: Ana, role: member}}
  - {given: {identifier: Bo, name: Ana, role: null}, value: {name: Ana, role: member}}
  - {given: {name: Ana, role: Admin}, error: "role: must be owner or admin or member"}
band_remove_participant:
  - {given: {identifier: Ana}, value: {name: Ana}}
  - {given: {identifier: ""}, error: "name: must be text that is not empty"}
band_lookup_peers:
  - {given: {}, value: {page: 1, page_size: 50}}
  - {given: {page: 2.0, page_size: 100}, value: {page: 2, page_size: 100}}
  - {given: {page_size: "2"}, error: "page_size: must be a whole number from 1 up to 100"}
  - {given: {page_size: true}, error: "page_size: must be a whole number from 1 up to 100"}
band_get_participants:
  - {given: {room: x}, value: {}}
  - {given: [], error: "arguments: must be a JSON object"}
  - {given: "{", error: "arguments: must be a JSON object"}
band_create_chatroom:
  - given: {task_id: t-1}
  - {given: {task_id: 1}, error: "task_id: must be text"}
band_list_contacts:
  - {given: {page: 3}, value: {page: 3, page_size: 50}}
  - {given: {page: 0}, error: "page: must be a whole number from 1 up to 100000"}
band_add_contact:
  - given: {handle: ana/bot, message: Hello}
  - {given: {message: Hello}, error: "handle: is required"}
band_remove_contact:
  - {given: {handle: ana, contact_id: null}, value: {handle: ana}}
  - {given: {}, error: "handle or contact_id: exactly one is required"}
  - {given: {handle: ana, contact_id: c}, error: "handle or contact_id: exactly one is required"}
band_list_contact_requests:
  - {given: {}, value: {page: 1, page_size: 50, sent_status: pending}}
  - {given: {page_size: 101}, error: "page_size: must be a whole number from 1 up to 100"}
band_respond_contact_request:
  - given: {action: approve, request_id: r}
  - {given: {action: cancel}, error: "handle or request_id: exactly one is required"}
band_list_memories:
  - given: {scope: all, system: sensory, type: semantic, page_size: 50}
  - {given: {page_size: 51}, error: "page_size: must be a whole number from 1 up to 50"}
band_store_memory:
  - given: &memory {content: c, system: long_term, type: semantic, segment: user, thought: t}
  - given: {<<: *memory, scope: subject, subject_id: u, metadata: {tags: [a]}}
  - given: {<<: *memory, scope: subject}
    error: "subject_id: is required when scope is subject"
  - given: {<<: *memory, system: sensory}
    error: "type: must be iconic or echoic or haptic when system is sensory"
  - given: {<<: *memory, type: iconic}
    error: "type: must be episodic or semantic or procedural when system is working or long_term"
band_get_memory:
  - given: {memory_id: a_B-1}
  - given: {memory_id: "a\n"}
    error: &bad_id "memory_id: must be an id made of letters, digits, - and _"
band_supersede_memory:
  - given: {memory_id: m}
  - {given: {memory_id: a/b}, error: *bad_id}
band_archive_memory:
  - given: {memory_id: m}
  - {given: {memory_id: é}, error: *bad_id}
band_list_room_files:
  - given: {cursor: abc}
  - {given: {cursor: 2}, error: "cursor: must be text"}
band_read_room_file:
  - given: {file_id: f-1}
  - {given: {file_id: ".."}, error: "file_id: must be an id made of letters, digits, - and _"}
band_send_room_file:
  - given: {content: "", filename: my notes.txt, mentions: [ana]}
    value: {content: "", filename: my notes.txt, caption: "", mentions: [ana]}
  - given: {content: x, filename: "a.txt\n", mentions: [ana]}
    error: "filename: must be a name in printable ASCII"
band_list_tasks:
  - given: {state: superseded, limit: 100}
  - {given: {limit: 1.5}, error: "limit: must be a whole number from 1 up to 100"}
band_create_task:
  - given: {subject: Review, supersedes_id: "#2"}
  - {given: {detail: d}, error: "subject: is required"}
band_get_task:
  - given: {id: "#3", include: history}
  - {given: {id: "##3"}, error: 'id: must be a task id or number as text, such as "#3"'}
band_update_task:
  - given: {id: "3", status: in_review}
  - given: {id: "3", comment: null}
    error: "status or active_form or comment or subject or detail or state: at least one is required"
band_get_task_history:
  - given: {id: "3", limit: 1}
  - {given: {}, error: "id: is required"}
band_get_board:
  - given: {}
  - {given: {include: all}, error: "include: must be history"}
band_set_board:
  - given: {goal_title: Ship, goal_summary: Soon}
  - {given: {}, error: "goal_title or goal_summary: at least one is required"}
