"""Secrets that a label gives away: `密码：…`, `API_KEY=…`, "the wifi password is …", a table's column.

The weaker the label and its link to the value, the more the value itself must look like a secret.
"""
# ruff: noqa: E501

import re
from collections.abc import Iterator
from typing import Literal

from jizhu.text.secret_shapes import Span, is_stand_in

Label = Literal["password", "credential", "token", "key", "pin", "phrase"]
Link = Literal["sign", "verb", "space"]

# Lower-case words, found with str.find: far quicker over a whole workspace than one large pattern.
_STEMS = ("pass", "pw", "secret", "token", "key", "pin", "cvv", "phrase", "mnemonic", "密", "口令", "令牌", "秘钥",
          "秘鑰", "私钥", "私鑰", "授权码", "授權碼", "助记词", "助記詞")  # fmt: skip
_LONGER_THAN_ANY_WORD = 200
_LABEL = r"""(?xi)
    (?P<phrase>(?:seed|recovery)\ phrase|mnemonic|助记词|助記詞)
  | (?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|(?<=[a-z]_)pass|requirepass|密[码碼]|口令)
  | (?P<credential>(?:api|app|access|secret|private|deploy|licen[cs]e|master|signing|encryption|auth)[ _-]?key
      | (?:client|app|api|webhook|jwt)[ _-]?secret|(?<=_)secret|(?:access|auth|api|bot|refresh)[ _-]?token
      | [密秘私][钥鑰]|授权码|授權碼)
  | (?P<token>token|secret|令牌)
  | (?P<pin>(?<![a-z])(?:pin|cvv)(?:\ code|\ number|\ ?[码碼])?)
  | (?P<key>(?<![a-z])key)"""
_LINK = r"""(?xi)(?![a-z])["'`*」”]{0,3}
    (?:\ ?[(（][^)）\n]{1,30}[)）]\**)?
    (?:\ (?:for|of|to|on)(?:\ [\w.@'-]{1,40}){1,4}?(?=\ (?:is|was|to)\b|:))?
    (?:(?P<sign>[ \t　]{0,8}(?:[:：＝]|=>?|:=|->|→)\*{0,2}(?P<below>[ \t]*\r?\n(?:```\w*\r?\n)?)?)
      | (?P<verb>(?:(?:\ is|\ was|\ has\ been)?\ (?:changed|reset|set|updated)\ to|'s|\ (?:is|was)(?:\ now|\ still)?)[:\ ]
          | \ ?(?:现在|現在|已经|已經|已|就|还|還|都|也|统一|默认|我)?(?:[改换換设設][成为為]|(?:修改|设置|設置|重置|更新)[成为為]|[是为為]|用的?是?)了?[:：]?)
      | (?P<space>\ (?:\||to)(?=\ )|(?<=[^\x00-\x7f])(?![-_/.])|(?=\ )))
    [ \t　]{0,8}"""
_VALUE = r"""(?x)\*{0,2}(?:\\?["'`“‘「『](?P<quoted>[^\n"`”’」』]{1,200}?)\\?["'`”’」』](?![A-Za-z0-9])
    | (?P<bare>(?:(?!\\[n"]|<!--)[!\#-_a-~０-９Ａ-Ｚａ-ｚ])++))"""
_URL_VALUE = r"(?P<bare>[\w%.~+/=!@$*-]++)"
_NO_SECRET = r"""(?xi)
    (?:~|\.{1,2})?/[\w.~/-]* | [a-z]:\\.* | \w+://.* | age[:1].* | ssh-\w+ | [\w./-]+\.(?:md|txt|json|ya?ml|toml|env|pem|key|kdbx|conf)
  | \.env\S* | (?:os|process|env|self|config|settings|secrets|args|req|request)[.:\[].* | [a-z_.]+\((?:\w*\).*)?
  | (?-i:[A-Z]+(?:_[A-Z0-9]+)+) | \d{4}[-/.]\d\d?[-/.]\d\d? | \d\d?:\d\d | [^@]+@[\w-]+\.[a-z]{2,4} | \W+
  | 1password | bitwarden | vaultwarden | keepass\w* | lastpass | keychain | vault | jizhu | ed25519 | rsa-?\d* | aes-?\d\S*
  | sha-?\d+ | bcrypt | argon2\w* | base64 | oauth2? | \d+-?(?:char\w*|digits?|days?|bits?)"""
_ORDINARY = r"""(?xi)[a-z]{3,}(?:ed|ing|ly|able|less|ive) | [a-z]+-(?:protected|based|only|less|sensitive)
  | none | null | nil | true | false | yes | empty | blank | unset | unknown | same | different | wrong | right
  | (?:in)?correct | (?:in)?valid | weak | strong | long | short | fine | good | okay | safe | (?:in)?secure | secret
  | private | public | optional | mandatory | default | hidden | lost | gone | forgotten | broken | stale | ready | done
  | todo | tbd | here | there | below | above | elsewhere | this | that | what | string | text | bytes | manager | reset
  | set | new | old | login | work | expire | change | rotate | simple | easy | random | unique | necessary | mine"""
_HARMLESS_KEY = (
    r"(?i)(?:public|primary|foreign|cache|sort|partition|idempotency|session|object|redis|s3|host|gpg)[ _-]?$"
)
_CLAUSE_END = r"[ \t]*(?:$|[\r\n,.;!)|#(]|[^\x00-\x7f]|-->|<!--|\\n|[\"`]|(?:and|but|now|for|if|so)\b)"
_COLUMN = r"(?i)\W*[\w ]{0,12}(?:(?P<password>password|pwd|密[码碼]|口令)|api[ _-]?key|[密秘][钥鑰]|secret|token)\W*"


def _is_mixed(value: str, shortest: int) -> bool:
    """Letters with digits, or a long run that is no word."""
    if len(value) < shortest or " " in value:
        return False
    if re.fullmatch(r"(?:[a-z]{1,12}|\d{1,4}|v\d+)(?:[-_.:/](?:[a-z]{1,12}|\d{1,4}|v\d+))+", value):
        return False
    has_both = re.search(r"\d", value) and re.search(r"[^\W\d]", value)
    return bool(has_both or re.fullmatch(r"[A-Za-z]{24,}", value))


def _is_password(value: str, link: Link, stands_alone: bool) -> bool:
    if len(value) < 4 or re.fullmatch(_ORDINARY, value):
        return False
    if link == "space":
        return len(value) >= 6 and bool(re.search(r"\d|\w[!@#$%^&*]+\w", value))
    return stands_alone or not re.fullmatch(r"[A-Za-z][a-z']*(?:-[a-z]+)?", value)


def _is_secret(label: Label, link: Link, value: str, stands_alone: bool) -> bool:
    if len(value) > _LONGER_THAN_ANY_WORD:
        return True
    if is_stand_in(value) or re.fullmatch(_NO_SECRET, value):
        return False
    match label:
        case "password":
            return _is_password(value, link, stands_alone)
        case "credential":
            is_stated = link == "sign" and len(value) >= 8 and _is_password(value, link, stands_alone)
            return is_stated or _is_mixed(value, 16 if link == "space" else 8)
        case "token":
            return _is_mixed(value, 16 if link == "space" else 8)
        case "key":
            return link != "space" and _is_mixed(value, 20)
        case "pin":
            return link != "space" and value.isdigit() and 3 <= len(value) <= 8
    return False


def _value_after(text: str, label: Label, start: int, end: int) -> Span | None:
    linked = re.compile(_LINK).match(text, end)
    if not linked or (label == "key" and re.search(_HARMLESS_KEY, text[max(start - 14, 0) : start])):
        return None
    link: Link = "sign" if linked["sign"] else "verb" if linked["verb"] else "space"
    if link != "space" and (label == "phrase" or text[start:end].lower() == "passphrase"):
        least = 11 if label == "phrase" else 3
        words = re.compile(rf"[a-z]{{3,9}}(?: [a-z]{{3,9}}){{{least},23}}(?![\w ]*\w)").match(
            text, linked.end()
        )
        if words and not re.search(r"\b(?:the|see|ask|with|same|stored|kept|safe|and)\b", words[0]):
            return words.span()
    in_url = text[start - 1 : start] in ("?", "&")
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
    stands_alone = re.compile(_CLAUSE_END).match(text, stop) is not None
    return (found.start("bare"), stop) if _is_secret(label, link, value, stands_alone) else None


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
        if at >= read_to and (found := re.compile(_LABEL).search(text, max(at - 12, read_to), at + 16)):
            read_to = found.end()
            yield found


def _columns(text: str) -> Iterator[Span]:
    """The cells under a table's heading such as `Password`."""
    labels: dict[int, Label] = {}
    above = ""
    for row in re.finditer(r"(?m)^[ \t]*\|.*\n?", text):
        if re.fullmatch(r"[\s|:-]+", row[0]):
            heads = ((n, re.fullmatch(_COLUMN, cell.strip()[:60])) for n, cell in enumerate(above.split("|")))
            labels = {n: "password" if head["password"] else "token" for n, head in heads if head}
        else:
            at = row.start()
            for n, cell in enumerate(row[0].split("|") if labels else ()):
                value = cell.strip().strip("`")
                if (
                    n in labels
                    and re.fullmatch("[!-~]+", value)
                    and _is_secret(labels[n], "sign", value, True)
                ):
                    yield at + cell.index(value), at + cell.index(value) + len(value)
                at += len(cell) + 1
        above = row[0]
        if not re.compile(r"[ \t]*\|").match(text, row.end()):
            labels = {}


def labelled_secrets(text: str) -> Iterator[Span]:
    read_to, any_label = 0, False
    for found in _labels(text):
        any_label = True
        label: Label = found.lastgroup  # type: ignore[assignment]
        if found.start() >= read_to and (span := _value_after(text, label, *found.span())):
            read_to = span[1]
            yield span
    if any_label and "|" in text:
        yield from _columns(text)
