"""The commands openclaw and mcp."""
