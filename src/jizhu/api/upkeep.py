"""Expiry, slimming and distilling."""

from jizhu.api.base import Base


class UpkeepApi(Base):
    pass
