"""Conversations become notes and tasks: a chat model proposes edits, and code checks and applies them."""
