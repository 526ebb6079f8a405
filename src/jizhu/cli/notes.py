"""The commands that write, find and end notes."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import click
import msgspec

from jizhu.cli.app import STORED_TEXT, TEXT, App, audience_option, cli, error_json, input_lines
from jizhu.errors import BadInput
from jizhu.notes.placement import NOTE_KINDS
from jizhu.search.quoting import quote_hits
from jizhu.text.inert import one_line
from jizhu.text.jsonlines import json_line
from jizhu.translation import later, tr, trn

if TYPE_CHECKING:
    from jizhu.notes.look_alikes import Line
    from jizhu.notes.remember import Remembered
    from jizhu.notes.versions import Forgotten, Version
    from jizhu.search.entities import Entity
    from jizhu.search.results import IndexStatus, Recall


class Question(msgspec.Struct):
    question: str
    today: str | None = None


@cli.command(example='jizhu log "Moved the certificate to the new host" --title Certificates')
@click.argument("text", type=STORED_TEXT)
@click.option("--title", help="A heading for the entry.")
@click.option("--slug", help="Write to memory/DATE-SLUG.md.")
@click.pass_obj
def log(app: App, text: str, title: str | None, slug: str | None) -> None:
    """Add TEXT to today's log."""
    app.show(
        app.memory.log(text, title=title, slug=slug),
        lambda entry: tr("Logged at {path}:{line}", path=entry.path, line=entry.line),
    )


def _remembered_text(note: Remembered, replaces: str | None) -> str:
    said = (
        later("Remembered at {path}:{line} (id {id})")
        if note.created
        else later("Already known at {path}:{line} (id {id})")
    )
    said = tr(said, path=note.path, line=note.line, id=note.id)
    if replaces:
        said += tr("\nIt replaces the old note, which `jizhu history {id}` still shows.", id=note.id)
    if not note.similar:
        return said
    hint = tr("Similar notes. If this replaces one, repeat with --replaces PATH:LINE.")
    return f"{said}\n{hint}\n{quote_hits(note.similar)}"


@cli.command(example='jizhu remember "发布窗口改到周四晚上" --kind rule --replaces MEMORY.md:7')
@click.argument("text", type=STORED_TEXT)
@click.option("--kind", type=click.Choice(NOTE_KINDS), help="world by default; opinion with --confidence.")
@click.option("--about", metavar="ENTITY", help="Who or what it is about.")
@click.option("--confidence", type=float, help="From 0 to 1.")
@click.option("--core", is_flag=True, help="Keep it in MEMORY.md, which every conversation reads.")
@click.option("--shared", is_flag=True, help="Keep it where the whole team reads it.")
@click.option("--project", help="Keep it on this project's page, to stand only there.")
@click.option("--replaces", metavar="REF", help="The note that this one supersedes.")
@click.option("--why", help="The reason for replacing it.")
@click.pass_obj
def remember(app: App, /, text: str, **options: Any) -> None:
    """Keep TEXT as a lasting note, once."""
    app.show(app.memory.remember(text, **options), lambda note: _remembered_text(note, options["replaces"]))


def _recall_text(result: Recall) -> str:
    missing = f" No note mentions: {', '.join(result.missing[:10])}." if result.missing else ""
    if result.verdict == "none":
        return f"No record.{missing}"
    doubt = (
        f"No sure answer; these are only the nearest notes.{missing}\n" if result.verdict == "weak" else ""
    )
    return doubt + quote_hits(result.hits)


def _recall_batch(app: App, options: dict[str, Any]) -> None:
    for asked in input_lines(Question):
        start = time.perf_counter()
        try:
            result = app.memory.recall(asked.question, today=asked.today, **options)
        except BadInput as error:  # one bad question must not shift the lines of the others
            click.echo(error_json(error.code, str(error)))
        else:
            elapsed = round((time.perf_counter() - start) * 1000, 2)
            click.echo(json_line(msgspec.to_builtins(result) | {"ms": elapsed}))


@cli.command(example='jizhu recall "why did the backup fail last Tuesday"')
@click.argument("query", type=TEXT, nargs=-1)
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="The most text to return.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="The most hits to return.")
@click.option("--since", metavar="DATE", help="Only notes from this day on: 2026-03-04, 昨天, last week.")
@click.option("--until", metavar="DATE", help="Only notes dated this day or earlier.")
@click.option("--as-of", metavar="DATE", help="Memory as it stood at the end of this day.")
@click.option("--project", help="Only this project's notes.")
@click.option("--tag", help="Only notes with this tag.")
@click.option("--entity", help="Only notes filed under this @name.")
@click.option("--kind", help="Only notes of this kind, such as rule, decision or opinion.")
@audience_option
@click.option("--keyword-only", is_flag=True, help="Use no model.")
@click.option("--deep", is_flag=True, help="Let a second model read the best hits: slower, and surer.")
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
@click.option(
    "--batch", is_flag=True, help='Read lines of {"question", "today"}; print one JSON result a line.'
)
@click.pass_obj
def recall(app: App, /, query: tuple[str, ...], batch: bool, **options: Any) -> None:
    """Find the notes that answer QUERY."""
    if batch == bool(query):
        raise click.UsageError("Give a QUERY, or --batch and questions on standard input.")
    if batch:
        _recall_batch(app, options)
        return
    result = app.memory.recall(" ".join(query), **options)
    app.warn(result.warnings)
    app.show(result, _recall_text)


@cli.command(example="jizhu get memory/2026-03-04.md:12-30")
@click.argument("ref")
@audience_option
@click.option("--project", help="The project that a sub-agent works on.")
@click.pass_obj
def get(app: App, ref: str, audience: str, project: str | None) -> None:
    """Print the lines that REF names: path, path:12, path:12-30 or an id."""
    app.show(app.memory.get(ref, audience=audience, project=project), lambda excerpt: excerpt.text)


def _listed(lines: list[Line]) -> list[str]:
    return [f"  {line.ref}  {one_line(line.text)}" for line in lines]


def _forgotten_text(result: Forgotten) -> str:
    if not result.ids:
        return "\n".join(result.warnings)
    if result.dry_run:
        said = tr("Would erase these words:") if result.erased else tr("Would forget:")
    elif result.erased:
        said = tr("Erased these words:")
    else:
        said = tr("Forgot this, which `jizhu history {id}` still shows:", id=result.ids[0])
    # The first warning names the look-alikes.
    first, rest = result.warnings[:1], result.warnings[1:]
    return "\n".join([said, *_listed(result.removed), *first, *_listed(result.look_alikes), *rest])


@cli.command(example="jizhu forget MEMORY.md:12")
@click.argument("ref")
@click.option("--erase", is_flag=True, help="Destroy its words in every file and in the index.")
@click.option("--why", help="The reason, for its history.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@click.pass_obj
def forget(app: App, /, ref: str, **options: Any) -> None:
    """Stop recalling the note at REF."""
    app.show(app.memory.forget(ref, **options), _forgotten_text)


def _version_text(version: Version) -> str:
    until = version.until or tr("now")
    if version.since:
        line = tr("{since} to {until}: {text}", since=version.since, until=until, text=version.text)
    else:
        line = tr("until {until}: {text}", until=until, text=version.text)
    if version.why:
        line = tr("{line} (ended: {why})", line=line, why=version.why)
    return f"{line}\n    > {version.source}" if version.source else line


@cli.command(example="jizhu history MEMORY.md:7")
@click.argument("ref")
@audience_option
@click.pass_obj
def history(app: App, ref: str, audience: str) -> None:
    """Show every version of the note at REF, oldest first."""
    app.show(
        app.memory.history(ref, audience=audience),
        lambda found: "\n".join(map(_version_text, found.versions)),
    )


def _entity_text(result: Entity) -> str:
    if not result.notes and not result.page:
        return tr("No record of {name}.", name=result.name)
    count = trn("{name}: {count} note", "{name}: {count} notes", result.total, name=result.name)
    if result.total > len(result.notes):
        count = tr("{total}; these are the newest {shown}", total=count, shown=len(result.notes))
    page = [tr("Its page is {page}.", page=result.page)] if result.page else []
    return "\n".join([count, *page, quote_hits(result.notes)])


@cli.command(example='jizhu entity "Harbor Leaf"')
@click.argument("name")
@click.option("--limit", type=click.IntRange(1), default=50, metavar="N", help="The most notes to show.")
@audience_option
@click.pass_obj
def entity(app: App, name: str, limit: int, audience: str) -> None:
    """Show all that is known of NAME, newest first, with sources."""
    app.show(app.memory.entity(name, audience=audience, limit=limit), _entity_text)


def _show_status(app: App, status: IndexStatus, more: str = "") -> None:
    model = (
        tr("{embedded} embedded with {model}", embedded=status.embedded, model=status.model)
        if status.model
        else tr("keywords only")
    )
    app.warn(status.warnings)
    app.show(
        status,
        lambda _: tr(
            "{path}: {files} files, {passages} passages, {model}{more}",
            path=app.memory.path,
            files=status.files,
            passages=status.passages,
            model=model,
            more=more,
        ),
    )


@cli.command(example="jizhu index --rebuild")
@click.option("--rebuild", is_flag=True, help="Throw the index away first.")
@click.pass_obj
def index(app: App, rebuild: bool) -> None:
    """Read and embed everything now. Other commands do so as needed."""
    _show_status(app, app.memory.index(rebuild=rebuild))


@cli.command(example="jizhu status")
@click.pass_obj
def status(app: App) -> None:
    """Show the workspace, how much of it is indexed, and what could not be read."""
    from jizhu.cli.learning import learning_text

    found = app.memory.status()
    _show_status(app, found, f"\n{learning_text(found.learning)}")
