"""The plain ways of saying that something is not to be kept. They need no model, so they always hold."""
# ruff: noqa: E501

import re
from typing import Literal

from jizhu.language.messages import is_small_talk
from jizhu.text.normal import bare, fold
from jizhu.text.patterns import regex

_ASKING = r"""(?:(?:(?:this|that|it)(?:\ (?:one|part|bit))?(?:'s|\ is|\ was|\ stays)\ |keep\ (?:this|that|it)\ )?
        (?:strictly\ |totally\ )?off[ -]the[ -]record(?:\ for\ (?:now|a\ \w+))?
      | (?:do\ not|don'?t|never)\ (?:remember|record|save|store|log|keep|note|write)\ (?:any\ of\ )?
        (?:this|that|it|the\ following|what\ (?:follows|i\ (?:just\ said|say\ next)|i'm\ about\ to\ (?:say|tell\ you)))
        (?:\ (?:one|message|part|bit|down|anywhere|(?:in|to)\ (?:your\ )?(?:memory|notes)))*
      | (?:(?:刚才|刚刚|上面|下面|接下来|以下)(?:我?要?说)?的?)?(?:[这那][个条句段件些]?(?:话|事儿?|消息)?|内容|话|事)?
        你?就?先?请?都?(?:千万)?(?:别|不要|不用|不许|勿)(?:把(?:它|[这那][个条句段件]?[话事]?))?
        (?:记(?:下来|下|录|住|着)?(?:下来)?|保存|存下来|(?:记|写|存)[进入到](?:记忆|笔记|日志)里?)(?:这[个条句段件]?[话事]?)?[了啊哈哦呀]?
    )"""
# Emoji and Markdown's stars end a clause too. Quotation marks mention the words, and other signs are code.
_EDGE = r"(?:[,.:;!?~*()\[\]\n-]|[^\w\x00-\x7f“”「」《》])"
_POLITE = r"(?:(?:please|pls|and|but|so|ok|okay|oh|hey|btw|also|just|@\w+)\ )*"
_PROPOSAL = r"(?:(?:(?:can|could|shall)\ (?:we|i)|let'?s)\ (?:go|talk|speak|stay)\ |(?:can|could|let'?s)\ (?:we\ |you\ )?(?=keep))?"
_NEW_CLAUSE = r"\ (?:but|because|i|my|we|our|he|she|they)\b"
_PLAIN = regex(
    # It is a clause of its own: "don't save this file" and 别记错了 ask something else.
    rf"""(?:^['"“「]?|(?<={_EDGE})\ *|(?<=[^\x00-\x7f]\ )){_POLITE}{_PROPOSAL}{_ASKING}(?:\ (?:please|pls|though|ok|okay))?
         (?:\ *(?:{_EDGE}|$)|(?<=[^\x00-\x7f])\ |(?={_NEW_CLAUSE})|["”」](?=\ *[,:]|{_NEW_CLAUSE}))
       | ^off[ -]the[ -]record\b"""
    # The forms that we tell people to use also hold where no sign sets them off.
    rf"""| \b(?:but|so|and|please)\ (?:do\ not|don'?t)\ (?:save|record|store|log)\ this(?=\ *(?:{_EDGE}|$))
       | (?<![特分个区识告级类性])别记下来(?![源自])""",
    re.VERBOSE,
)
_AHEAD = regex(
    r"follow|next|about to|for now|for a|下面|接下来|以下|^\W*off.the.record|(?:go|talk|speak) off|:$"
)
_EDGE_CHARACTERS = 400

Reach = Literal["this", "next", "last"]


def off_the_record(text: str) -> Reach | None:
    """Which message is meant: this one or, if it says nothing else, the owner's next or last."""
    # Deep in a long text, the words are more likely someone else's.
    ends = [text] if len(text) < 2 * _EDGE_CHARACTERS else [text[:_EDGE_CHARACTERS], text[-_EDGE_CHARACTERS:]]
    folded = "\n".join(map(fold, ends)).strip()
    if not _PLAIN.search(folded):
        return None
    if bare(rest := _PLAIN.sub(" ", folded)) and not is_small_talk(rest):
        return "this"
    return "next" if _AHEAD.search(folded) else "last"


def is_off_the_record(text: str) -> bool:
    return off_the_record(text) is not None
