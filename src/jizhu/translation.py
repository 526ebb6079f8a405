"""Messages in the owner's language. What is said to a model, or stored to be parsed, does not come here."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from gettext import NullTranslations

T = TypeVar("T")

_DOMAIN = "jizhu"
_ask: ContextVar[Callable[[], str]] = ContextVar("ask", default=lambda: "en")
_requested: ContextVar[str | None] = ContextVar("requested", default=None)


@contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def speaking(ask: Callable[[], str]) -> AbstractContextManager[None]:
    """Within it, this thread's messages are in the language that `ask` gives when one is worded."""
    return _setting(_ask, ask)


def requesting(tag: str) -> AbstractContextManager[None]:
    """Within it, a reader's choice such as "zh-CN" outranks the workspace's, if we have that language."""
    return _setting(_requested, _known(tag))


def _known(tag: str) -> str | None:
    return code if (code := tag.strip()[:2].lower()) in ("en", "zh") else None


def language() -> str:
    # Not gettext's LANGUAGE: desktops set that, and a Chinese owner on an English one would get English.
    if chosen := _known(os.environ.get("JIZHU_LANGUAGE", "")) or _requested.get():
        return chosen
    ask = _ask.get()
    with speaking(lambda: "en"):  # finding it out may fail, with a message of its own
        return ask()


@cache
def _catalogue(code: str) -> "NullTranslations":
    import gettext
    from pathlib import Path

    return gettext.translation(_DOMAIN, Path(__file__).with_name("locale"), [code], fallback=True)


def tr(message: str, /, **values: object) -> str:
    """The message, translated, with `values` put in as by `str.format`."""
    if message and (code := language()) != "en":
        message = _catalogue(code).gettext(message)
    return message.format(**values) if values else message


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    """As `tr`, for a message that depends on a number. It may name that as {count}."""
    if (code := language()) != "en":
        return _catalogue(code).ngettext(one, many, count).format(count=count, **values)
    return (one if count == 1 else many).format(count=count, **values)


def later(message: str) -> str:
    """Marks a message for the catalogue, where `tr` is called on it elsewhere."""
    return message


def later_plural(one: str, many: str) -> tuple[str, str]:
    """As `later`, for `trn`."""
    return one, many
