every case:
  agent: {capabilities: [memory]}

a memory needs no scope, and none is sent:
  steps:
    - &store
      band_store_memory: &tea
        {content: Likes tea, system: long_term, type: semantic, segment: user, thought: Said so}
      as: memory
      gives: {id: <memory>, content: Likes tea, scope: agent, status: active}
      requests: [POST /memories: {memory: *tea}]
    - band_get_memory: {memory_id: <memory>}
      gives: {<<: *tea, id: <memory>, source_agent_id: <Bot>}
      requests: [GET /memories/<memory>]
  delivery: [processed]

a memory can have a subject:
  steps:
    - band_store_memory: {<<: *tea, subject_id: <Ana>, metadata: {tags: [drinks]}}
      gives: {scope: subject, subject_id: <Ana>, metadata: {tags: [drinks]}}
    - band_store_memory: {<<: *tea, scope: subject}
      fails: "Invalid arguments for band_store_memory: subject_id: is required when scope is subject"
      requests: []

the type must be valid for the system:
  steps:
    - band_store_memory: {<<: *tea, system: sensory}
      fails: "Invalid arguments for band_store_memory: type: must be iconic or echoic or haptic when system is sensory"
      requests: []

the error for an agent without an organization names the scope to use:
  steps:
    - fault: POST */memories
      status: 422
      error: {code: org_scope_requires_organization, message: No organization}
    - band_store_memory: {<<: *tea, scope: organization}
      fails: 'Error executing band_store_memory: This agent belongs to no organization. Use scope "agent".'

every filter of a list reaches the platform:
  steps:
    - *store
    - band_store_memory: {<<: *tea, content: Owns a cat & a dog, subject_id: <Ana>}
    - band_list_memories:
      gives: {data: [content: Owns a cat & a dog, content: Likes tea]}
      requests: ["GET /memories?limit=50"]
    - band_list_memories:
        subject_id: <Ana>
        scope: subject
        system: long_term
        type: semantic
        segment: user
        content_query: cat & dog
        page_size: 5
        status: all
      gives: {data: [content: Owns a cat & a dog]}
      requests:
        - GET /memories?content_query=cat & dog&limit=5&scope=subject&segment=user&status=all&subject_id=<Ana>&system=long_term&type=semantic

a list accepts any system with any type, but has a size limit:
  steps:
    - band_list_memories: {system: sensory, type: semantic}
      gives: {data: []}
    - band_list_memories: {page_size: 51}
      fails: "Invalid arguments for band_list_memories: page_size: must be a whole number from 1 up to 50"

a superseded memory is excluded from the list:
  steps:
    - *store
    - band_supersede_memory: {memory_id: <memory>}
      gives: {id: <memory>, status: superseded}
      requests: [POST /memories/<memory>/supersede]
    - band_list_memories:
      gives: {data: []}

an archived memory is retained:
  steps:
    - *store
    - band_archive_memory: {memory_id: <memory>}
      gives: {id: <memory>, status: archived}
      requests: [POST /memories/<memory>/archive]
    - band_list_memories: {status: archived}
      gives: {data: [id: <memory>]}

only its author can supersede or archive a memory:
  steps:
    - {request: POST /memories, by: Helper, body: {memory: {<<: *tea, scope: organization}}, as: theirs}
    - band_supersede_memory: {memory_id: <theirs>}
      fails: "Error executing band_supersede_memory: ... (HTTP 403)"
    - band_archive_memory: {memory_id: <theirs>}
      fails: "Error executing band_archive_memory: ... (HTTP 403)"

an id must exist, and cannot traverse to another path:
  steps:
    - band_get_memory: {memory_id: <Ana>}
      fails: "Error executing band_get_memory: ... (HTTP 404)"
    - band_get_memory: {memory_id: ../me}
      fails: "Invalid arguments for band_get_memory: memory_id: ..."
      requests: []
