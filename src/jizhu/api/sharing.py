"""Teams and sync."""

from jizhu.api.base import Base


class SharingApi(Base):
    pass
