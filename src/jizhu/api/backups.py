"""Backups."""

from jizhu.api.base import Base


class BackupsApi(Base):
    pass
