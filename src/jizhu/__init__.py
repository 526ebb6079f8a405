"""Long-term memory for agents, on the Markdown files you already keep.

`Memory` and `JizhuError` are the public API; every other module is internal.
"""

from jizhu.errors import JizhuError

__all__ = ["JizhuError", "Memory"]

# A hook runs on every prompt, and must not pay for importing the core, or even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from jizhu.memory import Memory
else:

    def __getattr__(name):
        if name != "Memory":
            raise AttributeError(f"module 'jizhu' has no attribute {name!r}")
        from jizhu.memory import Memory

        return Memory
