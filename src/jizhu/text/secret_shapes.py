"""Secrets that show what they are: by a vendor's prefix, or by their place in a URL, header or command."""
# ruff: noqa: E501

import re
from collections.abc import Iterator

from jizhu.text.secret_values import Span, is_stand_in

_START = r"(?<![A-Za-z0-9])"
_B64 = r"[A-Za-z0-9_-]"
_ARGUMENT = r"""["']?(?P<value>(?<=")[^"\n]+|(?<=')[^'\n]+|[!#-&(-,.-_a-~][!#-&(-_a-~]*)"""

# Each pattern is compiled, and run, only for a text that holds one of its hints: all indexed text passes here.
_SHAPES: tuple[tuple[tuple[str, ...], str], ...] = (
    # The unbroken run tells a key from a name such as sk-learn-upgrade-notes-for-march.
    (("k-", "k_"), rf"{_START}[sprg]s?k[-_](?![xX]{{16,31}}(?!{_B64}))(?={_B64}{{0,40}}?(?:[A-Za-z0-9]{{16}}|[a-z][A-Z]\w*\d)){_B64}{{16,}}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "hf_", "npm_", "r8_", "whsec_", "ntn_", "secret_", "shpat_"),
     rf"{_START}(?:gh[pousr]|hf|npm|r8|whsec|ntn|secret|shpat)_[A-Za-z0-9]{{24,}}"),
    (("github_pat_", "glpat-", "pypi-Ag", "dop_v1_", "tvly-", "pplx-", "xai-", "GOCSPX-", "tskey-", "lin_api_"),
     rf"{_START}(?:github_pat_|glpat-|pypi-Ag|dop_v1_|tvly-|pplx-|xai-|GOCSPX-|tskey-|lin_api_)"
     rf"(?={_B64}{{0,40}}?\w{{14}}){_B64}{{20,}}"),
    (("xox", "xapp-"), rf"{_START}(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{{10,}}"),
    (("AKI", "ASIA", "LTAI"), rf"{_START}(?:A[KS]IA[A-Z0-9]{{16}}|AKID[A-Za-z0-9]{{28,}}|LTAI[A-Za-z0-9]{{12,}})"),
    (("AIza", "ya29."), rf"{_START}(?:AIza|ya29\.){_B64}{{30,}}"),
    (("dckr_pat_", "sntry", "PMAK-", "dp.pt.", "hvs.", "glsa_", "figd_", "sbp_", "sq0", "ATATT3", "nvapi-", "pcsk_", "dapi", "shpss_", "glrt-"),
     rf"{_START}(?:dckr_pat_|sntry[su]_|PMAK-|dp\.pt\.|hvs\.|glsa_|figd_|sbp_|sq0(?:atp|csp)-|ATATT3|nvapi-|pcsk_|dapi(?=[0-9a-f]{{32}})|shpss_|glrt-)"
     rf"(?={_B64}{{0,40}}?\d){_B64}{{20,}}"),
    (("SG.",), rf"{_START}SG\.{_B64}{{16,64}}\.{_B64}{{16,}}"),
    (("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-[A-Z0-9-]{20,}"),
    (("eyJ",), rf"(?<!{_B64})eyJ{_B64}{{8,}}+\.{_B64}{{8,}}+\.{_B64}{{8,}}"),
    ((":AA",), rf"(?<!\d)\d{{8,11}}:AA{_B64}{{30,}}"),  # a Telegram bot
    (("://",), r"://[^\s:/@\[]{0,100}:(?P<value>[^\s/]{1,200})@(?=[\w\[])"),
    (("://",), r"://(?=[A-Za-z]{0,40}\d)(?P<value>[A-Za-z0-9]{20,200})@(?=\w)"),
    (("key-", "SEC"), rf"{_START}(?:key-|SEC)[0-9a-f]{{32,}}"),
    (("/services/T", "/api/webhooks/", "/bot/v2/hook/"),
     rf"(?:/services/T\w+/B\w+/|/api/webhooks/\d+/|/bot/v2/hook/)(?P<value>{_B64}{{16,}})"),
    (("?",), r"(?i)[?&](?:(?:access_|auth_|api_?|app_?|corp|client_)?(?:token|key|secret)|appid(?==\w{32})|sig|(?:x-amz-)?signature)="
             r"(?=[a-z_-]{0,60}\d)(?P<value>[A-Za-z0-9%._~+/=-]{16,})"),
    (("earer ",), r"[Bb]earer +(?=[A-Za-z._-]{0,60}\d|[A-Za-z]{20})(?P<value>[A-Za-z0-9._~+/=-]{11,}[\w=])"),
    (("uthorization",), r"""uthorization["']?: *["']?(?:Basic|Token|token|Bot|Api[Kk]ey) +(?P<value>[A-Za-z0-9._+/=-]{12,})"""),
    (("ookie:", "ookie："), r"[Cc]ookie[:：] *(?P<value>[\w.-]+=[!#-&(-:<-_a-~]{8,}(?:; ?[!#-&(-:<-_a-~]+)*)"),
    (("mysql", "mariadb"), rf"\b(?:mysql\w*|mariadb) [^\n]{{0,200}}?(?<= )-p{_ARGUMENT}"),
    (("sshpass", " login ", "mongo"), rf"(?:sshpass|\b(?:(?:docker|podman|helm registry|az|oc) login|mongo(?:sh|dump|restore)?(?= ))[^\n]{{0,100}}?) -p *{_ARGUMENT}"),
    (("zip ", "sqlcmd", "mosquitto_", "ipmitool"), rf"\b(?:(?:un)?zip|sqlcmd|mosquitto_[ps]ub|ipmitool)\b[^\n]{{0,100}}? -P *{_ARGUMENT}"),
    (("7z", "rar "), rf"\b(?:7z[az]?|(?:un)?rar) [^\n]{{0,100}}?(?<= )-p{_ARGUMENT}"),
    (("ldap",), rf"\bldap[a-z]+ [^\n]{{0,200}}?-w +{_ARGUMENT}"),
    (("chpasswd", "sudo -S"), r"""echo +["']?(?:\w+:)?(?P<value>[!#-&(-{}~]+)["']? *\| *(?:sudo -S|(?:sudo )?chpasswd)"""),
    (("</",), r"(?i)<(\w*(?:password|passwd|secret|api_?key|token))>(?P<value>[!-;=?-~]{6,200})</\1>"),
    (("redis-cli",), rf"redis-cli\b[^\n]{{0,200}}? -a +{_ARGUMENT}"),
    (("curl ",), r"""curl\b[^\n]{0,300}? (?:-u|--user) +["']?[^\s:]{1,100}:(?P<value>[!#-&(-_a-~]+)"""),
    (("smbclient", "rpcclient"), rf"client [^\n]{{0,200}}?-U +[\w.\\/-]{{1,60}}%{_ARGUMENT}"),
    (("snmp",), rf"\bsnmp[a-z]+ [^\n]{{0,100}}?-c +(?!public\b){_ARGUMENT}"),
    # A call that takes a name and a password.
    (("ogin(", "uth(", "uth=(", "redential(", "redentials("),
     r"""(?i)(?:login|auth=?|credentials?)\([^,()\n]{1,80}, ?["'](?P<value>[^"'\n]{4,100})["']\)"""),
    # What opens a door. Since a door also has a number, a size and a price, the words must be these.
    (("door", "safe", "lock", "garage", "alarm"),
     r"(?m)\b(?:door|safe|lock|locker|garage|alarm)(?:(?: [a-z]+){0,2} with |(?<!alarm) is (?:now |set to )?(?=\d+(?:[,.] |\.?\r?$)))(?P<value>\d{4,8}#?)(?![\w-]|[.,:]\d| [a-z]{3,}s\b)"),
    (("门", "門", "锁", "鎖"), r"(?:(?<![专部出热入])[门門]|[锁鎖])(?:[就要请再]?(?:是|按|输入?) ?|(?=\d{6}))(?P<value>\d{4,8}#?)(?=$|[\s，。,就开進进])"),
    (("#",), r"(?:按|输入?|\b(?:punch(?: in)?|press|enter|type|door\D{0,30}?)) ?(?P<value>[#*]?\d{4,8}#)"),
    (("DENTIFIED ", "dentified "), r"(?i)identified (?:with \w+ )?by '(?P<value>[^'\n]+)"),
)  # fmt: skip

# A word that meets a site's rules, with both cases, a digit and a sign, needs no label.
_HOME_MADE = (
    r"(?a)(?<![\w!#-&*+./=?@\\^-])(?=[\w!#-&*@^]{8,24}+(?![/(=-]|\.\w))[A-Za-z0-9]\w*+[!#-&*@^][\w!#-&*@^]*+"
)
# A chat handle or numbered thing, a cell, a product of two numbers, a metric, an escape, emphasis, a pair of names, an exclamation, a host.
_SIGN_IN_USE = r"""(?x)\w+&?\#\d+ | \w+![$A-Z]{1,4}\d+ | .*\d[*^]\d.* | \w+@(?:\d\d?|\d+[BKkx]) | .*%[0-9A-F]{2}.* | .*\*\*.* | \w+\$\d
    | [A-Z]\w*&[A-Z].* | [A-Za-z_]+\d+[A-Za-z]?[!%*#$&]+ | \d\w*[!%*#$&]+ | \w+@[A-Za-z]\w*"""
_KEY_BLOCK = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_PIECE = r"(?:[\s>]|\\[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*|([A-Za-z0-9+/=]++))"
_KEY_LINE_LENGTH = 20


def _private_keys(text: str) -> Iterator[Span]:
    """Line by line, so that line numbers hold. A key that was cut off has no end marker."""
    piece = re.compile(_KEY_PIECE)
    for begin in re.finditer(_KEY_BLOCK, text):
        at, in_body = begin.end(), False
        while found := piece.match(text, at):
            if found[1]:
                is_long = len(found[1]) >= _KEY_LINE_LENGTH
                ends_it = re.match(r"(?:[\s>]|\\[nr])*(?:-----END|=)", text[found.end() : found.end() + 40])
                if not is_long and not (in_body and ends_it):
                    break
                in_body = True
                yield found.span(1)
            at = found.end()


def _home_made(text: str) -> Iterator[Span]:
    for found in re.finditer(_HOME_MADE, text):
        word = found[0].rstrip("*")
        has_all = all(re.search(kind, word) for kind in ("[A-Z]", "[a-z]", r"\d", r"\W"))
        if has_all and not re.fullmatch(_SIGN_IN_USE, word):
            yield found.start(), found.start() + len(word)


def shaped_secrets(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    if any(sign in text for sign in "!@#$%^&*"):
        yield from _home_made(text)
    for hints, pattern in _SHAPES:
        if any(hint in text for hint in hints):
            for found in re.finditer(pattern, text):
                if not found.re.groups:
                    yield found.span()
                elif not is_stand_in(found["value"]):
                    yield found.span("value")
