"""Encrypted accounts."""

from jizhu.api.base import Base


class SecretsApi(Base):
    pass
