"""Claude Code and Codex: hosts that run a command at each step of a conversation.

Every hook imports this file, so it stays empty.
"""
