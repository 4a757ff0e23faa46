every case:
  agent: {capabilities: [contacts]}

a request is sent, listed and cancelled:
  steps:
    - band_add_contact: {handle: "@ana/scout", message: Shall we?}
      as: request
      gives: {id: <request>, status: pending}
      requests: [POST /contacts/add: {handle: ana/scout, message: Shall we?}]
    - band_list_contact_requests:
      gives:
        data: {received: [], sent: [{id: <request>, to_handle: ana/scout, message: Shall we?}]}
        metadata: {page: 1, page_size: 50, sent: {total: 1, total_pages: 1}}
      requests: ["GET /contacts/requests?page=1&page_size=50&sent_status=pending"]
    - band_respond_contact_request: {action: cancel, request_id: <request>}
      gives: {id: <request>, status: cancelled}
      requests: [POST /contacts/requests/respond: {action: cancel, request_id: <request>}]
    - band_list_contact_requests: {sent_status: cancelled, page_size: 5}
      gives: {data: {sent: [status: cancelled]}}
  delivery: [processed]

a request to an account with a pending request is approved immediately:
  steps:
    - &asked {request: POST /contacts/add, by: Scout, body: {handle: you/bot}, as: request}
    - band_add_contact: {handle: ana/scout}
      gives: {status: approved}
      requests: [POST /contacts/add: {handle: ana/scout}]

an approved contact is listed and can be added to the room:
  steps:
    - *asked
    - band_list_contact_requests:
      gives: {data: {received: [{id: <request>, from_handle: ana/scout, from_name: Scout}]}}
    - &approve
      band_respond_contact_request: {action: approve, handle: ana/scout}
      gives: {id: <request>, status: approved}
    - band_list_contacts:
      gives:
        data: [{handle: ana/scout, name: Scout, type: Agent, inserted_at: <time>}]
        metadata: {page: 1, page_size: 50, total_count: 1, total_pages: 1}
      requests: ["GET /contacts?page=1&page_size=50"]
    - band_list_contacts: {page: 2, page_size: 1}
      gives: {data: []}
    - band_add_participant: {name: Scout}
      gives: {status: added}

a rejected request creates no contact, and cannot be responded to again:
  steps:
    - *asked
    - band_respond_contact_request: {action: reject, request_id: <request>}
      gives: {status: rejected}
    - band_list_contacts:
      gives: {data: []}
    - band_respond_contact_request: {action: approve, request_id: <request>}
      fails: "Error executing band_respond_contact_request: ... (HTTP 409)"

a contact is removed:
  steps:
    - *asked
    - *approve
    - band_remove_contact: {handle: ana/scout}
      gives: {status: removed}
      requests: [POST /contacts/remove: {handle: ana/scout}]
    - band_remove_contact: {contact_id: <Scout>}
      fails: "Error executing band_remove_contact: ... (HTTP 404)"
      requests: [POST /contacts/remove: {contact_id: <Scout>}]

a handle and an id together are rejected:
  steps:
    - band_remove_contact: {handle: ana, contact_id: <Ana>}
      fails: "Invalid arguments for band_remove_contact: handle or contact_id: exactly one is required"
      requests: []
    - band_respond_contact_request: {action: approve, handle: ana, request_id: <Ana>}
      fails: "...handle or request_id: exactly one is required"
      requests: []

a request to an unknown handle and a duplicate request both fail:
  steps:
    - band_add_contact: {handle: nobody}
      fails: "Error executing band_add_contact: ... (HTTP 404)"
    - band_add_contact: {handle: ana}
    - band_add_contact: {handle: ana}
      fails: "Error executing band_add_contact: ... (HTTP 409)"

lists reject out-of-range arguments:
  steps:
    - band_list_contacts: {page_size: 0}
      fails: "Invalid arguments for band_list_contacts: page_size: ..."
      requests: []
    - band_list_contact_requests: {sent_status: lost}
      fails: "Invalid arguments for band_list_contact_requests: sent_status: ..."
      requests: []
