"""Publish claims."""

from jizhu.api.base import Base


class PublishingApi(Base):
    pass
