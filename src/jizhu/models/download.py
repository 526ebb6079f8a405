"""Fetching a model's files from the Hugging Face hub, or from the mirror that HF_ENDPOINT names."""

import os
import queue
import re
import threading
from contextlib import suppress
from pathlib import Path

from jizhu.errors import Unavailable
from jizhu.models.pins import PINNED_FILES, PINS, Pin, digest_of

# Xet transfers go to Hugging Face's own servers even when a mirror is set. The client reads this on import.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")

import httpx2
import huggingface_hub as hub
from huggingface_hub import constants, errors

from jizhu.translation import later, tr

_LONGEST_FIRST_SILENCE = 60  # seconds, whatever HF_HUB_ETAG_TIMEOUT says

_REMEDY = later(
    "Connect and run `jizhu index`; or set HF_ENDPOINT to a mirror of the hub; "
    "or copy the model's files into a folder and name that folder as the model in jizhu.toml."
)


class HubSilent(Unavailable):
    """Finding this out took a whole time-out, so it is worth remembering."""


class _NotServed(Unavailable):
    """The hub lacks the model or the revision, or keeps it from us."""


class HubFiles:
    """One revision of a model. The client's cache is tried first, so a rebuild needs no network."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._pin = pin = PINS.get(model)
        self._revision = pin.revision if pin and not _is_cached_as_main(model, pin) else None
        self._hub_answers = False

    def get(self, name: str) -> Path | None:
        """The file on disk, or None if the model has no such file."""
        if self._pin and self._revision == self._pin.revision:
            with suppress(_NotServed):
                if path := self._fetch(name):
                    return path
            self._revision = None  # some mirrors hold only the main branch; the digest is checked either way
        return self._fetch(name)

    def _fetch(self, name: str) -> Path | None:
        cached = hub.try_to_load_from_cache(self._model, name, revision=self._revision)
        path = Path(cached) if isinstance(cached, str) else self._download(name)
        if path and not self._revision:
            self._revision = path.parents[name.count("/")].name  # .../snapshots/<revision>/<name>
        return path

    def _download(self, name: str) -> Path | None:
        if constants.HF_HUB_OFFLINE:
            raise self._failure(tr("{name} is not on this machine, and HF_HUB_OFFLINE is set", name=name))
        try:
            self._await_answer(name)
            return Path(hub.hf_hub_download(self._model, name, revision=self._revision))
        except errors.RemoteEntryNotFoundError:
            return None
        except errors.HfHubHTTPError as error:
            status = error.response.status_code
            if status in (401, 403, 404):
                raise _NotServed(
                    tr(
                        "The hub at {host} does not serve the model {model} (HTTP {status}). "
                        "Check the name in jizhu.toml; a private model needs HF_TOKEN.",
                        host=_host(),
                        model=self._model,
                        status=status,
                    )
                ) from error
            raise self._failure(tr("{host} answered HTTP {status}", host=_host(), status=status)) from error
        except (httpx2.TimeoutException, TimeoutError) as error:
            raise self._failure(tr("{host} does not answer", host=_host()), HubSilent) from error
        except (httpx2.HTTPError, OSError, ValueError, ImportError) as error:  # the last: a SOCKS proxy
            raise self._failure(
                tr("fetching {name} from {host} failed ({error})", name=name, host=_host(), error=error)
            ) from error

    def _await_answer(self, name: str) -> None:
        """Ask once, with a deadline: on a network that drops packets the client retries for minutes."""
        url = hub.hf_hub_url(self._model, name, revision=self._revision)
        # A caching mirror can be slow to find a large file, which is what HF_HUB_ETAG_TIMEOUT is raised for.
        patience = constants.HF_HUB_ETAG_TIMEOUT
        if not self._hub_answers:
            patience = min(patience, _LONGEST_FIRST_SILENCE)
        outcome: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

        def ask() -> None:
            try:
                location = hub.get_hf_file_metadata(url, timeout=patience).location
                if location != url:  # large files come from another host, which may be blocked on its own
                    hub.get_session().head(location, timeout=patience)
                outcome.put(None)
            except Exception as error:
                outcome.put(error)

        # In a thread: the client's time-out leaves out DNS, and starts anew for each address of the host.
        threading.Thread(target=ask, daemon=True).start()
        try:
            error = outcome.get(timeout=patience)
        except queue.Empty:
            raise TimeoutError from None
        if error:
            raise error
        self._hub_answers = True

    def _failure(self, cause: str, kind: type[Unavailable] = Unavailable) -> Unavailable:
        return kind(
            tr(
                "Cannot download the model {model}: {cause}. {remedy}",
                model=self._model,
                cause=_without_passwords(cause),
                remedy=tr(_REMEDY),
            )
        )


def _is_cached_as_main(model: str, pin: Pin) -> bool:
    """Whether the pinned files are here already, under whichever revision was newest when they came."""
    cached = (hub.try_to_load_from_cache(model, name) for name in PINNED_FILES)
    paths = [Path(path) for path in cached if isinstance(path, str)]
    return len(paths) == len(PINNED_FILES) and digest_of(paths) == pin.digest


def _host() -> str:
    return _without_passwords(constants.ENDPOINT)


def _without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
