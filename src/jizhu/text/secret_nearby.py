"""Secrets that stand near their label, before or after it, whatever the words between.

The more a value looks like a secret, the less the sentence has to say that it is one.
"""
# ruff: noqa: E501

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from jizhu.text.secret_values import (
    GROUPS,
    HIDDEN,
    SPACED_DIGITS,
    Look,
    Span,
    is_grammar,
    is_no_secret,
    is_ordinary,
    look_of,
    phrase_in,
)

Label = Literal["password", "credential", "token", "key", "pin", "lock", "phrase", "login"]


class Wants(NamedTuple):
    anywhere: tuple[Look, ...]
    """In the label's sentence."""
    pointed_at: tuple[Look, ...]
    """Only where the sentence gives the value: "… is X", "use X as …", 改成X."""


WANTS: dict[Label, Wants] = {
    "password": Wants(("ornate", "random", "capital", "groups"), ("mixed", "hex", "digits", "slug")),
    "credential": Wants(("ornate", "random", "groups"), ("hex", "capital")),
    "token": Wants(("random",), ("hex", "ornate", "capital")),
    "key": Wants((), ("random", "hex", "ornate", "groups")),
    "pin": Wants((), ("digits",)),
    "lock": Wants((), ("digits",)),
    "login": Wants(("ornate",), ("random",)),
    "phrase": Wants((), ()),
}

CHANGING = r"(?i)chang|set\b|updat|switch|rotat|default|\bfrom\b"
"""After such a word, "to" leads to the value, and not to whoever gets it."""

_REACH = 120
_WORDS_APART = 14
_NEAREST = 4
_LINES_BELOW = 30
_VALUE = rf"{GROUPS}|{SPACED_DIGITS}|\x01+|(?:(?!\\[n\"]|<!--|-->)[!#-&(-+\--:<-_a-{{}}~])+"
_WORTH_A_LOOK = r"\d|[!@#$%^&*~]\w|[A-Za-z]{12}|\b[A-Za-z]{4}[ -][A-Za-z]{4}[ -][A-Za-z]{4}[ -][A-Za-z]{4}\b"
_PAIR = r"[\w.@+-]{2,40}(?:/|:|----)(?=[^/:]+$)"
_SENTENCE_END = r"[。！？；]|[.!?;] |\\n"
_LINK = r"""(?:\b(?:is|was|are|be|being|as|to|now|its|it's|just|still|use|using|try|enter|type|punch\ in|press|with)\b|'s\b
    |[:：=＝,，—–→>|-]|[是为為成係系用按输輸入填设設置了啊呀就的]|给你|如下|[\s*`"'“”「」『』【】(（)）\[])"""
_SAYS_SO = r"(?i)\b(?:is|was|are|be|being|as|to|now|its|use|using|try|enter|type|punch|press|with)\b|'s\b|[:：=＝→>|—–是为為成係用按输輸填设設]|给你|如下"
_GIVES_AFTER = r"""(?xi)[\s!*`"'”」』】]*(?:[(（,，—–<←-]+\s*(?:th(?:at|is)|it|the|这|那|就?是)|[—–←]|<-|-\ |(?:is|was|as|should\ be|will\ be)\b|[就才]?是|[这那]个?就?是|[当作做]|就能|可以)"""
# A value belongs to the nearest thing that is named before it.
_OTHER_THING = r"""(?xi)(?:(?<![a-z])(?:user(?:\ ?name)?|name[ds]?|called|account|e-?mail|ssid|network|host(?:name)?|server|ids?|uuid|number|no\.|ticket|issue|bug|pr
      |order|serial|model|version|build|commit|branch|tag|hash|digest|checksum|fingerprint|thumbprint|sha\d*|md5|address|contract|mint|port|room|flat|unit|ext(?:ension)?|phone|call|dial
      |file|path|folder|page|doc|field|column|variable|function|length|limit|count|size|iterations|rounds|timeout|ttl|error|status|ref(?:erence)?|case|hint|policy|prefix|public\ key
      |(?:promo|coupon|discount|error|zip|postal|area)\ code|year|expire[sd]?|since|until|costs?|price)
    | [号號名称稱单單址件径徑段数數度限期间間口户戶本型交值格费拨撥打叫花买卖]|返回|节点|群|指纹|哈希|公钥|变量|规则|提示|错误码?|报错|状态码|优惠码|房间|电话|热线|客服|邮编)$"""
_PLACE_BEFORE = r"(?i)(?:\b(?:on|for|of|at|from|in|into|via|by|under|see|about|per|than|shared\ with)(?: the| my| our| a)?|[在给給从從见見找问問跟]|(?<![!-~])(?<![!-~] )和|[发發寄]到)\s*[`\"']?$"
_KEYED_IN = r"(?i)\b(?:key|punch|type|put) in $"
_PRODUCT = r"[A-Za-z.-]+\d\d?(?:\.\d+)*[A-Za-z]*|[A-Z]{2,4}-?\d+"
"""Windows11, web01, AES256."""
_NOT_ALONE = r"(?i)\s?(?:[的上里裡中]|这台|那台)"
_UNIT_AFTER = r"""(?xi)\ ?(?:[%/年版月日天号號位次个個条條元块塊秒分小人室房楼字行]|[-:.]\d
    |(?:times|chars?|characters|digits|bits?|bytes|days|hours|sec\w*|ms|min\w*|users|accounts|attempts|tokens|rounds|iterations|dollars|usd|[mck]m|kg|[kmg]b|[a-z]{3,}s(?<!ss)(?<!works)(?<!opens)(?<!locks)(?<!thanks))\b)"""
_INSTEAD = r"(?i)[\s,，`\"']*(?:to|or|not|(?:and )?now(?: it'?s)?|(?:the )?(?:new|old) one(?: is)?|->|→|或者?|(?:不|而)?是|[改换換][成为為]了?|现在是|[新旧]的是?)[\s:：`\"']*"
_LEADS_TO_PASSWORD = r"(?i)(?:(?:@[\w.-]+|(?:root|admin(?:istrator)?)|\d{11})(?: and|[,，])? +|(?:\b(?:open|(?:un)?lock|unzip|encrypt)(?:s|ed)?(?: \w+){0,2} with|\btype|\benter) +|输入? ?)$"
_DESCRIPTION = r"(?i)(?:[^\x00-\x7f]位数?字?| (?:is|was|to) (?!in |on |at )[a-z' ]{1,40}[,:(] ?|[还就都也]?[是为](?![在由从用])[\u4e00-\u9fff]{1,14}(?:\w{0,8}[，,：:（ ])?)"
"""The label is said to be something, which the value then spells out: "is my birthday, 031288", 是默认的111111."""
_TOPIC = r"""(?xi)s?[ _-]?(?:polic|rule|field|manager|hash|strength|bug|prompt|form\b|page|reset\ (?!to\b)|model|meal|sauce|file|review|len|attempt|test|job|rotation|sync|dialog|expiry)
    | 的?(?:管理器|强度|策略|规则|输入框|框|模块|功能|字段|加密|校验|学|服务|系统|型号|同步|库|过期策略)"""
"""In "password policy" the label only says what kind of policy."""
_HARDWARE = r"""(?xi)(?<![a-z])(?:gpio|led|pwm|i2c|spi|uart|adc|sda|scl|gnd|vcc|arduino|esp\d+|stm32|raspberry|board|header|connector|sensor|relay
    |servo|motor|signal|chip|socket|define|const|int|version|pin\ \S+\ to|commit|message|post|issue|map)(?![a-z])|引脚|针脚|管脚|接口|排[线针]|芯片|板"""
_POSTAL = r"(?i)\b(?:address|ship\w*|deliver\w*|post(?:al)?|courier|road|street|nagar|district|city|area|india)\b|pin ?code|(?-i:[(,] ?[A-Z][a-z]{3}|[A-Z][a-z]{3,},)"
_OWNED = r"(?i)\b(?:card|bank\w*|atm|debit|credit|sim|i?phone|ipad|tablet|laptop|windows|unlock|lock|door|safe|alarm|voicemail|upi|app|wallet|account|login|wps|user|admin)(?![a-z])|[卡锁码碼]"


def line_around(text: str, start: int, end: int) -> Span:
    left, right = max(start - _REACH, 0), min(end + 2 * _REACH, len(text))
    stop = text.find("\n", end, right)
    return text.rfind("\n", left, start) + 1 or left, right if stop < 0 else stop


def is_other_pin(text: str, start: int, end: int, value: str) -> bool:
    """A pin on a circuit board, or India's postal code."""
    left, right = line_around(text, start, end)
    line = text[left:right].replace("_", " ")
    if re.search(_OWNED, line):
        return False
    is_constant = text[start - 1 : start] == "_"
    return is_constant or bool(re.search(_HARDWARE, line) or (len(value) == 6 and re.search(_POSTAL, line)))


def is_quantity(text: str, end: int) -> bool:
    """Whether the number that ends here counts or measures something."""
    return re.compile(_UNIT_AFTER).match(text, end) is not None


class Value(NamedTuple):
    start: int
    end: int
    look: Look | None
    """None for one that is masked already."""
    is_paired: bool
    """Whether it is the second half of `admin/…`."""


def values_in(text: str, start: int, end: int) -> Iterator[Value]:
    for found in re.compile(_VALUE).finditer(text, start, end):
        if found[0][0] == HIDDEN:
            yield Value(*found.span(), None, False)
            continue
        if len(found[0]) < 3 or (len(found[0]) < 12 and found[0].isalpha()):
            continue
        at = found.end() - len(word := found[0].lstrip("([{<>*:=-"))
        word = word.rstrip(".:)]}>*?")
        if named := re.match(r"[\w.-]{1,40}=(?=[^=]{8})", word):
            word, at = word[named.end() :], at + named.end()
        pair = None if is_no_secret(word) or (len(word) > 30 and look_of(word)) else re.match(_PAIR, word)
        word, at = (word[pair.end() :], at + pair.end()) if pair else (word, at)
        if look := look_of(word):
            is_paired = pair or re.search(r"[A-Za-z0-9] ?[/／] ?$", text[max(at - 4, 0) : at])
            yield Value(at, at + len(word), look, bool(is_paired))


def _is_claimed(before: str) -> bool:
    """Whether the words before a value say that it is something else."""
    return re.search(_OTHER_THING, re.sub(f"(?xi){_LINK}+$", "", before[-40:])) is not None


def _words_in(gap: str) -> float:
    return len(re.findall(r"[!-~\x01]+", gap)) + len(re.findall(r"[\u3400-\u9fff]", gap)) / 2


def _ends_clause(text: str, value: Value, line: Span) -> bool:
    return (
        re.compile(r"[了啦吧哈呀啊哦]?\s*(?:$|[,，.。;；!！)）|])").match(text, value.end, line[1])
        is not None
    )


def _is_given(text: str, label: Span, value: Value, line: Span) -> bool:
    """Whether the sentence hands the value over, rather than mentioning it."""
    if value.start < label[0]:
        return re.compile(_GIVES_AFTER).match(text, value.end, label[1]) is not None or bool(
            re.search(
                r"(?i)(?:\b(?:use|try|enter|type|it'?s|with)|[用输入按])\s*$", text[line[0] : value.start]
            )
        )
    gap = text[label[1] : value.start]
    if re.search(r"(?i)\bto $", gap) and not re.search(CHANGING, text[line[0] : value.start]):
        return False
    link = re.search(f"(?xi){_LINK}*$", gap[-20:])
    if link and (re.search(_SAYS_SO, link[0]) or link[0] == gap):
        return True
    return _ends_clause(text, value, line) and _words_in(gap) <= (2 if value.look == "digits" else 5)


def _is_a_name(gap: str) -> bool:
    found = re.fullmatch(
        r"(?i)(?:[\s:：=是为用]|\b(?:as|is|are|with)\b)+([a-z][\w.-]{1,30})(?:[\s,，和密]|\band\b)+",
        gap,
        re.ASCII,
    )
    return found is not None and not is_ordinary(found[1]) and not is_grammar(found[1])


def _is_other_number(text: str, kind: Label, label: Span, value: Value, gap: str) -> bool:
    word = text[value.start : value.end]
    is_year = re.fullmatch(r"(?:19|20)\d\d(?:[01]\d[0-3]\d)?", word) and _words_in(gap) > 1
    is_short = len(word) < 4 and (_words_in(gap) > 1 or value.start < label[0])
    if is_year or is_short or is_quantity(text, value.end):
        return True
    return kind == "pin" and is_other_pin(text, *label, word)


def _follows_a_name(text: str, value: Value, gap: str, line: Span) -> bool:
    """After a user's name comes the password: `admin/…`, `lin@example.org and …`, `root …`."""
    if value.is_paired:
        word = text[value.start : value.end]
        return value.look in ("capital", "random") or (
            value.look == "mixed" and len(word) >= 8 and not word.isupper()
        )
    is_long = value.look == "mixed" and re.fullmatch(
        r"(?=.*[a-z]{2}).{8,}|[a-z]+\d{4,}", text[value.start : value.end]
    )
    return (value.look == "capital" or bool(is_long and _ends_clause(text, value, line))) and bool(
        re.search(_LEADS_TO_PASSWORD, text[line[0] : value.start]) or _is_a_name(gap)
    )


def _is_something_else(text: str, kind: Label, label: Span, value: Value, gap: str, line: Span) -> bool:
    """Whether the words around the value make it an id, a place, an owner or an amount."""
    is_after, lead = value.start >= label[1], text[line[0] : value.start]
    # "The password for the file is X" names a thing, but as the password's owner.
    is_owner = is_after and re.match(
        r"(?i)s?\s(?:for|of|to|on|my|our)\s.*(?:\b(?:is|was|to|it's)|:)\W*$", gap
    )
    if _is_claimed(gap if is_after else lead) and not is_owner:
        return True
    is_no_place = value.look == "random" or (gap == " of " and _ends_clause(text, value, line))
    if re.search(_PLACE_BEFORE, lead) and not (is_no_place or re.search(_KEYED_IN, lead)):
        return True
    if re.compile(_NOT_ALONE).match(text, value.end):
        return True
    return value.look == "digits" and _is_other_number(text, kind, label, value, gap)


def _fits(text: str, kind: Label, label: Span, value: Value, line: Span) -> bool:
    is_after, word = value.start >= label[1], text[value.start : value.end]
    gap = text[label[1] : value.start] if is_after else text[value.end : label[0]]
    lead, wants = text[line[0] : value.start], WANTS[kind]
    if _words_in(gap) > _WORDS_APART:
        return False
    if value.look == "ornate" and "ornate" in wants.anywhere:
        return not re.search(r"(?i)(?:ssid|name|名称?|叫)\W*(?:is|是)?\W*$", gap if is_after else lead)
    if kind != "login" and value.look != "random" and re.compile(_TOPIC).match(text, label[1]):
        return False
    if kind in ("login", "password") and _follows_a_name(text, value, gap if is_after else "", line):
        return _words_in(gap) <= 8
    if value.look not in wants.anywhere + wants.pointed_at:
        return False
    is_last = is_after and _ends_clause(text, value, line)
    if is_last and kind != "login" and len(word) >= 6 and re.fullmatch(_DESCRIPTION, gap):
        return True
    if _is_something_else(text, kind, label, value, gap, line):
        return False
    if value.look == "digits" and (word.endswith("#") or re.search(_KEYED_IN, lead)):  # on a keypad
        return True
    is_given = _is_given(text, label, value, line)
    if re.search(_SENTENCE_END, gap):
        return is_given and is_after and value.look in wants.anywhere
    if is_given or (value.look in ("hex", "random") and is_after and _words_in(gap) <= 2):
        return True
    # Right before its label, a name says whose password it is.
    is_owners_name = not is_after and value.look == "capital" and _words_in(gap) < 1
    if is_owners_name or (value.look in ("capital", "mixed") and re.fullmatch(_PRODUCT, word)):
        return False
    return value.look in wants.anywhere or (kind == "password" and value.look == "mixed" and is_last)


def _seed_phrase(text: str, label: Span) -> Iterator[Span]:
    """Twelve words or more that make no sentence."""
    words = r"(?<![A-Za-z])[A-Za-z]{3,8}(?:,? [a-z]{3,8}\b){11,}|(?:[\u4e00-\u9fff] ){11,23}[\u4e00-\u9fff]"
    for found in re.compile(words).finditer(text, max(label[0] - 250, 0), label[1] + 400):
        start = max(found.start(), label[1] + 1) if found.start() < label[1] < found.end() else found.start()
        if phrase := phrase_in(text[start : found.end()], 11):
            yield start, start + len(phrase)


def near(text: str, kind: Label, label: Span) -> Iterator[Span]:
    """The first value that fits, and any that is offered in its place: "changed from X to Y"."""
    if kind == "phrase":
        yield from _seed_phrase(text, label)
        return
    line = line_around(text, *label)
    if not re.compile(_WORTH_A_LOOK).search(text, *line):
        return
    values = [one for one in values_in(text, *line) if one.end <= label[0] or one.start >= label[1]]
    after = [one for one in values if one.start >= label[1]]
    last: Value | None = None
    for value in [*after[:_NEAREST], *values[: len(values) - len(after)][::-1][:_NEAREST]]:
        if value.look is None:
            last = value
            continue
        gap = text[last.end : value.start] if last and last.end <= value.start else None
        is_next = gap is not None and re.fullmatch(_INSTEAD, gap) and value.look in sum(WANTS[kind], ())
        is_former = value.start >= label[1] and re.search(
            r"(?:from |[从從由])$", text[label[1] : value.start]
        )
        is_former = is_former and kind in ("password", "pin") and re.compile(_INSTEAD).match(text, value.end)
        if (
            is_next
            or is_former
            or ((not last or value.look == "ornate") and _fits(text, kind, label, value, line))
        ):
            yield value.start, value.end
            last = value


def below(text: str, kind: Label, label: Span) -> Iterator[Span]:
    """Under a heading or a line that ends with the label: values that end a line and have few words before them."""
    ending = re.compile(
        r"(?i)s?(?: ?[(（][^)）\n]{0,30}[)）]|列表|清单|汇总|如下| list| below)?[ \t*:：]*\r?\n"
    ).match(text, label[1])
    if not ending or kind == "phrase":
        return
    lead = text[line_around(text, *label)[0] : label[0]].lstrip()
    is_title = lead.startswith(("#", "**")) or bool(re.search("[:：]", ending[0]))
    looks = ("ornate",) if kind == "login" else sum(WANTS[kind], ())
    at, seen = ending.end(), 0
    for line in text[at : at + 3000].split("\n")[:_LINES_BELOW]:
        start, at = at, at + len(line) + 1
        if not line.strip("`~ \r") or line.startswith("```"):
            if seen and not lead.startswith("#"):
                return
            continue
        if re.match(r"#{1,6} ", line) or (seen and not is_title):
            return
        seen += 1
        for value in values_in(text, start, start + len(line)):
            before = re.sub(r"^\s*(?:[-*+•]|\d+[.)、])?\s*", "", text[start : value.start])
            rest = text[value.end : start + len(line)]
            is_alone = not before.strip("`*\"' ")
            is_field = (is_title or before.startswith("value:")) and re.fullmatch(
                r"[^:：]{1,40}(?:[:：=|]| [-—])[\s*`\"']*", before
            )
            if value.look not in looks or not re.fullmatch(r"[\s`*\"'|]*(?:[(（].*)?", rest):
                continue
            if kind == "pin" and is_other_pin(text, *label, text[value.start : value.end]):
                continue
            if is_alone or (is_field and (value.look in WANTS[kind].anywhere or not _is_claimed(before))):
                yield value.start, value.end
