title: OMP
minimumVersion: 19.9.4
upgradeCommand: omp update
tools:
  read: &read { access: workspace, note: "A path that resolves outside the workspace, or that could be a URL or a list, such as one with a space, requests approval" }
  grep: *read
  glob: *read
  todo: { access: turn, note: Posts a plan }
  ask: { access: turn, note: Asks the room. Python only }
  edit: &edit { access: approval, note: Changes files }
  write: *edit
  bash: { access: approval, note: Runs a command }
withheld:
  task: A sub-agent runs its commands without a request
  wait: Waits for sub-agents and background jobs
  eval: &code Runs code that can call other tools
  debug: *code
  lsp: Starts language servers, which run code from the workspace
  web_search: &network Reaches the network
  github: *network
  gitlab: *network
  find: &untested Not shown to stay in the workspace
  ast_grep: *untested
  ast_edit: *untested
  security_scan: *untested
  checkpoint: &context Rewrites the session's context
  rewind: *context
  context_notes: *context
  new_context: *context
  retain: &memory Shares memory or skills between sessions
  recall: *memory
  reflect: *memory
  memory_edit: *memory
  learn: *memory
  manage_skill: *memory
launch:
  executables: [omp, pi-coding-agent]
  agentName: omp
  # --no-tools makes --tools the whole list: no extensions, custom tools, hooks or memory.
  arguments: [--no-tools, --no-skills, --no-rules, --no-context-files, --untrusted-project]
  settings:
    # Otherwise MCP tools are called through `bash`, and each Band tool would need an approval.
    tools: { commands: false }
    # A startupTimeoutMs of 0 waits for the Band tools before the first prompt.
    mcp: { acpServers: [], allowedServers: [], startupTimeoutMs: 0 }
    advisor: { enabled: false }
    workspace: { additionalDirectories: [] }
    # OMP does not start if --tools names a disabled tool.
    todo: { enabled: true }
    ask: { enabled: true }
    glob: { enabled: true }
    grep: { enabled: true }
