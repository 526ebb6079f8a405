"""Local models as callers see them: shared within a process, built on demand and loaded on first use."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self, cast

from jizhu.errors import Unavailable
from jizhu.models import cache
from jizhu.translation import tr

if TYPE_CHECKING:
    from jizhu.models.adapter import Adapter
    from jizhu.models.network import Floats, Network


class _LocalModel:
    role: ClassVar[cache.Role]
    _instances: ClassVar[dict[tuple[cache.Role, Path], "_LocalModel"]] = {}

    def __init__(self, build: cache.Build, progress: bool) -> None:
        self._build = build
        self._progress = progress
        self._lock = threading.Lock()
        self._network: Network | None = None

    @classmethod
    def shared(cls, model: str, progress: bool) -> Self:
        model = cache.canonical(model)
        key = (cls.role, cache.folder_for(model))
        if key not in cls._instances:
            cls._instances.setdefault(key, cls(_built(model, cls.role, progress), progress))
        return cast(Self, cls._instances[key])

    @property
    def name(self) -> str:
        return f"{Path(self._build.model).name}@{self._build.digest[:12]}/v{cache.RECIPE}"

    def _loaded(self) -> "Network":
        with self._lock:
            self._network = self._network or self._load()
            return self._network

    def _load(self) -> "Network":
        promised = self._build.digest
        model = self._build.model
        self._build = _built(model, self.role, self._progress)
        try:
            network = _checked_network(self._build)
        except Unavailable:
            with suppress(OSError):
                cache.discard(model)
            self._build = _built(model, self.role, self._progress)
            network = _checked_network(self._build)
        if self._build.digest != promised:
            # The caller may have read `name` already, and would file these vectors under it.
            raise Unavailable(
                tr("The weights of {model} changed while jizhu was running. Try again.", model=model)
            )
        return network


class LocalEncoder(_LocalModel):
    role = "encoder"

    def encode(self, texts: Sequence[str]) -> "Floats":
        return self._loaded().encode(texts)

    @property
    def digest(self) -> str:
        return self._build.digest

    def classify(self, adapter: "Adapter", texts: Sequence[str]) -> list[dict[str, float]]:
        return self._loaded().classify(adapter, texts)


class LocalReranker(_LocalModel):
    role = "reranker"

    def score(self, query: str, texts: Sequence[str]) -> "Floats":
        return self._loaded().score(query, texts)


class LocalJudge(_LocalModel):
    role = "judge"

    def contradiction(self, pairs: Sequence[tuple[str, str]]) -> "Floats":
        return self._loaded().compare(pairs)


def _built(model: str, role: cache.Role, progress: bool) -> cache.Build:
    build = cache.find(model) or _build_in_child(model, role, progress)
    if build.role != role:
        raise Unavailable(
            tr(
                "The model {model} is no {role}. Name it as the {other} instead.",
                model=model,
                role=role,
                other=build.role,
            )
        )
    return build


def _build_in_child(model: str, role: cache.Role, progress: bool) -> cache.Build:
    """A build takes several times the memory of a running model, and a child gives it all back."""
    # Someone who is watching a progress bar has asked for the model, and may have mended the network.
    if not progress and (message := cache.recent_silence(model)):
        raise Unavailable(message)
    child = subprocess.run(
        [sys.executable, "-P", "-m", "jizhu.models.build", model, role],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if progress else subprocess.DEVNULL,
        check=False,
    )
    if build := cache.find(model):
        return build
    raise Unavailable(
        child.stdout.decode(errors="replace").strip()
        or tr(
            "Building the model {model} stopped with status {returncode}. "
            "Check that 1 GB of memory is free, and run `jizhu index` in a terminal to see more.",
            model=model,
            returncode=child.returncode,
        )
    )


def _checked_network(build: cache.Build) -> "Network":
    """The loaded graph, provided that it computes here and now what it did when it was built."""
    import numpy as np

    from jizhu.models.network import Network, agree

    remedy = tr("Reinstall onnxruntime, or delete {folder} and run `jizhu index`.", folder=build.folder)
    try:
        network = Network(build.folder, build.precision)
        is_right = agree(network.probe(), np.array(build.probe_output, np.float32), build.role)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise Unavailable(
            tr(
                "Cannot load the model {model}: {error}. {remedy}",
                model=build.model,
                error=error,
                remedy=remedy,
            )
        ) from error
    if not is_right:
        raise Unavailable(
            tr(
                "The model {model} gives wrong results on this machine. {remedy}",
                model=build.model,
                remedy=remedy,
            )
        )
    return network
