"""The knowledge base, snippets and projects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jizhu.api.base import Base

if TYPE_CHECKING:
    from jizhu.knowledge.entries import Entries, Entry
    from jizhu.knowledge.projects import Project, Projects
    from jizhu.knowledge.snippets import Snippet, Snippets
    from jizhu.search.knowledge import ProjectPage


class KnowledgeApi(Base):
    def kb_add(
        self,
        *,
        title: str,
        content: str,
        project: str | None = None,
        tags: Sequence[str] = (),
        category: str | None = None,
        source: str | None = None,
    ) -> Entry:
        """Add an entry to the knowledge base."""
        from jizhu.knowledge.entries import add_entry

        fields = {"category": category, "tags": tags, "project": project, "source": source}
        return add_entry(self._workspace, title, content, fields)

    def kb_list(
        self,
        *,
        project: str | None = None,
        tag: str | None = None,
        category: str | None = None,
        query: str | None = None,
        limit: int | None = None,
        audience: str = "owner",
    ) -> Entries:
        """The entries in file order, cold ones last; with a `query`, those that match, best first."""
        from jizhu.knowledge.entries import Entries
        from jizhu.search.knowledge import list_entries
        from jizhu.upkeep.cold import cold_ids

        entries = list_entries(
            self._workspace,
            self._searcher,
            lambda: cold_ids(self._workspace, self._searcher.usage),
            project=project,
            tag=tag,
            category=category,
            query=query,
            limit=limit,
            audience=audience,
        )
        return Entries(entries)

    def kb_get(self, id: str, *, audience: str = "owner") -> Entry:
        """One entry. This counts as a use, so a cold entry is warm again."""
        from jizhu.knowledge.entries import find_entry

        entry = find_entry(self._workspace, id, audience)
        self._searcher.usage.count_use([entry.id])
        return entry

    def kb_keep(self, id: str) -> Entry:
        """Keep an entry warm for another period, without counting that as a use by an agent."""
        from jizhu.knowledge.entries import find_entry

        entry = find_entry(self._workspace, id, "owner")
        self._searcher.usage.keep(entry.id)
        return entry

    def kb_edit(
        self,
        id: str,
        *,
        title: str | None = None,
        content: str | None = None,
        project: str | None = None,
        tags: Sequence[str] | None = None,
        category: str | None = None,
        source: str | None = None,
    ) -> Entry:
        """Change the fields that are given. An empty project, category, source or list of tags clears it."""
        from jizhu.knowledge.entries import edit_entry

        fields = {"title": title, "content": content, "project": project, "tags": tags}
        return edit_entry(self._workspace, id, fields | {"category": category, "source": source})

    def kb_rm(self, id: str) -> Entry:
        """Remove an entry, and return it."""
        from jizhu.knowledge.entries import remove_entry

        return remove_entry(self._workspace, id)

    def snippet_set(self, key: str, value: str) -> Snippet:
        """Keep a value under a key, in place of any that it had."""
        from jizhu.knowledge.snippets import set_snippet

        return set_snippet(self._workspace, key, value)

    def snippet_list(self, *, audience: str = "owner") -> Snippets:
        """Every snippet, in file order."""
        from jizhu.knowledge.snippets import Snippets, read_snippets

        return Snippets(read_snippets(self._workspace, audience))

    def snippet_rm(self, key: str) -> Snippet:
        """Remove a snippet, and return it."""
        from jizhu.knowledge.snippets import remove_snippet

        return remove_snippet(self._workspace, key)

    def project_add(self, name: str, *, description: str | None = None) -> Project:
        """Give a project its page and its line in the index, if it lacks them."""
        from jizhu.knowledge.projects import add_project

        return add_project(self._workspace, name, description)

    def project_list(self) -> Projects:
        """Every project that the index names or that has files."""
        from jizhu.knowledge.projects import Projects, list_projects

        return Projects(list_projects(self._workspace))

    def project_show(self, name: str) -> ProjectPage:
        """A project's front page, files and knowledge."""
        from jizhu.search.knowledge import show_project

        return show_project(self._workspace, name)
