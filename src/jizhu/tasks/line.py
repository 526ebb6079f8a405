"""One task's line, taken apart: where its status is written, its own id, its project and its title."""

import re
from typing import Literal, NamedTuple

from jizhu.tasks import markers as words
from jizhu.tasks.markers import ANY_EMOJI, Status
from jizhu.text.inert import one_line
from jizhu.text.normal import bare
from jizhu.text.patterns import regex

BOX = regex(rf"[\[【［]([{re.escape(''.join(words.BOXES))}]?|\s{{2,3}}|[xX] | [xX] ?)[\]】］](?!\()")
_GAP = regex(r"\s*")
_EMOJI = regex(rf"(?:\*\*)?({ANY_EMOJI})")
_LEADING_WORDS = regex(
    r"(?:\*\*)?(?:[\[【]([^\]】]{2,14})[\]】](?!\()|(TODO|DOING|DONE|WIP|BLOCKED)\b[:：]?)(?:\*\*)?"
)
_TRAILING_WORDS = regex(
    rf"(?:(?<!\\)[(（\[【]|\s[-—–]\s|(?<!\\)(?:——|[:：→])\s?|(?<!\\)(?={ANY_EMOJI}))"
    rf"(?:(?:状态|狀態|[Ss]tatus)[:：]\s?)?"
    rf"\*{{0,2}}((?:{ANY_EMOJI}\s?)?[^\W\d_][\w' ]{{0,13}})\*{{0,2}}[)）\]】]?$"
)
_TRAILING_EMOJI = regex(rf"(?<!\\)([{''.join(words.EMOJI)}]\ufe0f?)(?:\s?[(（]?\d[\d/: -]{{2,16}}[)）]?)?$")
_STRUCK = regex(r"~~(?=\S)(.+?)(?<![\\\s])~~")
_OWN_ID = regex(
    r"(?:\*\*|`)?([\[【])?([A-Z]{1,8}-\d{1,6}|T\d{2,6}|#\d{1,6})(?![\w.-])[\]】]?(?:\*\*|`)?([:：])?",
    re.ASCII,
)
_NO_ID = regex(r"(?:GPT|GLM|SHA|UTF|ISO|RFC|AES|RSA|COVID|USB|IPV|HTTP|MD|WI)-")
_PROJECT = regex(r"(?<!\\)[(（](?:project|项目|項目)[:：] ?((?:\\.|[^\\()（）]){1,200})[)）]", re.I)
_BOLD = regex(r"(?<!\\)\*\*")
_ESCAPED = regex(rf"\\([!-/:-@\[-`{{-~（）【】：→—]|{ANY_EMOJI})|^\\")
_SPECIAL = regex(rf"[\\*~|#()（）\[\]【】:：→—]|(?<=\s)[-–]|{ANY_EMOJI}")


class Slot(NamedTuple):
    """A place where a task's status is written. Columns count from 0, and `end` is excluded."""

    kind: Literal["box", "emoji", "words", "struck"]
    line: int
    start: int
    end: int
    status: Status | None
    vague: bool = False


class Wording(NamedTuple):
    title: str
    slots: tuple[Slot, ...]
    own_id: str | None
    project: str | None
    is_placeholder: bool


def _leading(text: str, line: int, at: int, end: int) -> tuple[list[Slot], int]:
    slots = []
    if box := BOX.match(text, at, end):
        slots.append(Slot("box", line, *box.span(1), words.BOXES[box[1].strip() or " "]))
        at = _skip_gap(text, box.end(), end)
    if emoji := _EMOJI.match(text, at, end):
        sign = emoji[1][0]
        status = words.EMOJI.get(sign) or words.VAGUE_EMOJI[sign]
        slots.append(Slot("emoji", line, *emoji.span(1), status, sign in words.VAGUE_EMOJI))
        at = _skip_gap(text, emoji.end(), end)
    if (said := _LEADING_WORDS.match(text, at, end)) and (named := words.status_named(said[1] or said[2])):
        slots.append(Slot("words", line, *said.span(1 if said[1] else 2), named))
        at = _skip_gap(text, said.end(), end)
    return slots, at


def _trailing(text: str, line: int, at: int, end: int) -> tuple[list[Slot], int]:
    tail = max(at + 1, end - 40)
    said = _TRAILING_WORDS.search(text, tail, end)
    if said and (status := words.status_named(said[1])) and status != "open" and _is_verdict(said[1]):
        return [Slot("words", line, *said.span(1), status)], said.start()
    if said and bare(said[1]) in ("todo", "pending", "待办", "未开始", "未完成"):
        return [Slot("words", line, *said.span(1), "open")], said.start()
    if emoji := _TRAILING_EMOJI.search(text, tail, end):
        return [Slot("emoji", line, *emoji.span(1), words.EMOJI[emoji[1][0]])], emoji.start()
    return [], end


def _is_verdict(said: str) -> bool:
    """In "Invoices: archive" or "专栏：归档" the last word is the work itself."""
    return bare(said) not in ("archive", "complete", "review", "testing", "now", "归档", "取消", "暂停")


def _skip_gap(text: str, at: int, end: int) -> int:
    gap = _GAP.match(text, at, end)
    return gap.end() if gap else at


def read_wording(text: str, line: int, start: int, end: int | None = None) -> Wording:
    """Read `text[start:end]`, which is a line without its bullet or `#`s, or a table cell."""
    end = len(text[:end].rstrip())
    slots, at = _leading(text, line, _skip_gap(text, min(start, end), end), end)
    last, end = _trailing(text, line, at, end)
    slots += last
    rest = text[at:end]
    if (struck := _STRUCK.match(rest)) and not re.match(r"\s*[^\W\d]", rest[struck.end() :]):
        slots.append(Slot("struck", line, at, at + struck.end(), "done"))
        rest = struck[1] + rest[struck.end() :]
    own_id = None
    if (found := _OWN_ID.match(rest)) and not _NO_ID.match(found[2]):
        own_id = found[2]
        if (found[1] or found[3] or is_counted_id(own_id)) and rest[found.end() :].strip():
            rest = rest[found.end() :].lstrip(" -—:：")
    project = _PROJECT.search(rest)
    if project:
        rest = rest[: project.start()] + rest[project.end() :]
    rest = " ".join(_BOLD.sub("", rest).split())
    nothing = not rest.startswith("\\") and (words.is_placeholder(rest) or bool(words.STAMP.match(rest)))
    return Wording(
        unescaped(rest), tuple(slots), own_id, unescaped(project[1].strip()) if project else None, nothing
    )


def is_counted_id(own_id: str) -> bool:
    """Whether the board numbers its own tasks so, unlike OPS-12, which is some tracker's."""
    return re.fullmatch(r"(?:T|TASK|TODO)-?\d+|[A-Z]+-0\d+", own_id) is not None


def unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: found[1] or "", text)


def escaped(text: str) -> str:
    return one_line(_SPECIAL.sub(r"\\\g<0>", text))


def title_spellings(title: str) -> list[str]:
    """Ways to write a title, the plainest first. In the last, nothing passes for a mark, id or cell."""
    plain, safe = one_line(title), escaped(title)
    guarded = safe if safe.startswith("\\") else f"\\{safe}"
    harmless = not re.match(r"[#>|`~\[<+*=_-]|\d+[.)]\s", plain)
    return list(dict.fromkeys([plain, safe, guarded] if harmless else [guarded]))
