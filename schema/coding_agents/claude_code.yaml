title: Claude Code
minimumVersion: 2.1.361
upgradeCommand: claude update

tools:
  Read: &file
    access: workspace
    note: Any other path requests approval, as does a change to `.git` or `.claude`
  Glob: *file
  Grep: *file
  Write: *file
  Edit: *file
  NotebookEdit: *file
  AskUserQuestion: { access: turn, note: Asks in the room }
  TaskCreate: &todo { access: turn, note: The session's own todo list }
  TaskGet: *todo
  TaskList: *todo
  TaskUpdate: *todo
  Bash: { access: approval, note: "Every command, even one that Claude Code considers harmless" }
  TaskStop: { access: approval, note: Stops a background command }
  WebFetch: &web { access: approval, note: Every URL and query }
  WebSearch: *web

withheld:
  ListAgents: &sessions Reaches other rooms' sessions and the owner's
  SendMessage: *sessions
  Agent: &background Starts work that outlasts the turn
  Workflow: *background
  Monitor: *background
  CronCreate: *background
  CronDelete: *background
  CronList: *background
  ScheduleWakeup: *background
  EnterWorktree: &worktree Moves the session out of its workspace
  ExitWorktree: *worktree
  EnterPlanMode: &plan Changes the permission mode. The mode `plan` adds `ExitPlanMode`
  ExitPlanMode: *plan
  Skill: A skill can run commands and grant permissions
  ReportFindings: Its output is for an editor, and no room shows it

settings:
  # Memory is stored outside the workspace, and shared by everything in one git repository.
  autoMemoryEnabled: false
  # Otherwise the prompt has the status and the log of an enclosing git repository.
  includeGitInstructions: false
  crossSessionInbound: refuse
  disableClaudeAiConnectors: true
  syncClaudeAiPlugins: false
  syncClaudeAiSkills: false
