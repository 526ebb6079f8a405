"""`jizhu.toml`: every setting is optional."""

import tomllib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from jizhu.errors import BadInput
from jizhu.translation import tr

SETTINGS_FILE = "jizhu.toml"

Language = Literal["zh", "en"]
Positive = Annotated[int, Meta(gt=0, le=1_000_000_000)]
Days = Annotated[int, Meta(gt=0, le=36_500)]


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Budgets(_Section, frozen=True):
    """In tokens, but for `memory_characters`: OpenClaw cuts MEMORY.md by its length."""

    boot: Positive = 6000
    hot: Positive = 2000
    recall: Positive = 1000
    standing: Positive = 2500
    turn: Positive = 800
    memory_characters: Positive = 12000


class Retention(_Section, frozen=True):
    log_days: Days = 30
    knowledge_days: Days = 30
    purge_days: Days = 90
    stale_task_days: Days = 14
    audit_days: Days = 90
    duplicate_publish_days: Days = 7
    session_state_hours: Days = 24


class Endpoint(_Section, frozen=True):
    """An OpenAI-compatible service. The key is read from the environment, never from this file."""

    url: Annotated[str, Meta(pattern="^https?://")]
    model: str
    key_env: str | None = None
    timeout_seconds: Annotated[float, Meta(gt=0)] = 60


class ChatEndpoint(Endpoint, frozen=True):
    parameters: dict[str, Any] = {}
    """Sent with every request, such as a provider's `enable_thinking = false`."""


class Learning(_Section, frozen=True):
    enabled: bool | None = None
    """Unset, a host's own model learns by itself, and `[models.chat]` only when asked."""
    daily_tokens: Positive = 150_000
    quiet_minutes: Annotated[float, Meta(ge=0, le=1440)] = 3


class Models(_Section, frozen=True):
    encoder: str | None = None
    """A hub name or a folder; "none" for keywords alone."""
    reader: str | None = None
    """The default encoder's hub name or a folder that holds it; "none" to keep only what is asked for."""
    reranker: str | None = None
    judge: str | None = None
    """The model that reads two rules for a contradiction; "none" to go by their wording."""
    embeddings: Endpoint | None = None
    chat: ChatEndpoint | None = None

    @property
    def reads(self) -> bool:
        return (self.reader or self.encoder) != "none"


class Team(_Section, frozen=True):
    folder: str | None = None


class Sync(_Section, frozen=True):
    hub: str | None = None
    include: tuple[str, ...] = ()
    """Patterns of memory files that sync besides the shared tiers."""
    timeout_seconds: Annotated[float, Meta(gt=0)] = 30


class Backup(_Section, frozen=True):
    remote: str | None = None
    push: bool = True
    whole_branch: bool = False
    """Commit on the current branch of the workspace's own repository, and push all of it."""
    with_ignored: bool = False
    """Send also the memory files that the workspace's own repository ignores."""
    timeout_seconds: Annotated[float, Meta(gt=0)] = 60


class PublishTool(_Section, frozen=True):
    """A tool that publishes, and which of its arguments say what and where."""

    tool: str
    channel: str | None = None
    channel_argument: str | None = None
    title_argument: str | None = None
    matching: str | None = None
    """Only calls whose arguments match this regular expression. It may capture `title` and `channel`."""


class OpenClaw(_Section, frozen=True):
    publish_tools: tuple[str | PublishTool, ...] = ()
    flush: bool = True
    flush_threshold_tokens: Positive = 4000
    flush_prompt: str | None = None
    flush_system_prompt: str | None = None
    cron_audience: Literal["owner", "subagent", "group"] = "subagent"
    upkeep: bool = True


class Settings(_Section, frozen=True):
    timezone: str | None = None
    language: Language | None = None
    agent: str | None = None
    """The name under which this workspace's shared writes are recorded."""
    public: tuple[str, ...] = ()
    """Patterns of the files that a group or an unknown caller may read."""
    follow_links: tuple[str, ...] = ()
    """Folders into which a symbolic link may lead."""
    extra_paths: tuple[Annotated[str, Meta(pattern=r"^[^\x00]+$")], ...] = ()
    """More Markdown for the owner to search: folders, files or patterns."""
    budgets: Budgets = field(default_factory=Budgets)
    retention: Retention = field(default_factory=Retention)
    models: Models = field(default_factory=Models)
    learning: Learning = field(default_factory=Learning)
    team: Team = field(default_factory=Team)
    sync: Sync = field(default_factory=Sync)
    backup: Backup = field(default_factory=Backup)
    openclaw: OpenClaw = field(default_factory=OpenClaw)


def parse_settings(data: bytes) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(data.decode("utf-8-sig")), Settings)
    except UnicodeDecodeError:
        raise BadInput(
            tr("{settings_file} is not UTF-8 text. Save it as UTF-8.", settings_file=SETTINGS_FILE)
        ) from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        cause = str(error).replace("`$.", "`").replace("Object contains unknown field", tr("Unknown setting"))
        raise BadInput(
            tr(
                "{settings_file}: {cause}. Correct or remove that line.",
                settings_file=SETTINGS_FILE,
                cause=cause,
            )
        ) from None
