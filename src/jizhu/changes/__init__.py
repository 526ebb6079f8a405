"""Every change to memory: planned, applied whole or not at all, recorded, and taken back on request."""

from jizhu.changes.apply import change

__all__ = ["change"]
