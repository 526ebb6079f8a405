"""The reader: what a message means, told by trained adapters on the default encoder."""

import threading
from collections.abc import Sequence
from functools import cache as once
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from jizhu.errors import Unavailable
from jizhu.models import LARGE_ENCODER, cache
from jizhu.models.local import LocalEncoder
from jizhu.models.pins import PINS
from jizhu.translation import tr
from jizhu.workspace import Workspace

if TYPE_CHECKING:
    from jizhu.models.adapter import Adapter

ADAPTERS = Path(__file__).with_name("adapters")

Question = Literal["messages", "assignments"]
"""Each has an adapter of its own, and labels that `training/README.md` explains."""
Chances = dict[str, float]
Lasting = Literal["rule", "preference", "profile", "decision", "correction", "value", "lesson"]
LASTING: tuple[Lasting, ...] = get_args(Lasting)

# Set on the examples that `training/` holds out, as the 8-bit graph reads them.
_KEEP = 0.6
_LIKELY = 0.5
_SURE = 0.8
_PRIVATE = 0.4
_REMEMBERED = 4096


class Reading(NamedTuple):
    chances: Chances

    def chance(self, *labels: str) -> float:
        return sum(self.chances[label] for label in labels)

    @property
    def kind(self) -> Lasting | Literal["task"] | None:
        """What sort of statement of the owner's own it is, or None if it is not worth keeping."""
        kinds: tuple[Lasting | Literal["task"], ...] = (*LASTING, "task")
        return max(kinds, key=self.chance) if self.chance(*kinds) >= _KEEP else None

    @property
    def lasting(self) -> bool:
        return self.kind in LASTING

    @property
    def is_sure(self) -> bool:
        """Surely a lasting statement."""
        return self.chance(*LASTING) >= _SURE

    @property
    def stands(self) -> bool:
        """Surely a rule, a preference or a fact about the owner, which bears on any later turn."""
        return self.chance("rule", "preference", "profile") >= _SURE

    @property
    def quoted(self) -> bool:
        """Someone else's words."""
        return self.chance("quoted") >= _LIKELY

    @property
    def off_record(self) -> bool:
        return self.chance("private") >= _PRIVATE

    @property
    def task(self) -> bool:
        """Surely work for later."""
        return self.chance("task") >= _SURE

    @property
    def forget(self) -> bool:
        """Asks to forget something that was said earlier."""
        return self.chance("forget") >= _LIKELY


class Reader:
    """Thread-safe. Only 64 tokens of a text are read, from both ends, and a recent text is not read again."""

    def __init__(self, encoder: LocalEncoder, folder: Path) -> None:
        self._encoder, self._folder = encoder, folder
        self._known: dict[int, Reading] = {}
        self._lock = threading.Lock()

    @cached_property
    def _adapters(self) -> dict[Question, "Adapter"]:
        from jizhu.models.adapter import Adapter

        adapters = {name: Adapter.load(self._folder / f"{name}.npz") for name in get_args(Question)}
        if any(adapter.digest != self._encoder.digest for adapter in adapters.values()):
            raise Unavailable(
                tr(
                    "The reader was trained on {large_encoder}, and {name} has other weights. "
                    "Take `reader` out of [models] in jizhu.toml.",
                    large_encoder=LARGE_ENCODER,
                    name=self._encoder.name,
                )
            )
        return adapters

    def loaded(self) -> "Reader":
        """Raises `Unavailable` now, if reading would."""
        self.ask("messages", [])
        return self

    def ask(self, question: Question, texts: Sequence[str]) -> list[Chances]:
        return self._encoder.classify(self._adapters[question], texts)

    def read(self, text: str) -> Reading:
        """Raises `Unavailable`, with the cause."""
        return self.read_all([text])[0]

    def read_all(self, texts: Sequence[str]) -> list[Reading]:
        with self._lock:
            found = {text: self._known[key] for text in texts if (key := hash(text)) in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(new, map(Reading, self.ask("messages", new)), strict=True))
            with self._lock:
                if len(self._known) > _REMEMBERED:
                    self._known.clear()
                self._known.update((hash(text), found[text]) for text in new)
        return [found[text] for text in texts]


_shared = once(Reader)


def _model(workspace: Workspace) -> str:
    """The search encoder, where that is a copy of the right weights."""
    chosen = workspace.settings.models
    name = chosen.reader or chosen.encoder or LARGE_ENCODER
    folder = workspace.folder(name)
    model = cache.canonical(str(folder) if folder.is_dir() else name)
    if chosen.reader or model == LARGE_ENCODER:
        return model
    build = cache.find(model)
    return model if build and build.digest == PINS[LARGE_ENCODER].digest else LARGE_ENCODER


def open_reader(workspace: Workspace, *, fetch: bool = False, progress: bool = False) -> Reader | None:
    """The process's one reader. None if it is switched off, or if its model is not here yet.

    With `fetch` the model is downloaded and built if it has to be, which may raise `Unavailable`.
    """
    if not workspace.settings.models.reads:
        return None
    model = _model(workspace)
    if not fetch and not cache.find(model):
        return None
    return _shared(LocalEncoder.shared(model, progress), ADAPTERS)
