"""The MCP server: the tools, and the boot context as a resource and a prompt."""
