"""The plain forms of "remember this", "forget that" and "remind me": commands, which need no model."""

import re

from jizhu.text.normal import fold, is_chinese
from jizhu.text.patterns import regex

_LEAD = (
    r"\W*(?:(?:(?:ok|okay|oh|and|also|hey|btw|please|pls|(?:can|could|will) you)\b"
    r"|对了|另外|还有|好的|哦|请|麻烦|你|帮我|给我)\W*)*"
)
_REMEMBER = regex(
    rf"(?s){_LEAD}(?:remember(?: (?:that|this|i|my|our|we)\b| ?[:,])|(?:make a )?note (?:that|this|down)\b"
    r"|记住(?![了没吗])|记一下|记下来)\W*\w.*[^?吗]$"
    r"|.{4,}[,.;。 ](?:please |请|你要?|帮我)?(?:(?<=[,.;] )remember (?:that|this)|记住|记一下)[.!。]*$"
)
_FORGET = regex(rf"{_LEAD}(?:forget (?:that|what) (?:i|my|we|our)\b|忘掉)")
_REMIND = regex(
    r"(?i)(?:(?:please|pls|can you|could you) )*\bremind me\b(?! (?:wh\w+|how|again)\b)"
    r"|(?:请|請|麻烦|记得|記得|到时候|你)*提醒(?:一下)?我(?:一下)?(?!们)"
)
_WHEN_THEN_WHAT = regex(r"(?is)\W*(.{0,40}?)\b(?:to|about|that)\b(.+)")
_CLAUSE_START = regex(r"(?s).*[.!?。！？\n]")


def asks_to_remember(text: str) -> bool:
    return _REMEMBER.match(fold(text[:2000]).strip()) is not None


def asks_to_forget(text: str) -> bool:
    return _FORGET.match(fold(text[:200]).strip()) is not None


def asks_for_a_reminder(text: str) -> bool:
    """It opens with the words, or with no more than a day before them, and is no question."""
    found = _REMIND.search(text[:200])
    before = re.sub(f"^{_LEAD}", "", fold(text[: found.start()])) if found else ""
    is_opening = len(before) <= 8 if is_chinese(before) else not before
    return (
        bool(found)
        and is_opening
        and not re.search("[别不没]", before)
        and text.rstrip()[-1] not in "?？吗了"
    )


def reminder_in(text: str) -> str | None:
    """What is to be done and when, without the asking: "call Ida on Friday", 交房租 周五."""
    if not (found := _REMIND.search(text)):
        return None
    before = re.sub(f"(?i)^{_LEAD}", "", _CLAUSE_START.sub("", text[: found.start()])).strip(" ,，")
    after = re.split(r"[。！？!?\n]|\.\s", text[found.end() :])[0].strip(" ,，:：.")
    if not is_chinese(found[0]) and (parts := _WHEN_THEN_WHAT.fullmatch(after)):
        words = [parts[2], parts[1], f"({before})" if before else ""]
    else:
        words = [after, before]
    return " ".join(filter(None, map(str.strip, words))) or None
