by default they are ignored:
  agent: {adapter: handler}
  steps:
    - start:
      requests: []
    - &asked
      request: POST /contacts/add
      by: Scout
      body: {handle: you/bot, message: Shall we?}
      as: request
    - &approved
      request: POST /contacts/requests/respond
      by: Bot
      body: {action: approve, handle: ana/scout}
    - say: Hello
    - turn: {message: {text: Hello}, contacts: null}

a callback receives each event in order, with the contact tools:
  agent: {capabilities: null, contacts: {strategy: callback}}
  steps:
    - *asked
    - turn:
        event: contact_request_received
        payload: {id: <request>, from_handle: ana/scout, from_name: Scout, message: Shall we?}
    - use: tools.respond_contact_request
      options: !by
        python: {action: approve, request_id: <request>}
        typescript: {action: approve, target: requestId, requestId: <request>}
      requests: [POST /contacts/requests/respond: {action: approve, request_id: <request>}]
    - end
    - turn: {event: contact_request_updated, payload: {id: <request>, status: approved}}
    - end
    - turn: {event: contact_added, payload: {handle: ana/scout}}
    - end
    - &removed {request: POST /contacts/remove, by: Scout, body: {handle: you/bot}}
    - turn: {event: contact_removed}

a callback that throws does not stop the next:
  agent: {contacts: {strategy: callback}}
  steps:
    - *asked
    - turn: {event: contact_request_received}
    - throw: Oops
    - {request: POST /contacts/add, by: Helper, body: {handle: you/bot}}
    - turn: {payload: {from_name: Helper}}

a request pushed twice is handled once:
  agent: {contacts: {strategy: callback}}
  steps:
    - {push: contact_request_received, copies: 2}
    - *asked
    - turn: {payload: {from_name: Scout}}
    - end
    - {request: POST /contacts/add, by: Helper, body: {handle: you/bot}}
    - turn: {payload: {from_name: Helper}}

a request received while the agent was offline is handled at startup:
  agent: {contacts: {strategy: callback}}
  steps:
    - *asked
    - start
    - turn: {event: contact_request_received, payload: {id: <request>}}

the hub room is created at startup:
  steps:
    - start: {contacts: {strategy: hub_room, hub_task_id: <Ana>}}
      requests: [POST /chats: {chat: {title: Contact events, task_id: <Ana>}}]

the hub's task id must be a UUID:
  steps:
    - start: {contacts: {strategy: hub_room, hub_task_id: seven}}
      raises: ...UUID...
      requests: []

the hub always has the contact tools, and other rooms do not:
  agent: {include_tools: [band_no_reply], emit: [], contacts: {strategy: hub_room}}
  steps:
    - *asked
    - turn:
        message:
          sender_type: System
          sender_id: contact-events
          text: "Contact request <request> from Scout (@ana/scout): \"Shall we?\"\nAnswer it with band_respond_contact_request."
        tools:
          - band_no_reply
          - band_list_contacts
          - band_add_contact
          - band_remove_contact
          - band_list_contact_requests
          - band_respond_contact_request
    - band_respond_contact_request: {action: approve, request_id: <request>}
      gives: {status: approved}
    - end
    - turn: {message: {text: Contact request <request> is now approved.}}
    - end
    - turn: {message: {text: Scout (@ana/scout) is now a contact.}}
    - end
    - say: Hello
    - turn: {tools: [band_no_reply]}

a hub turn without a reply does not fail:
  agent: {contacts: {strategy: hub_room}}
  steps:
    - *asked
    - turn: {message: {sender_type: System}}
  elsewhere: []

final text in the hub becomes a thought:
  agent: {contacts: {strategy: hub_room}}
  steps:
    - *asked
    - turn: {message: {sender_type: System}}
    - end: I will leave it to my owner.
  elsewhere: [thought: I will leave it to my owner.]

changes can be broadcast to a room's next turn, once:
  agent:
    adapter: handler
    contacts: {broadcast_changes: true}
    session: {enable_context_hydration: false}
  steps:
    - *asked
    - *approved
    - *removed
    - say: Hello
    - turn: {contacts: "Scout (@ana/scout) is now a contact.\nContact <id> was removed."}
    - end
    - say: Again
    - turn: {contacts: null}

a model reads a broadcast change as a system line:
  agent: {contacts: {broadcast_changes: true}}
  steps:
    - *asked
    - *approved
    - say: Hello
    - turn: {prompt: "...\n[System]: Scout (@ana/scout) is now a contact.\n[You]: Hello"}
