"""Long-term memory for agents, on the Markdown files you already keep."""
