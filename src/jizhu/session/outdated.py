"""The owner's own words for a note that has ended since.

"Remember, we ship on Wednesday" and the note "We ship on Wednesday" have different ids, so the ledger ends
only the note. The message must not go on speaking for it.
"""

import re
from datetime import tzinfo
from functools import cached_property

from jizhu.recall.passage import Passage
from jizhu.recall.results import Hit
from jizhu.records.facts import read_statement
from jizhu.records.ledger import Versions
from jizhu.records.state import heard_at, stamp
from jizhu.text.normal import bare
from jizhu.text.tokens import count_tokens
from jizhu.workspace import layout

_DISTINCT_TOKENS = 4
_FRAME = re.compile(
    "^(?:ok(?:ay)?|also|please|remember(?:this|that)?|note(?:that)?|fyi|keepinmind(?:that)?|fortherecord"
    "|fromnowon|goingforward|wedecided(?:that|to)?|decision|rule"
    "|好的|对了|另外|请|帮我|记住|记一下|记下|记得|别忘了|注意|以后|今后|从现在起|决定了?)+|(?:please|thanks|[吧啊哦哈])+$"
)
"""What a message adds around a note without changing it."""


class Outdated:
    def __init__(self, versions: Versions, zone: tzinfo | None) -> None:
        self._versions, self._zone = versions, zone

    @cached_property
    def _ended(self) -> list[tuple[str, str]]:
        notes = ((read_statement(e.text, in_retain=True).text, e.at) for e in self._versions.ended.values())
        return [
            (_FRAME.sub("", bare(words)), stamp(at.astimezone(self._zone)))
            for words, at in notes
            if count_tokens(words) >= _DISTINCT_TOKENS
        ]

    def is_echo(self, note: Passage | Hit) -> bool:
        if not self._versions.ended or not (said := heard_at(note.text, layout.day_of(note.path))):
            return False
        words = _FRAME.sub("", bare(read_statement(note.text, in_retain=True).text))
        return any(said <= until and old == words for old, until in self._ended)
