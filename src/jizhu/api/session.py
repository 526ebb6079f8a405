"""Starting a workspace, waking up, and hearing a conversation."""

from jizhu.api.base import Base


class SessionApi(Base):
    pass
