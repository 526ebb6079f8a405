"""Long-term memory for agents, on the Markdown files you already keep.

`Memory` and `JizhuError` are the public API; every other module is internal.
"""

from jizhu.errors import JizhuError
from jizhu.memory import Memory

__all__ = ["JizhuError", "Memory"]
