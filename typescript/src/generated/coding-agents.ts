// Generated from schema/ by `make codegen`. Do not edit.

export type ToolAccess = "workspace" | "turn" | "approval";

/** The tool allowlist and the oldest tested version of a coding agent. */
export interface CodingAgent {
  title: string;
  minimumVersion: string;
  upgradeCommand: string;
  tools: Readonly<Record<string, ToolAccess>>;
  withheld: readonly string[];
  /** What its adapter passes as the agent's own settings. */
  settings?: Readonly<Record<string, unknown>>;
}

export const CODING_AGENTS = {
  claude_code: {
    title: "Claude Code",
    minimumVersion: "2.1.361",
    upgradeCommand: "claude update",
    tools: {
      Read: "workspace",
      Glob: "workspace",
      Grep: "workspace",
      Write: "workspace",
      Edit: "workspace",
      NotebookEdit: "workspace",
      AskUserQuestion: "turn",
      TaskCreate: "turn",
      TaskGet: "turn",
      TaskList: "turn",
      TaskUpdate: "turn",
      Bash: "approval",
      TaskStop: "approval",
      WebFetch: "approval",
      WebSearch: "approval",
    },
    withheld: [
      "ListAgents",
      "SendMessage",
      "Agent",
      "Workflow",
      "Monitor",
      "CronCreate",
      "CronDelete",
      "CronList",
      "ScheduleWakeup",
      "EnterWorktree",
      "ExitWorktree",
      "EnterPlanMode",
      "ExitPlanMode",
      "Skill",
      "ReportFindings",
    ],
    settings: {
      autoMemoryEnabled: false,
      includeGitInstructions: false,
      crossSessionInbound: "refuse",
      disableClaudeAiConnectors: true,
      syncClaudeAiPlugins: false,
      syncClaudeAiSkills: false,
    },
  },
  omp: {
    title: "OMP",
    minimumVersion: "19.9.4",
    upgradeCommand: "omp update",
    tools: {
      read: "workspace",
      grep: "workspace",
      glob: "workspace",
      todo: "turn",
      ask: "turn",
      edit: "approval",
      write: "approval",
      bash: "approval",
    },
    withheld: [
      "task",
      "wait",
      "eval",
      "debug",
      "lsp",
      "web_search",
      "github",
      "gitlab",
      "find",
      "ast_grep",
      "ast_edit",
      "security_scan",
      "checkpoint",
      "rewind",
      "context_notes",
      "new_context",
      "retain",
      "recall",
      "reflect",
      "memory_edit",
      "learn",
      "manage_skill",
    ],
  },
  opencode: {
    title: "OpenCode",
    minimumVersion: "1.19.6",
    upgradeCommand: "opencode upgrade",
    tools: {
      read: "workspace",
      glob: "workspace",
      grep: "workspace",
      todowrite: "turn",
      question: "turn",
      edit: "approval",
      write: "approval",
      apply_patch: "approval",
      list_mcp_resources: "approval",
      list_mcp_resource_templates: "approval",
      read_mcp_resource: "approval",
    },
    withheld: [
      "bash",
      "task",
      "webfetch",
      "websearch",
      "skill",
      "lsp",
      "formatter",
      "execute",
      "plan_exit",
    ],
  },
} satisfies Record<string, CodingAgent>;

/** How the ACP client recognises an agent, and what the agent is started with. */
export const LAUNCHES = {
  omp: {
    arguments: [
      "--no-tools",
      "--no-skills",
      "--no-rules",
      "--no-context-files",
      "--untrusted-project",
    ],
    variables: {},
    settings: {
      tools: {
        commands: false,
      },
      mcp: {
        acpServers: [],
        allowedServers: [],
        startupTimeoutMs: 0,
      },
      advisor: {
        enabled: false,
      },
      workspace: {
        additionalDirectories: [],
      },
      todo: {
        enabled: true,
      },
      ask: {
        enabled: true,
      },
      glob: {
        enabled: true,
      },
      grep: {
        enabled: true,
      },
    },
    executables: ["omp", "pi-coding-agent"],
    agentName: "omp",
  },
  opencode: {
    arguments: [],
    variables: {
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      OPENCODE_DISABLE_CLAUDE_CODE: "1",
      OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
    },
    settings: {
      experimental: {
        mcp_timeout: 86400000,
      },
    },
    executables: ["opencode", "opencode-ai"],
    agentName: "OpenCode",
  },
};
