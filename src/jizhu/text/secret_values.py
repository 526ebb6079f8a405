"""What a value looks like, apart from the words around it.

Patterns in the secret_* modules are text, compiled on first use: most calls meet no secret.
"""
# ruff: noqa: E501

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal

Span = tuple[int, int]
Look = Literal["ornate", "random", "capital", "mixed", "hex", "groups", "digits", "slug"]
"""`Kiln#7run`, `q7Zr2LmX9vTb4NcK`, `Kiln_2291`, `kiln2291`, `9fceb02d0ae598e9`, `kwpd-hzre-mnta-xuqb`, `4821`, `kiln-run-7`."""

HIDDEN = "\x01"
"""Stands for each character of a value that is masked already."""

GROUPS = r"(?<![\w-])(?:[a-z]{4}([ -])[a-z]{4}(?:\1[a-z]{4}){2}|[A-Z2-7]{4}(?: [A-Z2-7]{4}){3,7}|(?=[a-z ]{0,18}[2-7])[a-z2-7]{4}(?: [a-z2-7]{4}){3,7})(?![A-Za-z0-9-])"
SPACED_DIGITS = r"(?<![\w:.-])(?:\d\d?(?:[ -]\d\d?){2,7}|\d{3,4}[ -]\d{3,4})(?![A-Za-z0-9:-]| \d)"
_STAND_IN = r"""(?xi)\$[{(]?[a-z_]+[})]? | (?-i:\$[A-Z_][A-Z0-9_]*) | \$[{(].* | %\w+% | %s | <.*>? | \{.*\}? | \[.*
    | .*(?:\*{3}|x{4}|\.{3}|…|•|\x01).* | (?:your|my)[-_].*(?:key|token|password|secret|here) | pass(?:word)? | pwd
    | .*(?:placeholder|replace[-_]?(?:me|with|this)|[-_]here\b).*"""
_SOMETHING_ELSE = r"""(?xi)
    (?:~|\.{1,2})?/[\w.~/-]* | [a-z]:\\.* | \w+://.* | age[:1].* | arn:.* | (?:acct|cus|usr|org|req)_\w{12,} | ssh-\w+ | AAAA[BCE][23][NV]\S* | \.env\S* | \W+ | --?[a-z][a-z-]*(?:\ .*)? | .*(?:\]\(|\.\*\.).* | .*[-_]x{3} | sm[234][\w-]* | change-?me
  | [\w./-]+\.(?:md|txt|json|ya?ml|toml|env|pem|key|pub|crt|p12|jks|kdbx|conf|ini|gpg|py|[jt]s|sh|pdf|xlsx?|docx?|csv|zip|log)
  | (?:os|process|env|self|config|settings|secrets|args|req|request|var|vault|op)[.:\[].* | [a-z_.]+\((?:[\w,]*\).*|\d*|[a-z_.]*)
  | (?-i:[A-Z]+(?:_[A-Z0-9]+)+) | \d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.+Z-]+)? | \d\d?:\d\d | [^@]+@(?:[\w-]+\.)+[a-z]{2,12}
  | 1password | bitwarden | vaultwarden | keepass\w* | lastpass | keychain | vault | jizhu | (?:id_)?ed25519\w* | rsa-?\d* | aes-?\d\S*
  | (?:hmac-?)?sha-?\d+(?::.*)? | [hre]s\d{3} | md5 | bcrypt | pbkdf2\S* | argon2\w* | base(?:32|64) | oauth2?(?:\.0)? | utf-?8\w* | wpa\d\S{0,11}
  | \d+[-+]?(?:char\w*|digits?|days?|bits?|bytes?|pins?|hours?|min\w*|tokens?) | 0x[0-9a-f]{40}"""
_NAME = r"""(?x)[A-Z]{2,10}(?:-\d+)+ | [A-Z]{2,5}\d*-\d+[A-Z] | HTTP\d{3} | (?:Ctrl|Cmd|Alt|Shift)\+.+ | (?:[\w-]+\.)+(?:[a-z]{2,7}|\d{1,3})(?::\d+)?(?:/.*)? | v?\d+(?:\.\d+)+\S* | [\w.-]+(?:/[\w.-]+){2,}/?
  | [a-z][\w.-]*@(?:[a-z][a-z\d.-]*|[v^~]?\d+(?:\.[\dx]+)+) | [@#]\w[\w/-]* | (?:[A-Z]{1,5}|[a-z/-]+)\#\d+ | [$¥]?[\d,.]+[%kKmM]?"""
_SLUG = r"(?:[a-z]{1,12}\d?|\d{1,4}|v\d+)(?:[-_.:/](?:[a-z]{1,12}\d?|\d{1,4}|v\d+))+"
_TICKER = r"[A-Z]{2,8}\d{0,2}(?:[-_/][A-Z]{2,6}-?\d{0,4})*"
_ORDINARY = r"""(?xi)[a-z]{3,}(?:ed|ing|ly|able|less|ive) | [a-z]+-(?:protected|based|only|less|sensitive)
  | none | null | nil | true | false | yes | empty | blank | unset | unknown | same | different | wrong | right
  | (?:in)?correct | (?:in)?valid | weak | strong | long | short | fine | good | okay | safe | (?:in)?secure | secret
  | private | public | optional | mandatory | default | hidden | lost | gone | forgotten | broken | stale | ready | done
  | todo | tbd | here | there | below | above | elsewhere | this | that | what | string | text | bytes | manager | reset
  | set | new | old | login | work | expire | change | rotate | simple | easy | random | unique | necessary | mine
  | (?:some|any|no|every|what)(?:where|thing|ever) | \w+(?:ful|ous|ible) | under\w+ | (?:in|out)side | attached | enough"""
_GRAMMAR = """the a an and or but not no to of in on at by for with from as is are was were be been it its this that
    these those i you we they he she my your our their his her me us them so if then than too very just now still
    same see ask kept stored saved never always again only also what which who where when how all any some will
    can must should has have had do does did dont don please before after into about because like least here there
    characters chars digits letters"""


def is_stand_in(value: str) -> bool:
    """A variable, a blank to fill in, or a value that is hidden already."""
    if HIDDEN in value:
        return True
    return len(value) < 80 and re.fullmatch(_STAND_IN, value) is not None and not re.search(r"x{16}", value)


def is_no_secret(value: str) -> bool:
    """Whatever its label: a path, an address, code, or the name of a cipher."""
    return is_stand_in(value) or re.fullmatch(_SOMETHING_ELSE, value) is not None


def is_ordinary(word: str) -> bool:
    """What people say of a password, as in "the password is wrong"."""
    return re.fullmatch(_ORDINARY, word) is not None


def is_grammar(word: str) -> bool:
    """A word that does a sentence's work."""
    return word.lower() in _GRAMMAR.split()


def is_mixed(value: str, shortest: int) -> bool:
    """Letters with digits, or a long run that is no word."""
    if len(value) < shortest or " " in value or re.fullmatch(_SLUG, value):
        return False
    if len(value) < 16 and re.fullmatch(_TICKER, value):
        return False
    has_both = re.search(r"\d", value) and re.search(r"[^\W\d]", value)
    return bool(has_both or _is_gibberish(value) or re.fullmatch("[a-z]{24,}|[A-Z]{24,}", value))


def _is_gibberish(value: str) -> bool:
    """Letters that nobody could say."""
    if not re.fullmatch("[A-Za-z]{12,}", value) or re.fullmatch(
        r"[a-z]{2,9}(?:[A-Z][a-z]{0,3}[aeiouy][a-z]{0,7})+", value
    ):
        return False
    return len(re.findall("(?i)[aeiouy]", value)) < 0.2 * len(value) or bool(
        re.search(r"(?i)q[^ui]|[^aeiouy]{6}", value)
    )


def _is_scrambled(value: str) -> bool:
    """Case and digits change far more often than in a name such as `getUserToken2`."""
    kinds = ["9" if sign.isdigit() else "A" if sign.isupper() else "a" for sign in value if sign.isalnum()]
    return sum(one != other and one + other != "Aa" for one, other in pairwise(kinds)) >= 0.24 * len(kinds)


def phrase_in(words: str, least: int) -> str | None:
    """The words up to the first of grammar, if they are enough for a passphrase."""
    taken = []
    spare = words.count(" ") // 11 if least >= 11 else 0  # wallets' word lists hold a few such words
    for word in words.split(" "):
        if is_grammar(word) and (word in ("the", "and", "for") or (spare := spare - 1) < 0):
            break
        taken.append(word)
    if len(taken) < least or (len(taken) < 4 and (is_ordinary(taken[0]) or len(taken) <= words.count(" "))):
        return None
    return " ".join(taken)


@lru_cache(maxsize=8192)
def look_of(value: str) -> Look | None:
    """None for a word, and for what has a well-known other form, such as a host, a ticket or a version."""
    if re.fullmatch(rf"[#*]?\d{{3,11}}[#*]?|{SPACED_DIGITS}", value):
        return "digits"
    if len(value) < 6 or is_no_secret(value[:200]):
        return None
    if re.fullmatch(GROUPS, value):
        return (
            "groups"
            if not re.fullmatch("[a-z]+(?: [a-z]+)+", value) or _is_gibberish(value.replace(" ", ""))
            else None
        )
    if re.fullmatch(
        r"(?:[a-z]{2,8}[-_])?[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", value, re.I
    ):
        return None if value.isdigit() else "hex"
    has_digit, has_letter = re.search(r"\d", value), re.search("[A-Za-z]", value)
    is_long_run = (
        len(value) >= 16 and re.fullmatch(r"[\w+/.~:=-]+", value) and re.search(r"[^\W_]{10}", value)
    )
    if is_long_run and (_is_scrambled(value) or _is_gibberish(re.sub(r"(?<=[A-Z])[2-7]", "", value))):
        return "random"
    if has_digit and re.fullmatch(
        r"[0-9A-Za-z]{4,6}(?:-[0-9A-Za-z]{4,6}){3,}|[0-9A-Z]{4,6}(?:-[0-9A-Z]{4,6}){2}", value
    ):
        return "groups"
    if (
        not has_letter
        or len(value) > 64
        or re.fullmatch(_NAME, value)
        or re.search(r"[=/\\(){}\[\]<>,]", value)
    ):
        return None
    if re.search(r"[!@#$%^&*~+?]", value.rstrip("!?+")) and (
        has_digit or re.search("[a-z].*[A-Z]|^[A-Z].*[!@#$%^*].", value)
    ):
        return "ornate"
    if not has_digit:
        return "mixed" if _is_gibberish(value) else None
    if (
        len(value) >= 8
        and re.search("[A-Z]", value)
        and re.search("[a-z]{2}", value)
        and not re.match("[A-Z]{3,}-", value)
    ):
        return "capital"
    return "mixed" if value.count("-") + value.count("_") < 2 else "slug"
