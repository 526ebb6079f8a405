"""When two titles, or two names of a channel, are the same."""

import re
import unicodedata

from jizhu.text.normal import bare, fold

CHANNEL_NAMES = (
    ("xiaohongshu", "小红书", "xhs", "rednote"),
    ("wechat", "微信公众号", "公众号", "weixin", "wechatmp", "gongzhonghao"),
    ("zhihu", "知乎"),
    ("weibo", "微博"),
    ("douyin", "抖音"),
    ("bilibili", "哔哩哔哩", "b站"),
    ("feishu", "飞书"),
    ("juejin", "掘金"),
    ("twitter", "推特", "x"),
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_TELLING = re.compile(r"(?P<language>c\+\+|[cf]#)|(?P<gap>(?<=\d)[\W_]+(?=\d))|.", re.DOTALL)
_NEAR = 0.7


def title_key(title: str) -> str:
    """The same for any spacing, width, case or punctuation, but for the marks that make another name or
    number: C++ is not C#, and v1.2 is not v12 (though it is v1-2)."""
    folded = _THOUSANDS.sub("", fold(title))
    kept = (
        "." if part["gap"] else part[0]
        for part in _TELLING.finditer(folded)
        if part.lastgroup or unicodedata.category(part[0])[0] in "LNM"
    )
    return "".join(kept) or "".join(folded.split())


def channel_names(channel: str) -> tuple[str, ...]:
    """The names that a channel goes by, normalised. The first is its key."""
    name = title_key(channel)
    return next((names for names in CHANNEL_NAMES if name in names), (name,))


def _pairs(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(max(len(text) - 1, 1))}


def is_near_duplicate(title: str, other: str) -> bool:
    """Whether a reader might take them for one article: reworded a little, or with a part added."""
    shorter, longer = sorted((bare(title), bare(other)), key=len)
    if shorter and shorter in longer and 2 * len(shorter) >= min(len(longer), 16):
        return True
    ours, theirs = _pairs(shorter), _pairs(longer)
    return bool(shorter) and 2 * len(ours & theirs) >= _NEAR * (len(ours) + len(theirs))
