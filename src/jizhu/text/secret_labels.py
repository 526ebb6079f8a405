"""Secrets that a label gives away: `密码：…`, `API_KEY=…`, "the wifi password is …", a table's column.

The weaker the label and its link to the value, the more the value itself must look like a secret.
"""
# ruff: noqa: E501

import re
from collections.abc import Iterator
from typing import Literal

from jizhu.text.secret_nearby import CHANGING, Label, below, is_other_pin, is_quantity, near
from jizhu.text.secret_values import (
    GROUPS,
    SPACED_DIGITS,
    Span,
    is_mixed,
    is_no_secret,
    is_ordinary,
    look_of,
    phrase_in,
)

Link = Literal["sign", "verb", "space"]

# Lower-case words, found with str.find: far quicker over a whole workspace than one large pattern.
_STEMS = (  # noqa: SIM905
    "pas|pss|pw|puk|pat|psk|p/w|secret|token|key|pin|cvv|cvc|phrase|mnemonic|seed| words| code|combination|combo|cred|api|auth|mima"
    "|login|logon|sign in|log in|user|admin|root|account|ssh|wifi|wi-fi|lock|zip|opens|sudo|vpn|cookie|sk|ak|smtp|otp|2fa|wallet|arm|answer|rdp|encrypt|加密|门的|门码|門的|門碼|蜜码|验证|背面|管理员|钱包|提取码|暗号|密|口令|令牌|秘|私钥|私鑰|授权码|授權碼|助记词"
    "|助記詞|恢复|备用码|安全码|凭|锁|鎖|门禁|門禁|保险|账|帐|帳|用户名|登录|登陆|登入|解压"
).split("|")
_LONGER_THAN_ANY_WORD = 200
_FREE_SEARCHES, _SEARCH_EVERY = 200, 100
"""Looking around a label is slow. In a text that is all labels, it is done once in 100 characters."""
_LOCKED = "lock|locker|door|safe|alarm|garage|shed|building|entrance|buzzer|intercom|voicemail|ipad|i?phone"
_LABEL = rf"""(?xi)
    (?P<phrase>(?:seed|recovery|backup|wallet)\ (?:phrase|words)|(?<![a-z])seed(?=:|\ is)|mnemonic|助记词|助記詞|恢复(?:短语|词)|wallet|钱包)
  | (?P<password>(?<!1)(?:pa?s{{1,3}}\ ?w(?:[or]{{1,3}}[dt]|d)|pass\ ?(?:phrase|code))|(?<![a-z])(?:pw(?:or)?d|pw|p/w|psk|mima)(?![a-z])|(?<=[a-z]_)pass|(?:require|store|key)pass|(?-i:(?<=[a-z])P(?:wd|ass))
      | (?:wi-?fi|wpa2?|network|pre-?shared)\ key|(?:backup|recovery)\ code|(?<!流量|财富|摩斯)[密蜜][码碼马吗](?:短语|[锁鎖])?|密保答案|口令|恢复码|备用码|提取码|暗号|(?:security|secret|name)\ answer)
  | (?P<credential>(?:api|app|access|secret|private|deploy|licen[cs]e|master|signing|encryption|auth|account|recovery|product|stream)[ _-]?key
      | (?:client|app|api|webhook|jwt|totp|2fa|signing|shared)[ _-]?secret|(?<=_)secret|(?:access|auth|api|bot|refresh)[ _-]?token
      | [密秘私][钥鑰匙]|授权码|授權碼|凭[证据]|authenticator|[二两][次步]验证|(?<![a-z])(?:t?otp|2fa|(?-i:PAT))(?![a-z]))
  | (?P<token>(?<!page_)(?<!page)token|secret|令牌|cookie|(?-i:(?<![A-Za-z])(?:SK|AK|ak)(?![A-Za-z-]))|smtp)
  | (?P<pin>(?<![a-z])(?:pin|puk|cvv|cvc)(?:\ code|\ number|\ ?[码碼])?(?![a-z])|安全码|背面后?[三3]位数?)
  | (?P<lock>keypad|combination|combo|(?:lock|key)\ ?(?:box|safe|screen)|(?:pad|bike\ |door\ |smart\ |gym\ )lock|key(?=\ in\ \d)|(?<![a-z])(?:unlocks?|disarms?)(?![a-z])
      | (?:{_LOCKED}|security|access|entry)\ code|code(?=\ (?:for|to)\ (?:the|my|our)\ (?:\w+\ )?(?:{_LOCKED}))
      | [门門]禁[码碼]?|(?<![专部])[门門]的?[码碼]|[解开開门門][锁鎖]|[锁鎖]屏|保险[柜箱]|验证码)
  | (?P<key>(?<![a-z])(?:key|auth)(?=s?(?![a-z]))|api(?=[*`]*\ ?[:：|=]))
  | (?P<pass>(?<![a-z])pass(?![a-z]))
  | (?P<login>(?<![a-z])(?:cred(?:ential)?s?|log\ ?[io]n|sign\ in|user(?:name)?|admin(?:istrator)?|root|account|ssh|rdp|wi-?fi|(?:un)?zip|opens|locked|encrypted|sudo|vpn)(?![a-z])
      | [账帐帳][号號户密]|用户名|管理员|登[录陆入]|解压|加密)"""
_LINK = r"""(?xi)(?:(?![a-z])|(?<=[^\x00-\x7f]))["'`*」”]{0,3}
    (?:\ ?[(（][^)）\n]{1,30}[)）]\**)?
    (?:\ (?:for|of|to|on|at|I|we|they)(?:\ [\w.@'-]{1,40}){1,4}?(?=\ (?:is|was|to|(?:should|will)\ be)\b|:))?
    (?:(?P<sign>[ \t　]{0,8}(?:[:：＝]|=>?|:=|->|→)\*{0,2}(?P<below>[ \t]*\r?\n(?:```\w*\r?\n)?)?)
      | (?P<verb>(?:(?:\ is|\ was|\ has\ been)?\ (?:changed|reset|set|updated)\ to|(?:'s|\ is|\ was|\ (?:should|will)\ be)(?:\ (?:now|still|just|[a-z]{4,9}ly)(?=\ ))?)[:\ ]
          | \ ?(?:现在|現在|已经|已經|已|就|还|還|都|也|统一|默认|我)?(?:[改换換设設][成为為]|(?:修改|设置|設置|重置|更新)[成为為]|[是为為叫]|用的?是?)了?[:：]?)
      | (?P<space>\ (?:\||to)(?=\ )|(?<=[^\x00-\x7f])(?![-_/.])|(?=\ )))
    [ \t　]{0,8}"""
_VALUE = r"""(?x)\*{0,2}(?:\\?["'`“‘「『](?P<quoted>[^\n"`”’」』]{1,200}?)\\?["'`”’」』](?![A-Za-z0-9])
    | (?P<bare>(?:(?!\\[n"]|<!--)[!\#-_a-~０-９Ａ-Ｚａ-ｚ])++))"""
# Chinese that runs into a number or word is the password, or else says how it is made: 小猫吃鱼2027, 拼音kaimen.
_HAN_VALUE = r"(?![在由从用见跟和同存放记写请问找])(?P<value>(?:(?![的在是了到号机])[\u4e00-\u9fff]){2,6}(?:\d{4,8}|[a-z]{8,20}))(?=[，。,\s]|$)"
_URL_VALUE = r"(?P<bare>[\w%.~+/=!@$*-]++)"
_HARMLESS_KEY = r"(?i)(?:public|primary|foreign|cache|sort|partition|idempotency|session|object|redis|s3|host|gpg|pub|site|publishable|license_?plate)[ _-]?$"
_CLAUSE_END = r"[ \t]*(?:$|[\r\n,.;!)|#(]|[^\x00-\x7f]|-->|<!--|\\n|[\"`]|(?:and|but|now|for|if|so)\b)"
_COLUMN = r"(?i)\W*[\w ]{0,12}(?:(?P<password>password|(?<![a-z])(?:pwd?|pass(?!\W*fail))|密[码碼]|口令)|api[ _-]?key|[密秘][钥鑰]|secret|token|(?<![a-z])key|授权码|(?P<pin>(?<![a-z])pin码?|cvv))\W*"


def _is_password(value: str, link: Link, stands_alone: bool) -> bool:
    if value.isdigit():
        return len(value) >= (6 if link == "space" else 3)
    if len(value) < 4 or is_ordinary(value):
        return False
    if link == "space":
        return len(value) >= 6 and bool(re.search(r"\d|\w[!@#$%^&*]+\w", value))
    return stands_alone or not re.fullmatch(r"[A-Za-z][a-z']*(?:-[a-z]+)?", value)


def _is_secret(label: Label, link: Link, value: str, stands_alone: bool) -> bool:
    if len(value) > _LONGER_THAN_ANY_WORD:
        return True
    if is_no_secret(value):
        return False
    match label:
        case "password":
            return _is_password(value, link, stands_alone)
        case "credential":
            is_stated = link == "sign" and len(value) >= 8 and _is_password(value, link, stands_alone)
            return is_stated or is_mixed(value, 16 if link == "space" else 8)
        case "token":
            return is_mixed(value, 16 if link == "space" else 8)
        case "key":
            return link != "space" and is_mixed(value, 20) and look_of(value) is not None
        case "pin":
            return (link != "space" or stands_alone) and value.isdigit() and 3 <= len(value) <= 8
    return False


def _passphrase(text: str, at: int, link: Link) -> Span | None:
    # An app password and a passphrase are expected to have spaces.
    link = (
        "verb"
        if re.search(r"(?i)(?:\bapp\b.{0,20}|phrase|专用密码|短语) ?$", text[max(at - 30, 0) : at])
        else link
    )
    if groups := re.compile(GROUPS).match(text, at):
        return groups.span() if link != "space" or look_of(groups[0]) else None
    words = re.compile(r"[A-Za-z]{2,12}(?: [a-z]{1,12}\b(?![-_/.@:]\w)){2,11}").match(text, at)
    if titled := re.compile(r"[A-Z][a-z]+ (?:(?:[A-Z][a-z]+|\d+) ){2,7}[A-Z][a-z]+(?=[.,]|\r?$)", re.M).match(
        text, at
    ):
        return titled.span()
    phrase = phrase_in(words[0], 3) if words and link != "space" else None
    return (at, at + len(phrase)) if phrase else None


def _value_after(text: str, label: Label, start: int, end: int) -> Span | None:
    linked = re.compile(_LINK).match(text, end)
    if not linked or label in ("login", "lock", "phrase"):
        return None
    link: Link = "sign" if linked["sign"] else "verb" if linked["verb"] else "space"
    if label == "password" and (phrase := _passphrase(text, linked.end(), link)):
        return phrase
    in_url = text[start - 1 : start] in ("?", "&")
    if label in ("password", "pin") and (spaced := re.compile(SPACED_DIGITS).match(text, linked.end())):
        return (
            None
            if is_quantity(text, spaced.end()) or is_other_pin(text, start, end, spaced[0])
            else spaced.span()
        )
    if label == "password" and link != "space" and (han := re.compile(_HAN_VALUE).match(text, linked.end())):
        return han.span("value")
    if not (found := re.compile(_URL_VALUE if in_url else _VALUE).match(text, linked.end())):
        return None
    if quoted := found.groupdict().get("quoted"):
        is_flag = text[max(start - 2, 0) : start] == "--"
        is_prose = label != "password" and not quoted.isascii()
        hides = not is_prose and _is_secret(label, "sign" if is_flag else link, quoted, True)
        return found.span("quoted") if hides else None
    value = found["bare"].rstrip(".,;:)'*?|" + ("" if "[" in found["bare"] else "]}"))
    stop = found.start("bare") + len(value)
    if linked["below"]:
        link = "space"
        if text[stop : stop + 80].partition("\n")[0].strip():
            return None
    if (label == "pin" and is_other_pin(text, start, end, value)) or (
        len(value) < 6 and value.isdigit() and is_quantity(text, stop)
    ):
        return None
    if linked["space"] == " to" and not re.search(CHANGING, text[max(start - 40, 0) : start]):
        return None
    stands_alone = re.compile(_CLAUSE_END).match(text, stop) is not None or linked[0] == "="
    if (
        link == "space"
        and label == "password"
        and not linked["below"]
        and _is_plain_value(text, start, end, value)
    ):
        link = "sign"
    return (found.start("bare"), stop) if _is_secret(label, link, value, stands_alone) else None


def _is_plain_value(text: str, start: int, end: int, value: str) -> bool:
    """A plain word or a short code is the value in a Chinese sentence, after a user's name, or in a row's next cell."""
    if not re.fullmatch(r"[a-z]{6,}|(?=.*\d)(?=.*[a-z])[a-z\d]{4,5}", value):
        return False
    is_cell = re.compile(r" \|.*+(?!\n[\s|:]*--)").match(text, end)
    after_name = re.search(r"(?i)\b(?:login|user(?:name)?):? \S+ $", text[max(start - 50, 0) : start])
    return bool(is_cell or after_name or not text[start:end].isascii())


def _labels(text: str) -> Iterator[re.Match[str]]:
    lower = text.lower() if text.isascii() else text.encode(errors="replace").lower().decode()
    places = []
    for stem in _STEMS:
        at = lower.find(stem)
        while at >= 0:
            places.append(at)
            at = lower.find(stem, at + 1)
    read_to = 0
    for at in sorted(places):
        while at >= read_to and (found := re.compile(_LABEL).search(text, max(at - 12, read_to), at + 40)):
            if found.start() > at:
                break
            read_to = found.end()
            yield found


def _columns(text: str) -> Iterator[Span]:
    """The cells under a table's heading such as `Password`."""
    labels: dict[int, Label] = {}
    above = ""
    for row in re.finditer(r"(?m)^[^|\n]*+\|.*\n?", text):
        if re.fullmatch(r"[\s|:-]+", row[0]):
            heads = ((n, re.fullmatch(_COLUMN, cell.strip()[:60])) for n, cell in enumerate(above.split("|")))
            labels = {
                n: "password" if head["password"] else "pin" if head["pin"] else "token"
                for n, head in heads
                if head
            }
        else:
            at = row.start()
            for n, cell in enumerate(row[0].split("|") if labels else ()):
                value = cell.strip().strip("`")
                if (
                    n in labels
                    and re.fullmatch("[!-~]+", value)
                    and _is_secret(labels[n], "sign", value, True)
                    and (labels[n] == "password" or look_of(value))
                ):
                    yield at + cell.index(value), at + cell.index(value) + len(value)
                at += len(cell) + 1
        above = row[0]
        if not re.compile(r"[^|\n]*+\|").match(text, row.end()):
            labels = {}


def _label_of(text: str, found: re.Match[str]) -> Label | None:
    before = text[max(found.start() - 40, 0) : found.start()]
    if found.lastgroup == "pass":  # tests pass too, and so do trains
        is_other = re.search(
            r"(?i)(?:\b(?:tests?|checks?|all|to|will|boarding|day|season|bus|rail|ski|first|second)|用例|测试)\W?$",
            before,
        )
        return (
            None
            if is_other or re.match(r"(?i)\W*(?:rate|率|了)", text[found.end() : found.end() + 6])
            else "password"
        )
    if found.lastgroup == "key":
        if re.search(_HARMLESS_KEY, before):
            return None
        return (
            "password"
            if re.search(r"(?i)wi-?fi|network|ssid|wpa|无线", before.rpartition("\n")[2])
            else "key"
        )
    return found.lastgroup  # type: ignore[return-value]


def _is_owned(text: str, found: re.Match[str]) -> bool:
    """Whether "pass" is a noun here: "my netflix pass", "user lin pass …"."""
    before = text[max(found.start() - 40, 0) : found.start()].rpartition("\n")[2]
    return re.search(r"(?i)\b(?:my|the|our|your|new|user\w*|login|wi-?fi)\b|[^\x00-\x7f]", before) is not None


def labelled_secrets(text: str) -> Iterator[Span]:
    read_to, any_label, searches = 0, False, 0
    for found in _labels(text):
        any_label = True
        if found.start() < read_to or not (label := _label_of(text, found)):
            continue
        is_loose = label == "password" and found.lastgroup != "password"
        span = _value_after(text, label, *found.span())
        if is_loose and not re.compile(r"\W{0,3}(?:[:：=|]|is\b|是)").match(text, found.end()):
            span, label = None, "password" if found.lastgroup == "key" or _is_owned(text, found) else "login"
        if span and (not is_loose or look_of(text[span[0] : span[1]])):
            read_to = span[1]
            yield span
        elif searches < _FREE_SEARCHES + found.start() // _SEARCH_EVERY:
            searches += 1
            yield from near(text, label, found.span())
            yield from below(text, label, found.span())
    if any_label and "|" in text:
        yield from _columns(text)
