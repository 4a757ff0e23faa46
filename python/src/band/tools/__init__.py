"""Platform tools, custom tools, and the toolset that executes their calls."""
