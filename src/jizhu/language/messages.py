"""A chat message as its author typed it: without the host's wrapping, and in sentences."""
# ruff: noqa: E501

import re

from jizhu.text.inert import without_quoted_blocks
from jizhu.text.normal import fold
from jizhu.text.patterns import regex
from jizhu.text.tokens import count_tokens

_READ_CHARACTERS = 4000
_WRAPPING = regex(
    r"""^[^\n]{0,80}\(untrusted[^\n)]{0,60}\):\s*```\w*\n(?s:.{0,20000}?)```
      | ^System:\ \[[^\n]*
      | ^\[(?:message_id|media\ attached)\b[^\n]{0,500}\]$
      | ^\[(?:[A-Z][^\]\n]{0,80}\ )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,10}(?:UTC|GMT|Z)[^\]\n]{0,6}\]
      | \[\[\s*reply_to[^\]\n]{0,80}\]\]""",
    re.VERBOSE | re.MULTILINE,
)
_FROM_THE_HOST = regex(
    r"""[\W_]*(?:HEARTBEAT_OK|NO_REPLY|ANNOUNCE_SKIP|REPLY_SKIP)[\W_]*$
      | (?=(?s:.{0,600})\b(?:reply|respond|回复)\W{0,3}(?:with\W+)?(?:only\W+|exactly\W+)?(?:HEARTBEAT_OK|NO_REPLY))
        (?:Read\ HEARTBEAT|Follow\ the\ heartbeat|Run\ the\ following|If\ nothing|(?s:.{0,80})(?:heartbeat|心跳))
      | Read\ HEARTBEAT\.md | \[(?:OpenClaw\ )?heartbeat\b | \[cron: | \[Inter-session\ message\]
      | \[Subagent\ (?:Context|Task)\] | Pre-compaction\ memory\ flush | A\ new\ session\ was\ started\ via\ /
      | The\ conversation\ history\ before\ this\ point\ was\ compacted
      | /(?:new|reset|compact|model|think|thinking|verbose|reasoning|status|help|stop|usage|queue|approve)(?:\s|$)
      | /[a-z][\w@-]{0,40}$""",
    re.VERBOSE | re.IGNORECASE,
)
_COURTESIES = r"""\b(?:thank\ you|thanks|thx|ty|cheers|so\ much|very\ much|a\ lot|appreciated?(?:\ it)?|much|well\ done
          |hi|hello|hey|yo|there|good\ (?=morning|afternoon|evening|night)|morning|afternoon|evening|night|bye|goodbye|goodnight
          |see\ (?:you|ya)|later|how\ are\ you(?:\ doing|\ today)?|how's\ it\ going|what's\ up|are\ you\ there|you\ too
          |lol|lmao|(?:ha)+h?|hm+|oh|ah|wow|oops|brb|one\ sec|hang\ on|mate|buddy|man)\b
      | 不客气|谢谢|多谢|感谢|谢|辛苦|麻烦|你好|您好|早上好|早安|早|中午好|下午好|晚上好|晚安|再见|拜拜|回头见|回头聊|明天见
      | 在吗|在不在|在么|稍等|等一下|厉害|666+|[哈嘿呵嘻嗨啊呀吧呢啦了的你哇嘞哒咯] | [\W_]"""
_ASSENTS = r"""\b(?:ok(?:ay|ie|ey)?|k+|ye(?:s|ah|p|a)|yup|sure(?:\ thing)?|no\ (?:problem|worries)|no(?:pe)?|nah|np
          |got\ it|gotcha|noted|understood|roger|copy|will\ do|all\ ?right|right|fine|cool|great|nice(?:\ one)?
          |perfect|awesome|lovely|brilliant|excellent|good|sounds|looks|makes\ sense|fair\ enough|i\ see|lgtm
          |go\ ahead|go\ on|carry\ on|continue|keep\ going|proceed|please|pls|that(?:'s|\ works|\ helps)?|works
          |to\ me|for\ me|job|work|tomorrow|then|again|mm+|exactly|indeed|agreed)\b
      | 好的|好滴|好嘞|好哒|收到|明白|知道|了解|懂|晓得|可以|没问题|没事|没错|不错|继续|就这样|先这样|是的|太棒|真棒|很好|挺好
      | 完美|漂亮|[好行嗯恩哦噢喔对是成中棒赞牛]"""
_COURTESY = regex(f"(?:{_COURTESIES})*+", re.VERBOSE)
_PLEASANTRY = regex(f"(?:{_COURTESIES}|{_ASSENTS})*+", re.VERBOSE)
_QUESTION = regex(
    r"[^,;:。、—]*[?吗]|wh(?:at|ere|en|o|ich|y)(?:'?s| (?:is|are|was|were|do|does|did)) [^,;:.—]*"
)
_QUESTION_TOKENS = 16
_ASIDE_TOKENS = 3
_FENCE = regex(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*|\Z)", re.MULTILINE | re.DOTALL)
_SENTENCE_END = regex(
    r"(?<=[。！？])(?![”」』）。！？])|(?<=[!?])\s+|(?<=[^\x00-\x7f][!?])|"
    r"(?<=[^\s.]{2}\.)(?<!\b(?:Mr|Ms|Dr|St|vs|No)\.)(?<!\bMrs\.)(?<!e\.g\.)(?<!i\.e\.)\s+"
)
_DECORATION = regex(r"^\s*(?:#{1,6}|[-*+•]|\d{1,2}[.)、])\s+|\*\*")


def typed_text(message: str) -> str:
    """Without our own recalled block and the channel's metadata. Empty if the host wrote the message."""
    text = _WRAPPING.sub("", without_quoted_blocks(message.replace("\r\n", "\n"))).strip()
    return "" if _FROM_THE_HOST.match(text) else text


def is_small_talk(text: str) -> bool:
    """A greeting, a thank-you or a bare acknowledgement, and nothing else."""
    return len(text) < 200 and _PLEASANTRY.fullmatch(fold(text)) is not None


def is_courtesy(text: str) -> bool:
    """Small talk that cannot be an answer."""
    return len(text) < 200 and _COURTESY.fullmatch(fold(text)) is not None


def ends_of(text: str) -> str:
    """In a very long message the author's own words stand before and after what was pasted."""
    if len(text) <= 2 * _READ_CHARACTERS:
        return text
    return f"{text[:_READ_CHARACTERS]}…\n…{text[-_READ_CHARACTERS:]}"


def prose_lines(text: str) -> list[str]:
    """The lines that are the author's own prose: no code, no quotation, no list marker."""
    lines = (line for line in _FENCE.sub("", text).splitlines() if not line.lstrip().startswith((">", "|")))
    return [words for line in lines if (words := _DECORATION.sub("", line).strip())]


def sentences(line: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(line) if (sentence := part.strip())]


def is_bare_question(text: str) -> bool:
    """Whether it is short questions of one clause each, and so states nothing."""
    said = (
        [fold(sentence) for sentence in sentences(text) if count_tokens(sentence) > _ASIDE_TOKENS]
        if len(text) < 400
        else []
    )
    return bool(said) and all(
        count_tokens(one) <= _QUESTION_TOKENS and _QUESTION.fullmatch(one) for one in said
    )
