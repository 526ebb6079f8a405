"""All that a new conversation needs, within a budget. It reads the files alone: no index and no model."""

from jizhu.conversation.boot.briefing import Boot, Section, boot

__all__ = ["Boot", "Section", "boot"]
