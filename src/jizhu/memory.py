"""The public API."""

from jizhu.api.backups import BackupsApi
from jizhu.api.changes import ChangesApi
from jizhu.api.conversation import SessionApi
from jizhu.api.health import HealthApi
from jizhu.api.knowledge import KnowledgeApi
from jizhu.api.learning import LearningApi
from jizhu.api.notes import NotesApi
from jizhu.api.publishing import PublishingApi
from jizhu.api.secrets import SecretsApi
from jizhu.api.sharing import SharingApi
from jizhu.api.tasks import TasksApi
from jizhu.api.upkeep import UpkeepApi
from jizhu.api.views import ViewsApi


class Memory(
    SessionApi,
    NotesApi,
    ChangesApi,
    LearningApi,
    TasksApi,
    PublishingApi,
    KnowledgeApi,
    ViewsApi,
    HealthApi,
    UpkeepApi,
    BackupsApi,
    SharingApi,
    SecretsApi,
):
    """One workspace's memory. Methods are named as the commands: `task add` is `task_add`.

    Results are typed, and `msgspec.to_builtins` turns one into what `--json` prints. Failures are
    `JizhuError`s. An instance may be shared between threads, and many processes may open one workspace.
    """
