"""The commands kb, snippet and project."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from jizhu.cli.app import STORED_TEXT, App, audience_option, cli
from jizhu.text.inert import one_line
from jizhu.text.tokens import clip
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.knowledge.entries import Entries, Entry
    from jizhu.knowledge.projects import Project, Projects
    from jizhu.knowledge.snippets import Snippets
    from jizhu.search.knowledge import ProjectPage


def _entry_line(entry: Entry) -> str:
    labels = [entry.project, entry.category, *(f"#{tag}" for tag in entry.tags), "cold" if entry.cold else ""]
    said = ", ".join(filter(None, labels))
    return one_line(f"{entry.id} {entry.title}" + (f" ({said})" if said else ""))


def _entries_text(result: Entries) -> str:
    lines = [f"{_entry_line(entry)}\n  {clip(one_line(entry.content), 60)}" for entry in result.entries]
    return "\n".join(lines) or tr("No entries. Add one with `jizhu kb add --title T --content C`.")


@cli.group(example="jizhu kb list --query 代理")
def kb() -> None:
    """The knowledge base: lessons and how-tos that all nodes share."""


@kb.command(
    "add", example='jizhu kb add --title "代理踩坑" --content "内网要设 NO_PROXY" --project infra --tag 踩坑'
)
@click.option("--title", required=True, help="A line that says what it is about.")
@click.option(
    "--content", required=True, type=STORED_TEXT, help="The knowledge itself; - for standard input."
)
@click.option("--project", help="The project that it belongs to.")
@click.option("--tag", "tags", multiple=True, help="A tag. May be repeated.")
@click.option("--category", help="A kind of your own, such as pitfall or how-to.")
@click.option("--source", help="Where it comes from.")
@click.pass_obj
def kb_add(app: App, /, **fields: Any) -> None:
    """Add an entry."""
    app.show(
        app.memory.kb_add(**fields), lambda entry: tr("Added {id} to {path}", id=entry.id, path=entry.path)
    )


@kb.command("list", example="jizhu kb list --project infra --query 代理")
@click.option("--project", help="Only this project's entries.")
@click.option("--tag", help="Only entries with this tag.")
@click.option("--category", help="Only entries of this category.")
@click.option("-q", "--query", help="Search by words and meaning; best first.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="The most entries to list.")
@audience_option
@click.pass_obj
def kb_list(app: App, /, **filters: Any) -> None:
    """List or search the entries."""
    result = app.memory.kb_list(**filters)
    filtered = any(filters[name] for name in ("project", "tag", "category", "query"))
    app.show(result, _entries_text if result.entries or not filtered else lambda _: tr("No entry matches."))


@kb.command("get", example="jizhu kb get kb-001")
@click.argument("entry_id", metavar="ID")
@audience_option
@click.pass_obj
def kb_get(app: App, entry_id: str, audience: str) -> None:
    """Print one entry in full."""
    app.show(app.memory.kb_get(entry_id, audience=audience), lambda e: f"{_entry_line(e)}\n\n{e.content}")


@kb.command("edit", example='jizhu kb edit kb-001 --content "内网和 .local 都要设 NO_PROXY"')
@click.argument("entry_id", metavar="ID")
@click.option("--title", help="The new title.")
@click.option("--content", type=STORED_TEXT, help="The new content; - for standard input.")
@click.option("--project", help='The new project; "" for none.')
@click.option("--tag", "tags", multiple=True, help='The new tags, in place of the old; "" for none.')
@click.option("--category", help='The new category; "" for none.')
@click.option("--source", help='The new source; "" for none.')
@click.pass_obj
def kb_edit(app: App, /, entry_id: str, tags: tuple[str, ...], **fields: Any) -> None:
    """Change an entry's fields."""
    app.show(
        app.memory.kb_edit(entry_id, tags=tags or None, **fields),
        lambda e: tr("Saved {entry}", entry=_entry_line(e)),
    )


@kb.command("rm", example="jizhu kb rm kb-001")
@click.argument("entry_id", metavar="ID")
@click.pass_obj
def kb_rm(app: App, entry_id: str) -> None:
    """Remove an entry. Its id is never used again."""
    app.show(app.memory.kb_rm(entry_id), lambda entry: tr("Removed {entry}", entry=_entry_line(entry)))


@cli.group(example="jizhu snippet list")
def snippet() -> None:
    """Short values by name: commands, addresses, templates."""


@snippet.command("set", example='jizhu snippet set restart "systemctl --user restart gateway"')
@click.argument("key")
@click.argument("value", type=STORED_TEXT)
@click.pass_obj
def snippet_set(app: App, key: str, value: str) -> None:
    """Keep VALUE under KEY."""
    app.show(
        app.memory.snippet_set(key, value),
        lambda kept: tr("Saved {key} in {path}", key=kept.key, path=kept.path),
    )


def _snippets_text(result: Snippets) -> str:
    lines = [f"{one_line(s.key)}: {s.value}".replace("\n", "\n  ") for s in result.snippets]
    return "\n".join(lines) or tr("No snippets. Add one with `jizhu snippet set KEY VALUE`.")


@snippet.command("list", example="jizhu snippet list")
@audience_option
@click.pass_obj
def snippet_list(app: App, audience: str) -> None:
    """List the snippets with their values."""
    app.show(app.memory.snippet_list(audience=audience), _snippets_text)


@snippet.command("rm", example="jizhu snippet rm restart")
@click.argument("key")
@click.pass_obj
def snippet_rm(app: App, key: str) -> None:
    """Remove the snippet under KEY."""
    app.show(
        app.memory.snippet_rm(key),
        lambda removed: tr("Removed {key}: {value}", key=removed.key, value=removed.value),
    )


@cli.group(example="jizhu project list")
def project() -> None:
    """Projects, and the index that lists them."""


def _project_line(found: Project) -> str:
    place = found.path or tr("no page yet")
    lacking = "" if found.indexed else tr(", not in the index")
    return f"{found.name} ({place}{lacking})" + (f": {found.description}" if found.description else "")


@project.command("add", example='jizhu project add infra --description "Servers, certificates and backups"')
@click.argument("name")
@click.option("--description", help="A line for the index and the new page.")
@click.pass_obj
def project_add(app: App, name: str, description: str | None) -> None:
    """Give NAME a page, and bring the index up to date."""
    app.show(app.memory.project_add(name, description=description), _project_line)


def _projects_text(result: Projects) -> str:
    lines = [_project_line(found) for found in result.projects]
    if any(not found.indexed or not found.path for found in result.projects):
        lines.append(tr("`jizhu project add NAME` adds a missing page or index line."))
    return "\n".join(lines) or tr("No projects. Add one with `jizhu project add NAME`.")


@project.command("list", example="jizhu project list")
@click.pass_obj
def project_list(app: App) -> None:
    """List the projects."""
    app.show(app.memory.project_list(), _projects_text)


def _page_text(page: ProjectPage) -> str:
    parts = [_project_line(page), page.text.strip()]
    for title, lines in (
        (tr("Other files"), page.files[1:]),
        ("Knowledge", [_entry_line(entry) for entry in page.entries]),
    ):
        parts.append("\n  ".join([f"{title}:", *lines]) if lines else "")
    return "\n\n".join(filter(None, parts))


@project.command("show", example="jizhu project show infra")
@click.argument("name")
@click.pass_obj
def project_show(app: App, name: str) -> None:
    """Print a project's page and what is filed under it."""
    app.show(app.memory.project_show(name), _page_text)
