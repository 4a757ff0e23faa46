title: OpenCode
minimumVersion: 1.19.6
upgradeCommand: opencode upgrade
tools:
  read: &read { access: workspace, note: "A path that resolves outside the workspace requests approval. So does that of a `.env` file, but a search of its directory includes it" }
  glob: *read
  grep: *read
  todowrite: { access: turn, note: Posts a plan }
  question: { access: turn, note: Asks the room. Not over ACP }
  edit: &edit { access: approval, note: Changes files }
  write: *edit
  apply_patch: *edit
  list_mcp_resources: &resource { access: approval, note: Offered with `read` if one of your MCP servers has resources }
  list_mcp_resource_templates: *resource
  read_mcp_resource: *resource
withheld:
  bash: Runs some commands without a request. The SDK's own `bash`, which always requests approval, replaces it
  task: A sub-agent has permission rules of its own
  webfetch: &network Reaches the network
  websearch: *network
  skill: Reads your skills
  lsp: Starts language servers, which run code from the workspace
  formatter: Not a tool. Runs formatters after each edit
  execute: Runs code that calls other tools
  plan_exit: Switches to another agent
launch:
  executables: [opencode, opencode-ai]
  agentName: OpenCode
  variables:
    # Otherwise OpenCode loads opencode.json, .opencode and AGENTS.md from parent directories.
    OPENCODE_DISABLE_PROJECT_CONFIG: "1"
    OPENCODE_DISABLE_CLAUDE_CODE: "1"
    OPENCODE_DISABLE_EXTERNAL_SKILLS: "1"
  settings:
    # A Band tool may wait for an approver or a peer, so only the turn's timeouts should limit it.
    experimental: { mcp_timeout: 86400000 }
