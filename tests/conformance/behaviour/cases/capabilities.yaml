with no capabilities, only the chat tools are offered and callable:
  steps:
    - say: Hello
    - turn:
        tools: &chat
          - band_send_message
          - band_send_event
          - band_no_reply
          - band_add_participant
          - band_remove_participant
          - band_lookup_peers
          - band_get_participants
          - band_create_chatroom
    - {band_list_contacts: {}, fails: "Unknown tool: band_list_contacts", requests: []}
    - {band_list_memories: {}, fails: "Unknown tool: band_list_memories", requests: []}
    - {band_list_room_files: {}, fails: "Unknown tool: band_list_room_files", requests: []}
    - {band_list_tasks: {}, fails: "Unknown tool: band_list_tasks", requests: []}

contacts adds five tools:
  agent: {capabilities: [contacts]}
  steps:
    - say: Hello
    - turn:
        tools: !join
          - *chat
          - &contacts
            - band_list_contacts
            - band_add_contact
            - band_remove_contact
            - band_list_contact_requests
            - band_respond_contact_request

memory adds five tools:
  agent: {capabilities: [memory]}
  steps:
    - say: Hello
    - turn:
        tools: !join
          - *chat
          - &memory
            - band_list_memories
            - band_store_memory
            - band_get_memory
            - band_supersede_memory
            - band_archive_memory

files adds three tools:
  agent: {capabilities: [files]}
  steps:
    - say: Hello
    - turn:
        tools: !join [*chat, &files [band_list_room_files, band_read_room_file, band_send_room_file]]

tasks adds seven tools:
  agent: {capabilities: [tasks]}
  steps:
    - say: Hello
    - turn:
        tools: !join
          - *chat
          - &tasks
            - band_list_tasks
            - band_create_task
            - band_get_task
            - band_update_task
            - band_get_task_history
            - band_get_board
            - band_set_board

all capabilities together provide 28 tools:
  agent: {capabilities: &all [contacts, memory, files, tasks]}
  steps:
    - say: Hello
    - turn: {tools: !join [*chat, *contacts, *memory, *files, *tasks]}
  warnings: []

by default, a Python adapter offers chat, and a TypeScript adapter also contacts:
  agent: {capabilities: null}
  steps:
    - say: Hello
    - turn: {tools: !by {python: *chat, typescript: !join [*chat, *contacts]}}

peers can be disabled by the link or by a filter:
  agent:
    exclude_tools: !by {python: [band_lookup_peers], typescript: []}
    link: {peers: false}
  steps:
    - {band_lookup_peers: {}, fails: "Unknown tool: band_lookup_peers", requests: []}

by default, an accessor returns chat and contact tools, all callable:
  agent: {adapter: handler, capabilities: null}
  steps:
    - {use: tools.get_anthropic_tool_schemas, only: name, gives: !join [*chat, *contacts]}
    - {use: tools.execute_tool_call, with: [band_list_contacts, {}], gives: {data: []}}

an accessor returns the memory tools on request, and they are callable:
  agent: {adapter: handler, capabilities: null}
  steps:
    - use: tools.get_anthropic_tool_schemas
      options: !by {python: {capabilities: [contacts, memory]}, typescript: {includeMemory: true}}
      only: name
      gives: !join [*chat, *contacts, *memory]
    - {use: tools.execute_tool_call, with: [band_list_memories, {}], gives: {data: []}}

by default, a handler can call peers, contacts and memory, and in Python also tasks:
  agent: {adapter: handler, capabilities: null}
  steps:
    - {use: tools.lookup_peers, gives: {data: [name: Helper, name: Critic]}}
    - {use: tools.list_contacts, gives: {data: []}}
    - {use: tools.list_memories, gives: {data: []}}
    - use: !by {python: tools.get_board, typescript: tools.capabilities}
      gives: !by
        python: {goal_title: null}
        typescript: {peers: true, contacts: true, memory: true, tasks: false, files: false}
      requests: !by {python: [GET /chats/<room>/board], typescript: []}

tasks are dropped where the platform has no board, and only Python warns:
  platform: {ff_room_tasks: false}
  agent: {capabilities: [files, tasks]}
  steps:
    - say: Hello
    - turn: {tools: !join [*chat, *files], instructions: "...Read one with band_read_room_file."}
    - {band_get_board: {}, fails: "Unknown tool: band_get_board", requests: []}
    - band_no_reply
  warnings: !by {python: [...tasks...], typescript: []}

files are dropped where the platform has no file transfer, and only Python warns:
  platform: {ff_file_transfer: false}
  agent: {capabilities: [files, tasks]}
  steps:
    - say: Hello
    - turn: {tools: !join [*chat, *tasks]}
    - {band_list_room_files: {}, fails: "Unknown tool: band_list_room_files", requests: []}
    - band_no_reply
  warnings: !by {python: [...files...], typescript: []}

a disabled flag logs no warning if its capability was not requested:
  platform: {ff_file_transfer: false, ff_room_tasks: false}
  steps: [band_no_reply]
  warnings: []

a filter selects categories:
  agent: {capabilities: *all, include_categories: [memory, tasks]}
  steps:
    - say: Hello
    - turn: {tools: !join [*memory, *tasks]}
    - {band_no_reply: {}, fails: "Unknown tool: band_no_reply"}

a filter selects names, in schema order:
  agent: {include_tools: [band_no_reply, band_send_message]}
  steps:
    - say: Hello
    - turn: {tools: [band_send_message, band_no_reply]}
    - {band_create_chatroom: {}, fails: "Unknown tool: band_create_chatroom", requests: []}

an excluded tool is neither offered nor callable, and final text is still sent:
  agent: {include_tools: [band_no_reply, band_send_message], exclude_tools: [band_send_message]}
  steps:
    - say: Hello
    - turn: {tools: [band_no_reply]}
    - band_send_message: {content: Hi, mentions: [you]}
      fails: "Unknown tool: band_send_message"
    - end: Hello to you.
  messages: ["to You: Hello to you."]

a name filter cannot restore a tool that the category filter excluded:
  agent: {capabilities: [memory], include_categories: [chat], include_tools: [band_store_memory]}
  steps:
    - say: Hello
    - turn: {tools: []}

a filter cannot enable a capability:
  agent: {include_categories: [chat, memory], include_tools: [band_no_reply, band_store_memory]}
  steps:
    - say: Hello
    - turn: {tools: [band_no_reply]}

an empty filter selects no platform tool, and does not affect custom tools:
  agent: {include_tools: [], custom_tools: [name: search]}
  steps:
    - say: Hello
    - turn: {tools: [search]}

a misspelt name is ignored, and logged with the closest valid name:
  agent: {exclude_tools: [band_send_mesage]}
  steps:
    - say: Hello
    - turn: {tools: *chat}
    - band_no_reply
  warnings: ["...contains unknown names: band_send_mesage (did you mean band_send_message?)"]
