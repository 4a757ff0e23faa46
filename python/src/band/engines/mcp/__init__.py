"""The MCP server named `band`, which serves a toolset in-process, on stdio or over HTTP."""
