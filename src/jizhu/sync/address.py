"""Where the hub is."""

from jizhu.errors import NotFound
from jizhu.git.runner import checked_url, is_folder, without_credentials
from jizhu.translation import tr
from jizhu.workspace import Workspace

FILES = "jizhu-sync/files"
CLAIMS = "jizhu-sync/claims"
"""The hub's two branches. It may have others, which we neither fetch nor touch."""


def hub_address(workspace: Workspace) -> str | None:
    """As it may be shown."""
    hub = workspace.settings.sync.hub
    return without_credentials(hub) if hub else None


def required_hub(workspace: Workspace) -> str:
    workspace.require()
    if not (hub := workspace.settings.sync.hub):
        raise NotFound(tr("No hub is set. Run `jizhu sync setup URL`, with a folder or any git URL."))
    return str(workspace.folder(hub)) if is_folder(hub) else checked_url(hub)
