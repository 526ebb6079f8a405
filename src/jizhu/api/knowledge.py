"""The knowledge base, snippets and projects."""

from jizhu.api.base import Base


class KnowledgeApi(Base):
    pass
