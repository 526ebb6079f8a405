"""`memory/projects/index.md` as people write it: a table, a list or a heading for each project."""

import re
from collections.abc import Collection
from datetime import date
from typing import NamedTuple
from urllib.parse import unquote

from jizhu.text.document import Document
from jizhu.text.inert import inert_line, one_line
from jizhu.text.markdown import LIST_MARKER, Block, table_cells
from jizhu.text.normal import bare, fold
from jizhu.workspace import layout

_LONGEST_NAME = 400
"""With its link."""
_LINK = re.compile(r"\[([^\]]+)\]\(<?([^)>]+)>?\)")
_LEAD = re.compile(
    r"[^\w\[*`]*(?P<name>\[\[.+?\]\]|\[[^\]]+\]\([^)]+\)|\*\*.+?\*\*|`.+?`|.+?(?=\s[-–—]|——|[:：]|$))"
    r"(?P<gap>[\s:：–—-]*)(?P<rest>.*)"
)
_PATH = re.compile(r"(?:projects/|\./)([^/\s`)>|]+)|([^/\s`(<|]+)(?:/|\.md\b)")
_ENDED = re.compile(r"archive|done|finished|complete|closed|paused|归档|完成|结束|暂停")
_COLUMNS = {
    "path": re.compile("path|folder|director|location|link|file|page|路径|目录|位置|链接|文件|页面"),
    "status": re.compile("status|state|状态"),
    "date": re.compile("date|created|日期|时间|更新"),
    "description": re.compile("desc|summary|about|note|what|goal|purpose|说明|描述|简介|备注|概要|目标|内容"),
    "name": re.compile("project|name|项目|名称|名字"),
}


class Listed(NamedTuple):
    name: str
    keys: frozenset[str]
    """The folder names that it may stand for, `bare`."""
    description: str
    block: Block


def _columns(header: Block) -> list[str | None]:
    cells = [fold(cell) for cell in table_cells(header.text)]
    roles = [next((role for role, words in _COLUMNS.items() if words.search(c)), None) for c in cells]
    return roles if "name" in roles else ["name", *roles[1:]]


def _parts(document: Document, block: Block) -> tuple[str, str, str]:
    """The name as written, the description, and the text that may hold the path."""
    if block.kind == "row" and block.parent:
        cells = dict(reversed(list(zip(_columns(block.parent), table_cells(block.text), strict=False))))
        description = cells.get("description", "").replace("\\|", "|")
        links = [cell for cell in table_cells(block.text) if _LINK.fullmatch(cell) and "://" not in cell]
        place = " ".join([cells.get("name", ""), cells.get("path") or next(iter(links), "")])
        return cells.get("name", ""), description, place
    found = _LEAD.match(LIST_MARKER.sub("", block.text).partition("\n")[0])
    if not found:
        return "", "", ""
    below = [line.strip() for line in document.lines[block.start : block.last] if line.strip()]
    return found["name"], found["rest"] or LIST_MARKER.sub("", next(iter(below), "")), found["name"]


def _listed(document: Document, block: Block) -> Listed:
    written, description, place = _parts(document, block)
    written, place = written[:_LONGEST_NAME], place[: 2 * _LONGEST_NAME]
    name = re.sub(r"^\W+|[\s*`\]:：/]+$", "", _LINK.sub(r"\1", written)).replace("\\", "")
    paths = [(a or b).removesuffix(".md") for a, b in _PATH.findall(unquote(place).replace("memory/", ""))]
    paths += [unquote(target).split("/")[0].removesuffix(".md") for _, target in _LINK.findall(place)]
    return Listed(name, frozenset(filter(None, map(bare, [name, *paths]))), description.strip(), block)


def _group(block: Block) -> tuple[object, ...]:
    return (block.kind, block.level, block.headings)


def read_index(document: Document, existing: Collection[str]) -> list[Listed]:
    """The projects that it lists. Rules and remarks stand in it too, so a line must look like a project."""
    blocks = [
        block
        for block in document.blocks
        if not block.quoted
        and (block.kind, block.level > 1) in (("row", False), ("item", False), ("heading", True))
    ]
    lines = [line for line in (_listed(document, block) for block in blocks) if line.name]
    sure = {_group(line.block) for line in lines if not line.keys.isdisjoint(existing)}
    kinds = {line.block.kind for line in lines if _group(line.block) in sure}

    def is_project(line: Listed) -> bool:
        block = line.block
        if block.kind == "heading":
            return not line.keys.isdisjoint(existing)
        if _group(block) in sure:
            return True
        if block.parent:
            return any(_COLUMNS["name"].search(fold(cell)) for cell in table_cells(block.parent.text))
        return kinds <= {"item"} and LIST_MARKER.sub("", block.text).startswith(("[", "**", "`"))

    return [line for line in lines if is_project(line)]


def _like(example: str, name: str, target: str) -> str:
    """The name, dressed as `example` is."""
    name = re.sub(r"([\[\]*|])", r"\\\1", name)
    if "[[" in example:
        return f"[[{name}]]"
    if _LINK.search(example[:_LONGEST_NAME]):
        name = f"[{name}](<{target}>)" if re.search(r"[\s()]", target) else f"[{name}]({target})"
    mark = next((mark for mark in ("**", "`") if example.startswith(mark)), "")
    return f"{mark}{name}{mark}"


def _row(header: Block, example: Block | None, values: dict[str, str], target: str) -> str:
    roles = _columns(header)
    cells = []
    for role, cell in zip(
        roles, [*(table_cells(example.text) if example else ()), *[""] * len(roles)], strict=False
    ):
        if role == "name":
            cells.append(_like(cell if example else "[a](b)", values["name"], target))
        elif role == "path":
            lead = next((p for p in (f"{layout.PROJECTS}/", "projects/", "./") if p in cell), "")
            shown = target.partition("/")[0] + "/" if "/" in target and ".md" not in cell else target
            cells.append(_like(cell, lead + shown, target))
        else:
            cells.append(values.get(role or "", "").replace("|", "\\|"))
    return f"| {' | '.join(cells)} |"


def _item(example: Block | None, values: dict[str, str], target: str) -> str:
    written = example.text.partition("\n")[0] if example else "- [a](b) — c"
    marker = re.sub(r"\d+", lambda n: str(int(n[0]) + 1), m[0]) if (m := LIST_MARKER.match(written)) else "- "
    found = _LEAD.match(LIST_MARKER.sub("", written))
    gap = (found["gap"] if found and found["gap"].strip() else "") or " — "
    name = _like(found["name"] if found else "", values["name"], target)
    return marker + name + (gap + values["description"] if values["description"] else "")


def add_to_index(
    document: Document, listed: list[Listed], name: str, target: str, description: str, today: date
) -> None:
    """Add a project after the last live one, in its style. `target` is its page, relative to the index."""
    values = {"name": name, "description": one_line(description), "date": today.isoformat()}
    live = [line.block for line in listed if not _ENDED.search(fold(" ".join(line.block.headings[-1:])))]
    example = [block for block in live if _group(block) == _group(live[0])][-1] if live else None
    headers = [b for b in document.blocks if b.kind == "header" and _COLUMNS["name"].search(fold(b.text))]
    if example and example.parent:
        document.insert(example.last, [_row(example.parent, example, values, target)])
    elif example and example.kind == "heading":
        body = ["", inert_line(description)] if description else []
        heading = f"{'#' * example.level} {_like(example.text, name, target)}"
        document.insert(example.last, ["", heading, *body])
    elif example:
        document.insert(example.last, [_item(example, values, target)])
    elif headers and not listed:
        document.insert(headers[0].last, [_row(headers[0], None, values, target)])
    elif listed:  # all under "Archived" or the like: above that section
        above = [b for b in document.blocks if b.kind == "heading" and b.start < listed[0].block.start]
        document.insert(above[-1].start - 1, [_item(None, values, target), ""])
    else:
        gap = [""] if document.lines and document.lines[-1].strip() else []
        document.append([*gap, _item(None, values, target)])
