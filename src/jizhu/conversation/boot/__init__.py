"""What a conversation is told without asking, within a budget. It needs no index and no model."""

from jizhu.conversation.boot.briefing import Boot, Section, boot
from jizhu.conversation.boot.parts import Held
from jizhu.conversation.boot.standing import Standing, standing

__all__ = ["Boot", "Held", "Section", "Standing", "boot", "standing"]
