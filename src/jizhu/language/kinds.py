"""What sort of lasting statement an owner makes."""

from typing import Literal

Kind = Literal["correction", "decision", "name", "preference", "value", "remember", "todo", "done"]
