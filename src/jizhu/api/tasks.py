"""The task board."""

from jizhu.api.base import Base


class TasksApi(Base):
    pass
