"""Health checks."""

from jizhu.api.base import Base


class HealthApi(Base):
    pass
